include "toy.inc"
def : Pat<(GPR i32:$x), (NEG $x)>;
