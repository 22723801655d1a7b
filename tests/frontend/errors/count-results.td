include "toy.inc"
def : Pattern<(fneg f32:$x), [(NEG $x), (NEG $x)]>;
