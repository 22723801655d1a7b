// A target with all that selection must handle: memory, glue, flags, several results and callbacks.
// Its nodes have names of their own, so that it doesn't depend on which ones the prelude defines.
include "llvm/Target/Target.td"

foreach i = 0...3 in def R # i : Register<"r" # i>;
foreach name = ["FLAGS", "MODE", "OVERFLOW"] in def name : Register<name>;
def GPR : RegisterClass<"Toy", [i32, f32], 32, (sequence "R%u", 0, 3)>;
def Pair : RegisterClass<"Toy", [i64, f64, v2i32], 64, (add R0)>;
def Half : RegisterClass<"Toy", [i16, f16, bf16], 16, (add R2)>;
def Mask : RegisterClass<"Toy", [i1], 1, (add R1)>;
def Flag : RegisterClass<"Toy", [i1], 1, (add FLAGS, OVERFLOW)>;
def Mode : RegisterClass<"Toy", [i32], 32, (add MODE)>;
def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }

defvar Reads = [SDNPHasChain, SDNPMayLoad, SDNPMemOperand];
defvar Writes = [SDNPHasChain, SDNPMayStore, SDNPMemOperand];
def ToyLoad : SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>;
def toy_ld : SDNode<"ISD::LOAD", ToyLoad, Reads>;
def toy_st : SDNode<"ISD::STORE", SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>, Writes>;
def toy_atomic_ld : SDNode<"ISD::ATOMIC_LOAD", ToyLoad, Reads>;
def toy_fetch_add : SDNode<"ISD::ATOMIC_LOAD_ADD", SDTypeProfile<1, 2, [SDTCisPtrTy<1>, SDTCisSameAs<0, 2>]>,
                           Reads # [SDNPMayStore]>;
def toy_send : SDNode<"Toy::SEND", SDTypeProfile<0, 2, [SDTCisVT<0, i32>, SDTCisVT<1, i32>]>,
                      [SDNPHasChain, SDNPSideEffect]>;
def toy_addo : SDNode<"Toy::ADDO", SDTypeProfile<2, 2, [SDTCisVT<0, i32>, SDTCisVT<1, i1>,
                                                        SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;
def toy_lane : SDNode<"Toy::LANE", SDTypeProfile<1, 0, [SDTCisVT<0, i32>]>>;
def toy_first : SDNode<"Toy::FIRST", SDTIntUnaryOp>;
def toy_odd : SDNode<"Toy::ODD", SDTypeProfile<1, 1, [SDTCisVT<0, i1>, SDTCisVT<1, i32>]>>;
def toy_pick : SDNode<"Toy::PICK", SDTypeProfile<1, 2, [SDTCisVT<0, i32>, SDTCisVT<1, i1>, SDTCisVT<2, i32>]>>;

class Op<dag outputs, dag inputs> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let hasSideEffects = 0;
}
class Unary : Op<(outs GPR:$d), (ins GPR:$a)>;
class Binary : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
class WithImmediate : Op<(outs GPR:$d), (ins GPR:$a, i32imm:$b)>;

def LI : Op<(outs unknown:$d), (ins unknown:$value)>;
def LANE : Op<(outs GPR:$d), (ins)>;
foreach name = ["NEG", "FIRST", "VFIRST", "POP", "FASTPOP", "REV", "SEXT8", "CLZ"] in def name : Unary;
foreach name = ["NAND", "AND", "SHL", "SRL", "SRA", "MUL", "MUL16", "SMUL16", "VADD", "ADDNSW"] in
  def name : Binary;
foreach name = ["SHLI", "ROTI"] in def name : WithImmediate;
def FMUL : Op<(outs GPR:$d), (ins i32imm:$mods, GPR:$a)>;
def MULWIDE : Op<(outs GPR:$low, GPR:$high), (ins GPR:$a, GPR:$b)>;
def DIVREM : Op<(outs GPR:$remainder, GPR:$quotient), (ins GPR:$a, GPR:$b)> {
  let Pattern = [(set i32:$quotient, i32:$remainder, (udivrem i32:$a, i32:$b))];
}
def PACK : Op<(outs Pair:$d), (ins GPR:$a, GPR:$b)>;
def VCMP : Op<(outs Mask:$d), (ins GPR:$a, GPR:$b, i32imm:$relation)>;
def VSELECT : Op<(outs GPR:$d), (ins Mask:$mask, GPR:$a, GPR:$b)>;
let Defs = [FLAGS] in {
  foreach name = ["ADD", "SUB", "ADDC", "ADDO"] in def name : Binary;
  def CMP : Op<(outs), (ins GPR:$a, GPR:$b, i32imm:$relation)>;
  def SETFLAG : Op<(outs), (ins Mask:$mask)>;
}
let Defs = [OVERFLOW] in def ODD : Op<(outs), (ins GPR:$a)>;
let Defs = [FLAGS], Uses = [FLAGS] in def ADDE : Binary;
let Defs = [OVERFLOW] in def VADDC : Binary;
let Defs = [OVERFLOW], Uses = [OVERFLOW] in def VADDE : Binary;
let Uses = [FLAGS] in {
  def CSELECT : Binary;
  def GETFLAG : Op<(outs Mask:$d), (ins i32imm:$size)>;
}
let Uses = [FLAGS, MODE] in def PICK : Op<(outs GPR:$d), (ins)>;
let mayLoad = 1 in {
  foreach name = ["LW", "LBU", "LB", "LWLOCAL", "LWATOMIC"] in def name : WithImmediate;
  def ADDM : Binary;
}
let mayStore = 1 in foreach name = ["SW", "SB"] in def name : Op<(outs), (ins GPR:$v, GPR:$a, i32imm:$b)>;
let mayLoad = 1, mayStore = 1 in {
  def FETCHADD : Binary;
  foreach name = ["ATOMICADD", "ADDTO"] in def name : Op<(outs), (ins GPR:$a, GPR:$b)>;
}
let hasSideEffects = 1, Uses = [MODE] in def SEND : Op<(outs), (ins i32imm:$message)>;

