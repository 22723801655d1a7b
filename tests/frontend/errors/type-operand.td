include "toy.inc"
def Bad : Pat<(add i32:$x, i32:$y), (ADD (NARROW $x), $y)>;
