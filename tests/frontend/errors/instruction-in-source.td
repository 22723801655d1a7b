include "toy.inc"
def : Pat<(fneg (NEG f32:$x)), (NEG $x)>;
