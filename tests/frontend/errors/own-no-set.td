include "toy.inc"
def SUB : Inst<(outs), (ins GPR:$a), [(sub GPR:$a, 1)]>;
