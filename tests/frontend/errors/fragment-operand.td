include "toy.inc"
def lost : PatFrag<(ops node:$a), (add $a, $b)>;
def : Pat<(lost i32:$x), (NEG $x)>;
