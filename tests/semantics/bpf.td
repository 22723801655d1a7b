// Some of BPF's instructions, declared as LLVM names them, so that the packaged meanings apply.
// Each `expect:` line gives the verdict of the rule below it.
include "llvm/Target/Target.td"

def sub_32 : SubRegIndex<32>;
let Namespace = "BPF" in foreach i = 0-10 in {
  def W#i : Register<"w"#i>;
  let SubRegIndices = [sub_32] in def R#i : RegisterWithSubRegs<"r"#i, [!cast<Register>("W"#i)]>;
}
def GPR32 : RegisterClass<"BPF", [i32], 32, (sequence "W%u", 0, 10)>;
def GPR : RegisterClass<"BPF", [i64], 64, (sequence "R%u", 0, 10)>;
def label : Operand<OtherVT>;
def address : Operand<i64> { let MIOperandInfo = (ops GPR, i16imm); }
def BPFIsLittleEndian : Predicate<"Subtarget->isLittleEndian()">;
def BPFIsBigEndian : Predicate<"!Subtarget->isLittleEndian()">;
def ADDRri : ComplexPattern<i64, 2, "SelectAddr">;

class Op<dag outputs, dag inputs> : Instruction {
  let Namespace = "BPF";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let hasSideEffects = 0;
}
foreach name = ["ADD", "SUB", "MUL", "SDIV", "SMOD", "SRA"] in {
  def name # _rr : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
  def name # _ri : Op<(outs GPR:$d), (ins GPR:$a, i64imm:$k)>;
  def name # _rr_32 : Op<(outs GPR32:$d), (ins GPR32:$a, GPR32:$b)>;
  def name # _ri_32 : Op<(outs GPR32:$d), (ins GPR32:$a, i32imm:$k)>;
}
foreach name = ["MOV_rr", "BE16", "LE16", "BSWAP16"] in def "" # name : Op<(outs GPR:$d), (ins GPR:$a)>;
foreach name = ["MOV_ri", "LD_imm64"] in def "" # name : Op<(outs GPR:$d), (ins i64imm:$k)>;
foreach name = ["JSGT", "JUGT"] in def name # _ri : Op<(outs), (ins GPR:$a, i64imm:$k, label:$to)>;
let mayLoad = 1 in {
  foreach name = ["LDD", "LDDACQ", "LDHSX"] in def "" # name : Op<(outs GPR:$d), (ins address:$p)>;
  def LDB32 : Op<(outs GPR32:$d), (ins address:$p)>;
}
let mayStore = 1 in def STD : Op<(outs), (ins GPR:$v, address:$p)>;
let mayLoad = 1, mayStore = 1 in {
  foreach name = ["XADDD", "XFADDD"] in def "" # name : Op<(outs GPR:$d), (ins address:$p, GPR:$v)>;
  let Defs = [R0], Uses = [R0] in def CMPXCHGD : Op<(outs), (ins address:$p, GPR:$v)>;
}
let hasSideEffects = 1 in def JALX : Op<(outs), (ins GPR:$callee)>;

def BPFbrcc : SDNode<"BPFISD::BR_CC", SDTypeProfile<0, 4, [SDTCisSameAs<0, 1>, SDTCisVT<3, OtherVT>]>, [SDNPHasChain]>;
def BPFcall : SDNode<"BPFISD::CALL", SDTypeProfile<0, 1, [SDTCisVT<0, iPTR>]>, [SDNPHasChain]>;
def Word : ImmLeaf<i64, [{ return isInt<32>(Imm); }]>;
def UnsignedWord : ImmLeaf<i64, [{ return isUInt<32>(Imm); }]>;
def Greater : ImmLeaf<i64, [{ return Imm == ISD::SETGT; }]>;
def swapped16 : PatFrag<(ops node:$x), (srl (bswap $x), (i64 48))>;
let HasNoUse = true in def unused_add : PatFrag<(ops node:$p, node:$v), (atomic_load_add_i64_monotonic $p, $v)>;
let IsAtomic = true, IsAtomicOrderingAcquire = true in def acquire : PatFrag<(ops node:$p), (atomic_load_nonext_64 $p)>;

// expect: proved
def AddWord : Pat<(add GPR:$a, Word:$k), (ADD_ri $a, imm:$k)>;
// expect: refuted
def AddUnsignedWord : Pat<(add GPR:$a, UnsignedWord:$k), (ADD_ri $a, imm:$k)>;
// expect: proved
def SignedRemainder : Pat<(srem GPR:$a, GPR:$b), (SUB_rr $a, (MUL_rr (SDIV_rr $a, $b), $b))>;
// expect: proved
def UpperHalfCleared : Pat<(i64 (zext (add GPR32:$a, GPR32:$b))), (SUBREG_TO_REG (i64 0), (ADD_rr_32 $a, $b), sub_32)>;
// expect: proved
def Branch : Pat<(BPFbrcc GPR:$a, Word:$k, Greater, bb:$to), (JSGT_ri $a, imm:$k, bb:$to)>;
// expect: refuted
def BranchUnsigned : Pat<(BPFbrcc GPR:$a, Word:$k, Greater, bb:$to), (JUGT_ri $a, imm:$k, bb:$to)>;
// expect: proved
def Call : Pat<(BPFcall GPR:$f), (JALX $f)>;
// expect: refuted
def CallElsewhere : Pat<(BPFcall GPR:$f), (JALX (ADD_ri $f, 8))>;

// expect: proved
def SwapOnLittle : Pat<(swapped16 GPR:$a), (BE16 $a)>, Requires<[BPFIsLittleEndian]>;
// expect: proved
def SwapOnBig : Pat<(swapped16 GPR:$a), (LE16 $a)>, Requires<[BPFIsBigEndian]>;
// expect: refuted
def SwapOnBoth : Pat<(swapped16 GPR:$a), (BE16 $a)>;
// expect: proved
def FirstByteOnLittle : Pat<(i64 (and (simple_load GPR:$p), 255)), (SUBREG_TO_REG (i64 0), (LDB32 $p, 0), sub_32)>, Requires<[BPFIsLittleEndian]>;
// expect: refuted
def FirstByteOnBoth : Pat<(i64 (and (simple_load GPR:$p), 255)), (SUBREG_TO_REG (i64 0), (LDB32 $p, 0), sub_32)>;

// expect: proved
def Store : Pat<(store GPR:$v, ADDRri:$p), (STD $v, ADDRri:$p)>;
// expect: proved
def Acquire : Pat<(i64 (acquire ADDRri:$p)), (LDDACQ ADDRri:$p)>;
// expect: refuted
def AcquireRelaxed : Pat<(i64 (acquire ADDRri:$p)), (LDD ADDRri:$p)>;
// expect: proved
def Fetch : Pat<(atomic_load_add_i64 ADDRri:$p, GPR:$v), (XFADDD ADDRri:$p, $v)>;
// expect: proved
def NoFetchIfUnused : Pat<(unused_add ADDRri:$p, GPR:$v), (XADDD ADDRri:$p, $v)>;
// expect: refuted
def NoFetch : Pat<(atomic_load_add_i64_monotonic ADDRri:$p, GPR:$v), (XADDD ADDRri:$p, $v)>;

def BPFInstrInfo : InstrInfo;
def BPF : Target { let InstructionSet = BPFInstrInfo; }
