include "toy.inc"
def : Pat<(fneg f32:$x), (NEG (fneg $x))>;
