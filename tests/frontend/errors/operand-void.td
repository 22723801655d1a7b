include "toy.inc"
def : Pat<(fneg (st i32:$x, i32:$y)), (ADD $x, $y)>;
