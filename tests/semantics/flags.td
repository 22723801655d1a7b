// A target with flags, branches, second results and 32-bit halves of 64-bit registers.
// Each `expect:` line gives the verdict of the rule below it.
include "llvm/Target/Target.td"
include "patsel/Meaning.td"

def sub_32 : SubRegIndex<32>;
def sub_16 : SubRegIndex<16>;
let Namespace = "Cpu" in {
  foreach i = 0-3 in {
    def H#i : Register<"h"#i>;
    let SubRegIndices = [sub_16] in def W#i : RegisterWithSubRegs<"w"#i, [!cast<Register>("H"#i)]>;
    let SubRegIndices = [sub_32] in def X#i : RegisterWithSubRegs<"x"#i, [!cast<Register>("W"#i)]>;
  }
  def FLAGS : Register<"flags">;
  def C : Register<"c">;
  def ZERO : Register<"zero">;
}
def H : RegisterClass<"Cpu", [i16], 16, (sequence "H%u", 0, 3)>;
def W : RegisterClass<"Cpu", [i32], 32, (add (sequence "W%u", 0, 3), ZERO)>;
def X : RegisterClass<"Cpu", [i64], 64, (sequence "X%u", 0, 3)>;
def CCR : RegisterClass<"Cpu", [i32], 32, (add FLAGS)>;
def label : Operand<OtherVT>;
def short : Operand<i32>, SignedField<16>;
def : ClearsUpperBits<"sub_32">;
def : Meaning<(ZERO), (i32 0)>;

class Op<dag outputs, dag inputs, list<Register> defs = [], list<Register> uses = []> : Instruction {
  let Namespace = "Cpu";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let Defs = defs;
  let Uses = uses;
  let hasSideEffects = 0;
}

// Bit 0 says equal, and bit 1 below.
def compared : PatFrag<(ops node:$a, node:$b),
  (i32 (or (zext (i1 (seteq $a, $b))), (shl (i32 (zext (i1 (setult $a, $b)))), (i32 1))))>;
def equal : PatFrag<(ops node:$f), (i1 (trunc $f))>;
def below : PatFrag<(ops node:$f), (i1 (trunc (srl $f, (i32 1))))>;

def ADD : Op<(outs W:$d), (ins W:$a, W:$b)>;
def ADDH : Op<(outs H:$d), (ins H:$a, H:$b)>;
def CMP : Op<(outs), (ins W:$a, W:$b), [FLAGS]>;
def CMP_UNDECLARED : Op<(outs), (ins W:$a, W:$b)>;
def NOP : Op<(outs), (ins)>;
def SUBS : Op<(outs W:$d), (ins W:$a, W:$b), [FLAGS]>;
def SELEQ : Op<(outs W:$d), (ins W:$a, W:$b), [], [FLAGS]>;
def SELEQ_UNDECLARED : Op<(outs W:$d), (ins W:$a, W:$b)>;
def GETC : Op<(outs W:$d), (ins), [], [C]>;
def MUL2 : Op<(outs W:$lo, W:$hi), (ins W:$a, W:$b)>;
def MUL2_HIGH_FIRST : Op<(outs W:$hi, W:$lo), (ins W:$a, W:$b)>;
def JMP : Op<(outs), (ins label:$to)>;
def JR : Op<(outs), (ins W:$to)>;
def JEQ : Op<(outs), (ins label:$to), [], [FLAGS]>;
def JB : Op<(outs), (ins label:$to), [], [FLAGS]>;
def BLT : Op<(outs), (ins W:$a, W:$b, label:$to)>;
def BNZ : Op<(outs), (ins W:$a, label:$to)>;
def LOOP : Op<(outs W:$d), (ins W:$a, label:$to)>;
def LA : Op<(outs W:$d), (ins i32imm:$k)>;
def LI : Op<(outs W:$d), (ins short:$k)>;
let mayLoad = 1 in def LOAD_DOUBLED : Op<(outs W:$d), (ins W:$p)>;
let mayLoad = 1, mayStore = 1 in foreach name = ["ADD_TO", "ADD_TO_REREAD"] in def "" # name : Op<(outs), (ins W:$p, W:$v)>;

