include "toy.inc"
def : Pat<(shl i32:$x, 1), (NEG $x)>;
