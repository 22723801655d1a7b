include "toy.inc"
def : Pat<(add $x, i32:$y), (ADD $x, $y)>;
