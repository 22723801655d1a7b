include "toy.inc"
def : Pat<(add i32:$x, 1:$y), (NEG $x)>;
