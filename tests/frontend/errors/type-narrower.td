include "toy.inc"
def : Pat<(i32 (zext i64:$x)), (NARROW $x)>;
