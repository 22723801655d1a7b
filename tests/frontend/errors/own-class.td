include "toy.inc"
def SUB : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (sub Wide:$a, 1))]>;
