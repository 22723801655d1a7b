include "toy.inc"
def : Meaning<(NARROW i64:$a), (add $a, 1)>;
