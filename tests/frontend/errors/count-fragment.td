include "toy.inc"
def twice : PatFrag<(ops node:$a), (add $a, $a)>;
def : Pat<(twice i32:$x, i32:$y), (ADD $x, $y)>;
