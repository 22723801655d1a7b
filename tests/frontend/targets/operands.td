include "base.td"

def Clamp : OperandWithDefaultOps<i1, (ops (i1 0))>;
def Condition : PredicateOperand<OtherVT, (ops i32imm, GPR), (ops (i32 14), (i32 zero_reg))>;
def Memory : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
def Address : ComplexPattern<i32, 2, "selectAddress", [add, frameindex]>;
def Modified : ComplexPattern<i32, 2, "selectModifiers", [], [], 1>;
def Shifted : ImmLeaf<i32, [{ return Imm % 4 == 0; }],
                      SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(N->getSExtValue() / 4, SDLoc(N), MVT::i32); }]>>;
def add_carry : SDNode<"ToyISD::ADDC", SDTypeProfile<2, 2, [SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisVT<1, i1>]>>;
def div_rem : SDNode<"ToyISD::DIVREM", SDTIntBinHiLoOp>;
def use_r0 : SDNode<"ToyISD::USE", SDTIntBinOp, [SDNPCommutative]>;

def CLAMPED : Inst<(outs GPR:$d), (ins GPR:$a, Condition:$when, Source:$b, Clamp:$clamp)>;
def LOADM : Inst<(outs GPR:$d), (ins Memory:$m), [(set GPR:$d, (load Address:$m))]>;
def STOREM : Inst<(outs), (ins GPR:$v, Memory:$m), [(store GPR:$v, Address:$m)]>;
def LEA : Inst<(outs GPR:$d), (ins Memory:$m), [(set GPR:$d, Address:$m)]>;
def ROTI : Inst<(outs GPR:$d), (ins GPR:$a, i32imm:$k, Clamp:$clamp), [(set i32:$d, (rotl GPR:$a, Shifted:$k))]>;
def DIVREM : Inst<(outs GPR:$r, GPR:$q), (ins GPR:$a, GPR:$b), [(set GPR:$q, GPR:$r, (div_rem GPR:$a, GPR:$b))]>;
let Defs = [FLAGS] in
def ADDC : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, FLAGS, (add_carry GPR:$a, GPR:$b))]>;
def UNUSED : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (null_frag GPR:$a))]>;
def MANY : Inst<(outs GPR:$d), (ins GPR:$a, variable_ops)>;
let Uses = [R0] in def WITH_R0 : Unary<GPR>;

def Defaults : Pat<(smin GPR:$x, GPR:$y), (CLAMPED $x, $y)>;
def Overridden : Pat<(smax GPR:$x, GPR:$y), (CLAMPED $x, $y, 1)>;
def Parts : Pat<(i32 (zextloadi8 GPR:$p)), (LOADM $p, 0)>;
def Modifiers : Pat<(cttz (Modified GPR:$x, i32:$mods)), (OPI $x, $mods)>;
def Physical : Pat<(use_r0 GPR:$x, R0), (WITH_R0 $x)>;
def Variadic : Pat<(mulhs GPR:$x, GPR:$y), (MANY $x, $y, R1, (i32 3))>;
