include "toy.inc"
def : Pat<(i64 (zext i32:$x)), (NEG $x)>;