def : Meaning<(ADD i32:$a, i32:$b), (add $a, $b)>;
def : Meaning<(RecordNamed<"ADDH"> i16:$a, i16:$b), (add $a, $b)>;
def : Meaning<(RecordNamed<"ABSENT"> i16:$a), (i16 $a)>;
foreach op = [CMP, CMP_UNDECLARED] in def : Meaning<(op i32:$a, i32:$b), (set FLAGS, (compared $a, $b))>;
def : Meaning<(NOP), (outs)>;
def : Meaning<(SUBS i32:$a, i32:$b), (outs (sub $a, $b), (set FLAGS, (compared $a, $b)))>;
foreach op = [SELEQ, SELEQ_UNDECLARED] in def : Meaning<(op i32:$a, i32:$b), (select (equal FLAGS), $a, $b)>;
def : Meaning<(GETC), (zext (i1 C))>;
def : Meaning<(MUL2 i32:$a, i32:$b), (outs (mul $a, $b), (mulhu $a, $b))>;
def : Meaning<(MUL2_HIGH_FIRST i32:$a, i32:$b), (outs (mulhu $a, $b), (mul $a, $b))>;
def : Meaning<(JMP bb:$to), (br $to)>;
def : Meaning<(JR i32:$to), (brind $to)>;
def : Meaning<(JEQ bb:$to), (brcond (equal FLAGS), $to)>;
def : Meaning<(JB bb:$to), (brcond (below FLAGS), bb:$to)>;
def : Meaning<(BLT i32:$a, i32:$b, bb:$to), (brcc SETLT, $a, $b, $to)>;
def : Meaning<(BNZ i32:$a, bb:$to), (brcond (i1 (setne $a, ZERO)), $to)>;
def : Meaning<(LOOP i32:$a, bb:$to), (outs (add $a, -1):$n, (brcond (i1 (setne $n, 0)), $to))>;
def : Meaning<(LA i32:$k), (i32 $k)>;
def : Meaning<(LI i32:$k), (i32 $k)>;
def : Meaning<(LOAD_DOUBLED i32:$p), (add $v, (i32 (load $p):$v))>;
def : Meaning<(ADD_TO i32:$p, i32:$v), (store (add (load $p), $v), $p)>;
def : Meaning<(ADD_TO_REREAD i32:$p, i32:$v), (store (add (or (load $p), (load $p)), $v), $p)>;

def cmp : SDNode<"CpuISD::CMP", SDTypeProfile<0, 2, [SDTCisVT<0, i32>, SDTCisVT<1, i32>]>, [SDNPOutGlue]>;
def jump_if : SDNode<"CpuISD::JUMP_IF", SDTypeProfile<0, 2, [SDTCisVT<0, OtherVT>, SDTCisVT<1, OtherVT>]>,
                     [SDNPHasChain, SDNPInGlue]>;
def subs : SDNode<"CpuISD::SUBS", SDTypeProfile<2, 2, [SDTCisVT<0, i32>, SDTCisVT<1, i32>, SDTCisVT<2, i32>, SDTCisVT<3, i32>]>>;
def seleq : SDNode<"CpuISD::SELEQ", SDTypeProfile<1, 3, [SDTCisVT<0, i32>, SDTCisVT<1, i32>, SDTCisVT<2, i32>, SDTCisVT<3, i32>]>>;
def lohi : SDNode<"ISD::UMUL_LOHI", SDTypeProfile<2, 2, [SDTCisVT<0, i32>, SDTCisVT<1, i32>, SDTCisVT<2, i32>, SDTCisVT<3, i32>]>>;
def unglued : SDNode<"CpuISD::UNGLUED", SDTIntLeaf>;
def carry : SDNode<"CpuISD::CARRY", SDTIntLeaf, [SDNPInGlue]>;
def wrapper : SDNode<"CpuISD::WRAPPER", SDTIntUnaryOp>;
def : Meaning<(cmp i32:$a, i32:$b), (set FLAGS, (compared $a, $b))>;
def : Meaning<(jump_if SETEQ, bb:$to), (brcond (equal FLAGS), $to)>;
def : Meaning<(jump_if SETULT, bb:$to), (brcond (below FLAGS), $to)>;
def : Meaning<(subs i32:$a, i32:$b), (outs (sub $a, $b), (compared $a, $b))>;
def : Meaning<(seleq i32:$a, i32:$b, i32:$flags), (select (equal $flags), $a, $b)>;
foreach op = [unglued, carry] in def : Meaning<(op), (i32 (zext (i1 C)))>;
def : Meaning<(wrapper i32:$x), (i32 $x)>;

