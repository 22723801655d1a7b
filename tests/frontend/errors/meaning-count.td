include "toy.inc"
def : Meaning<(ADD i32:$a), (add $a, $a)>;
