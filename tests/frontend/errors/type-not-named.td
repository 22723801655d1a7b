include "toy.inc"
def : Pat<(sext_inreg i32:$x, 8), (NEG $x)>;