// Flags in glue.

// expect: proved
def Compare : Pat<(cmp W:$a, W:$b), (CMP $a, $b)>;
// expect: refuted
def CompareSwapped : Pat<(cmp W:$a, W:$b), (CMP $b, $a)>;
// expect: refuted
def CompareLeftOut : Pat<(cmp (i32 srcvalue), (i32 srcvalue)), (NOP)>;
// expect: unsupported
def CompareWithoutDefs : Pat<(cmp W:$a, W:$b), (CMP_UNDECLARED $a, $b)>;
// expect: proved
def JumpIfEqual : Pat<(jump_if SETEQ, bb:$to), (JEQ bb:$to)>;
// expect: refuted
def JumpOnOtherFlag : Pat<(jump_if SETULT, bb:$to), (JEQ bb:$to)>;
// expect: unsupported
def JumpOnUnknownCode : Pat<(jump_if SETGT, bb:$to), (JB bb:$to)>;
// expect: proved
def FlagInNoClass : Pat<(i32 (carry)), (GETC)>;
// expect: unsupported
def FlagWithoutGlue : Pat<(i32 (unglued)), (GETC)>;
// expect: refuted
def FlagBelowTheRoot : Pat<(i32 (carry)), (ADD (GETC), ZERO)>;

// Flags as values, and second results.

// expect: proved
def SubtractAndCompare : Pat<(subs W:$a, W:$b), (SUBS $a, $b)>;
// expect: proved
def Select : Pat<(seleq W:$a, W:$b, FLAGS), (SELEQ $a, $b)>;
// expect: refuted
def SelectSwapped : Pat<(seleq W:$a, W:$b, FLAGS), (SELEQ $b, $a)>;
// expect: refuted
def SelectOnFlagsNotSet : Pat<(seleq W:$a, W:$b, (i32 srcvalue)), (SELEQ $a, $b)>;
// expect: unsupported
def SelectWithoutUses : Pat<(seleq W:$a, W:$b, FLAGS), (SELEQ_UNDECLARED $a, $b)>;
// expect: proved
def BothHalves : Pat<(lohi W:$a, W:$b), (MUL2 $a, $b)>;
// expect: refuted
def HalvesSwapped : Pat<(lohi W:$a, W:$b), (MUL2_HIGH_FIRST $a, $b)>;
// expect: proved
def NamedLoadHappensOnce : Pat<(shl (i32 (load W:$p)), (i32 1)), (LOAD_DOUBLED $p)>;
// expect: proved
def ReadThenWrite : Pat<(store (add (load W:$p), W:$v), W:$p), (ADD_TO $p, $v)>;
// expect: refuted
def VolatileReadTwice : Pat<(store (add (load W:$p), W:$v), W:$p), (ADD_TO_REREAD $p, $v)>;

// Branches and symbols.

