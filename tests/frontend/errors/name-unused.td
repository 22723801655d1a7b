include "toy.inc"
def : Pat<(add i32:$x, i32:$y), (NEG $x)>;
