include "toy.inc"
let mayStore = 0 in def KEEP : Inst<(outs), (ins GPR:$a, GPR:$b)>;
def : Pat<(st i32:$x, i32:$y), (KEEP $x, $y)>;
