include "toy.inc"
def : Pat<(add i32:$x, "one"), (NEG $x)>;
