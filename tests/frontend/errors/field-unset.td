include "toy.inc"
def BARE : Instruction;
def : Pat<(fneg f32:$x), (BARE $x)>;
