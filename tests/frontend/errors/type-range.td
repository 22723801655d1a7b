include "toy.inc"
def : Pat<(add i32:$x, 0x100000000), (NEG $x)>;