// expect: proved
def Jump : Pat<(br bb:$to), (JMP bb:$to)>;
// expect: refuted
def JumpLeftOut : Pat<(br bb), (NOP)>;
// expect: proved
def JumpIndirect : Pat<(brind W:$to), (JR $to)>;
// expect: refuted
def JumpElsewhere : Pat<(brind W:$to), (JR (ADD $to, $to))>;
// expect: proved
def Less : Pat<(brcond (i32 (setlt W:$a, W:$b)), bb:$to), (BLT $a, $b, bb:$to)>;
// expect: refuted
def LessUnsigned : Pat<(brcond (i32 (setult W:$a, W:$b)), bb:$to), (BLT $a, $b, bb:$to)>;
// expect: proved
def OnBoolean : Pat<(brcond W:$c, bb:$to), (BNZ $c, bb:$to)>;
// expect: refuted
def AlwaysForSometimes : Pat<(brcond (i32 srcvalue), bb:$to), (JMP bb:$to)>;
// expect: unsupported
def CodeAfterABranch : Pat<(brcond W:$c, bb:$to), (BNZ (ADD (LOOP $c, bb:$to), $c), bb:$to)>;
// expect: proved
def Address : Pat<(i32 (wrapper tglobaladdr:$g)), (LA tglobaladdr:$g)>;
// expect: refuted
def AddressInAShortField : Pat<(i32 (wrapper texternalsym:$g)), (LI texternalsym:$g)>;

// SUBREG_TO_REG.

// expect: proved
def WriteClears : Pat<(i64 (zext (add W:$a, W:$b))), (SUBREG_TO_REG (i64 0), (ADD $a, $b), sub_32)>;
// expect: refuted
def AnyValueIsNotCleared : Pat<(i64 (zext W:$a)), (SUBREG_TO_REG (i64 0), $a, sub_32)>;
// expect: refuted
def CopyDoesNotClear : Pat<(i64 (zext W:$a)), (SUBREG_TO_REG (i64 0), (i32 (COPY_TO_REGCLASS $a, W)), sub_32)>;
// expect: refuted
def OtherWriteKeeps : Pat<(i32 (zext (add H:$a, H:$b))), (SUBREG_TO_REG (i32 0), (ADDH $a, $b), sub_16)>;
let usesCustomInserter = 1 in def MOVE_PSEUDO : Op<(outs W:$d), (ins W:$a)>;
def : Meaning<(MOVE_PSEUDO i32:$a), (i32 $a)>;
// expect: refuted
def InserterMayCopy : Pat<(i64 (zext W:$a)), (SUBREG_TO_REG (i64 0), (MOVE_PSEUDO $a), sub_32)>;

// INSERT_SUBREG and EXTRACT_SUBREG.

// expect: refuted
def InsertClears : Pat<(or (and X:$x, -4294967296), (i64 (zext W:$a))), (INSERT_SUBREG $x, $a, sub_32)>;
// expect: proved
def InsertKeeps : Pat<(or (and W:$x, -65536), (i32 (zext H:$a))), (INSERT_SUBREG $x, $a, sub_16)>;
// Both halves have the default offset, which LLVM doesn't mind.
def even : SubRegIndex<32>;
def odd : SubRegIndex<32>;
def Pairs : RegisterTuples<[even, odd], [(add W0, W2), (add W1, W3)]>;
def Pair : RegisterClass<"Cpu", [i64], 64, (add Pairs)>;
// expect: unsupported
def OffsetLeftOut : Pat<(i32 (trunc Pair:$x)), (EXTRACT_SUBREG $x, odd)>;

// A hard-wired register, where its number would mean another.

def NoZero : RegisterClass<"Cpu", [i32], 32, (sub W, ZERO)>;
def ADD_SP : Op<(outs W:$d), (ins NoZero:$a, W:$b)>;
def : Meaning<(ADD_SP i32:$a, i32:$b), (add $a, $b)>;
// expect: flagged
def ZeroOutsideItsClass : Pat<(or W:$a, 0), (ADD_SP ZERO, $a)>;
// expect: clean
def ZeroInItsClass : Pat<(xor W:$a, 0), (ADD_SP $a, ZERO)>;

def CpuInstrInfo : InstrInfo;
def Cpu : Target { let InstructionSet = CpuInstrInfo; }
