include "toy.inc"
def : Pat<(add GPR:$x, i32:$x), (NEG $x)>;
