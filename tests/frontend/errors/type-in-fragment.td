include "toy.inc"
def odd : PatFrag<(ops node:$a), (fneg (add $a, 1))>;
def : Pat<(odd f32:$x), (NEG $x)>;
