include "toy.inc"
def : Pat<(fneg (add GPR:$x, GPR:$y)), (ADD $x, $y)>;
