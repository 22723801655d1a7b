include "toy.inc"
def : Pat<(fneg f32:$x), (ADD $x, NEG)>;
