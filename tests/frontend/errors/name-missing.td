include "toy.inc"
def : Pat<(add i32:$x, GPR), (NEG $x)>;
