include "toy.inc"
def : Meaning<(ADD i32:$a, GPR:$b), (add $a, $b)>;
