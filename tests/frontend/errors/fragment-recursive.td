include "toy.inc"
def loop : PatFrag<(ops node:$a), (fneg (!cast<SDPatternOperator>("loop") $a))>;
def : Pat<(loop f32:$x), (NEG $x)>;
