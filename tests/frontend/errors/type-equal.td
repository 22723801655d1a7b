include "toy.inc"
def : Pat<(add i32:$x, Wide:$y), (ADD $x, $y)>;
