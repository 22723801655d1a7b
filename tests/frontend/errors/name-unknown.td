include "toy.inc"
def : Pat<(fneg f32:$value), (NEG $valeu)>;
