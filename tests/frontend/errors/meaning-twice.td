include "toy.inc"
def : Meaning<(NEG i32:$a), (sub 0, $a)>;
def : Meaning<(NEG i32:$a), (sub 1, $a)>;
