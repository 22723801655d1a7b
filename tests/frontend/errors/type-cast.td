include "toy.inc"
def : Pat<(sub (i64 GPR:$x), 1), (NEG $x)>;
