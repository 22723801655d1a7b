include "toy.inc"
def : Pat<(i32 GPR:$x, GPR:$y), (ADD $x, $y)>;
