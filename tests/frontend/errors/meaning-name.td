include "toy.inc"
def : Meaning<(NEG i32:$a), (sub 0, $b)>;