class Guarded<SDNode op, code guard> : PatFrag<(ops node:$a, node:$b), (op $a, $b), guard>;
class Divergent<SDNode op> : Guarded<op, [{ return N->isDivergent(); }]>;
class Uniform3<SDNode op> : PatFrag<(ops node:$a, node:$b, node:$c), (op $a, $b, $c), [{ return !N->isDivergent(); }]>;
class Load : PatFrag<(ops node:$p), (toy_ld $p)> { let IsLoad = 1; }
class Store : PatFrag<(ops node:$v, node:$p), (toy_st $v, $p)> { let IsStore = 1; }

def word : Load { let IsNonExtLoad = 1; }
def local_word : Load { let IsNonExtLoad = 1; let AddressSpaces = [3]; let MinAlignment = 4; }
def signed_byte : Load { let IsSignExtLoad = 1; let MemoryVT = i8; }
def any_byte : Load { let MemoryVT = i8; }
def put_word : Store { let IsTruncStore = 0; }
def put_byte : Store { let IsTruncStore = 1; let MemoryVT = i8; }
def simple_word : PatFrag<(ops node:$p), (word $p), [{ return cast<LoadSDNode>(N)->isSimple(); }]>;

def narrow : PatLeaf<(i32 GPR:$a), [{ return CurDAG->computeKnownBits(SDValue(N, 0)).countMinLeadingZeros() >= 16; }]>;
def short : PatLeaf<(i32 GPR:$a), [{ return CurDAG->ComputeNumSignBits(SDValue(N, 0)) > 16; }]>;
def power : ImmLeaf<i32, [{ return isPowerOf2_32(Imm); }]>;
def log2 : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(Log2_32(N->getZExtValue()), SDLoc(N), MVT::i32); }]>;
// This transform's C++ is undefined for zero.
def share : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(1024 / N->getZExtValue(), SDLoc(N), MVT::i32); }]>;

def Address : ComplexPattern<i32, 2, "SelectAddress">;
def Negated : ComplexPattern<f32, 2, "SelectNegated">;
def HasFastCount : Predicate<"Subtarget->hasFastCount()">;

foreach type = [i1, i16, i32, i64] in def Constant_ # type : Pat<(type imm:$k), (LI $k)>;
foreach type = [f16, bf16, f32, f64] in def Constant_ # type : Pat<(type fpimm:$k), (LI $k)>;
def Cast : Pat<(f32 (bitconvert i32:$a)), (f32 GPR:$a)>;
def CastBack : Pat<(i32 (bitconvert f32:$a)), (i32 GPR:$a)>;
def Lane : Pat<(toy_lane), (LANE)>;
def First : Pat<(toy_first i32:$a), (FIRST $a)>;
def Add : Pat<(add i32:$a, i32:$b), (ADD $a, $b)>;
def AddDivergent : Pat<(Divergent<add> i32:$a, i32:$b), (VADD $a, $b)>;
def AddNoWrap : Pat<(Guarded<add, [{ return N->getFlags().hasNoSignedWrap(); }]> i32:$a, i32:$b), (ADDNSW $a, $b)>;
def Sub : Pat<(sub i32:$a, i32:$b), (SUB $a, $b)>;
def Negate : Pat<(sub 0, i32:$a), (NEG $a)>;
def SubSelf : Pat<(sub (and i32:$a, i32:$b), i32:$b), (NEG (AND (NAND $a, $a), $b))>;
def And : Pat<(and i32:$a, i32:$b), (AND $a, $b)>;
def Xor : Pat<(xor i32:$a, i32:$b), (NAND (NAND $a, (NAND $a, $b)), (NAND $b, (NAND $a, $b)))>;
def Shl : Pat<(shl i32:$a, i32:$b), (SHL $a, $b)>;
def Srl : Pat<(srl i32:$a, i32:$b), (SRL $a, $b)>;
def Sra : Pat<(sra i32:$a, i32:$b), (SRA $a, $b)>;
def Rotate : Pat<(rotl i32:$a, (i32 imm:$k)), (ROTI $a, (share $k))>;
def Extend : Pat<(sext_inreg i32:$a, i8), (SEXT8 $a)>;
def Mul : Pat<(mul i32:$a, i32:$b), (MUL $a, $b)>;
def MulNarrow : Pat<(mul narrow:$a, narrow:$b), (MUL16 $a, $b)>;
def MulShort : Pat<(mul short:$a, short:$b), (SMUL16 $a, $b)>;
def MulPower : Pat<(mul i32:$a, power:$k), (SHLI $a, (log2 $k))>;
def MulWide : Pat<(umullohi i32:$a, i32:$b), (MULWIDE $a, $b)>;
def Pack : Pat<(v2i32 (build_vector i32:$a, i32:$b)), (PACK $a, $b)>;
def FastCount : Pat<(i32 (ctpop i32:$a)), (FASTPOP $a)>, Requires<[HasFastCount]>;
def Count : Pat<(i32 (ctpop i32:$a)), (POP $a)>;
def Magnitude : Pat<(f32 (fabs (Negated f32:$a, i32:$mods))), (FMUL $mods, $a)>;
def FloatNegate : Pat<(fneg f32:$a), (FMUL 1, $a)>;

def AddLow : Pat<(addc i32:$a, i32:$b), (ADDC $a, $b)>;
def AddHigh : Pat<(adde i32:$a, i32:$b), (ADDE $a, $b)>;
def AddHighNegated : Pat<(adde i32:$a, (sub i32:$b, i32:$c)), (ADDE $a, (SUB $b, $c))>;
let AddedComplexity = 10 in {
  def AddLowDivergent : Pat<(Divergent<addc> i32:$a, i32:$b), (VADDC $a, $b)>;
  def AddHighDivergent : Pat<(Divergent<adde> i32:$a, i32:$b), (VADDE $a, $b)>;
}
def AddOverflow : Pat<(toy_addo i32:$a, i32:$b), (ADDO $a, $b)>;
def Odd : Pat<(toy_odd i32:$a), (ODD $a)>;
def Less : Pat<(i1 (setcc i32:$a, i32:$b, SETULT)), (VCMP $a, $b, 0)>;
def Equal : Pat<(i1 (setcc i32:$a, i32:$b, SETEQ)), (VCMP $a, $b, 1)>;
def LessUniform : Pat<(i1 (Uniform3<setcc> i32:$a, i32:$b, SETULT)), (CMP $a, $b, 0)>;
def EqualUniform : Pat<(i1 (Uniform3<setcc> i32:$a, i32:$b, SETEQ)), (CMP (SUB $a, $b), (LI (i32 0)), 1)>;
def Select : Pat<(select i1:$mask, i32:$a, i32:$b), (VSELECT $mask, $a, $b)>;
def SelectUniform : Pat<(Uniform3<select> FLAGS, i32:$a, i32:$b), (CSELECT (ADD $a, (LI (i32 0))), $b)>;
def Pick : Pat<(toy_pick FLAGS, MODE), (PICK)>;

def LoadWord : Pat<(i32 (word (Address i32:$p, i32:$offset))), (LW $p, $offset)>;
def LoadLocal : Pat<(i32 (local_word (Address i32:$p, i32:$offset))), (LWLOCAL $p, $offset)> { let AddedComplexity = 1; }
def LoadSigned : Pat<(i32 (signed_byte i32:$p)), (LB $p, 0)>;
def LoadByte : Pat<(i32 (any_byte i32:$p)), (LBU $p, 0)>;
def LoadAtomic : Pat<(i32 (toy_atomic_ld i32:$p)), (LWATOMIC $p, 0)>;
def StoreWord : Pat<(put_word i32:$v, (Address i32:$p, i32:$offset)), (SW $v, $p, $offset)>;
def StoreByte : Pat<(put_byte i32:$v, i32:$p), (SB $v, $p, 0)>;
def AddLoaded : Pat<(add i32:$a, (simple_word i32:$p)), (ADDM $a, $p)>;
def AddToMemory : Pat<(put_word (add (i32 (word i32:$p)), i32:$v), i32:$p), (ADDTO $p, $v)> { let AddedComplexity = 20; }
def AtomicAdd : Pat<(toy_fetch_add i32:$p, i32:$v), (ATOMICADD $p, $v)> { let AddedComplexity = 1; }
def FetchAdd : Pat<(toy_fetch_add i32:$p, i32:$v), (FETCHADD $p, $v)>;
def Send : Pat<(toy_send timm:$message, MODE), (SEND timm:$message)>;

// These need a host's callbacks.
def lucky : PatFrag<(ops node:$a), (bitreverse $a), [{ return isLucky(N); }]>;
def scrambled : SDNodeXForm<imm, [{ return scramble(N); }]>;
def Scaled : ComplexPattern<i32, 2, "SelectScaled">;
def HasClz : Predicate<"Subtarget->hasClz()">;
def Lucky : Pat<(lucky i32:$a), (REV $a)>;
def Scrambled : Pat<(rotr i32:$a, (i32 imm:$k)), (ROTI $a, (scrambled $k))>;
def ScaledSwap : Pat<(bswap (Scaled i32:$a, i32:$by)), (SHLI $a, $by)>;
def Leading : Pat<(i32 (ctlz i32:$a)), (CLZ $a)>, Requires<[HasClz]>;
