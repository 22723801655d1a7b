// A processor with two flags, a conditional move and conditional jumps.
include "llvm/Target/Target.td"
include "patsel/Meaning.td"

let Namespace = "Cpu" in {
  foreach i = 0...7 in def R # i : Register<"r" # i>;
  def Z : Register<"z">;  // Zero.
  def C : Register<"c">;  // Carry, which after a subtraction is the borrow.
}
def GPR : RegisterClass<"Cpu", [i32], 32, (sequence "R%u", 0, 7)>;
def label : Operand<OtherVT>;
def simm16 : Operand<i32>, SignedField<16>;

// ---- Instructions, with what the processor's manual would say of them.

class Inst<dag outputs, dag inputs> : Instruction {
  let Namespace = "Cpu";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let hasSideEffects = false;
}

let Defs = [Z, C] in {
  def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
  def CMP : Inst<(outs), (ins GPR:$a, GPR:$b)>;
}
def MOVI : Inst<(outs GPR:$d), (ins simm16:$k)>;
let mayLoad = true in def LOAD : Inst<(outs GPR:$d), (ins GPR:$p)>;
let Uses = [C] in def MOVB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
let isBranch = true, isTerminator = true in {
  def JMP : Inst<(outs), (ins label:$to)>;
  let Uses = [Z] in def JNE : Inst<(outs), (ins label:$to)>;
  let Uses = [C] in def JB : Inst<(outs), (ins label:$to)>;
}

def : Meaning<(SUB i32:$a, i32:$b),
              (outs (sub $a, $b):$d, (set Z, (i1 (seteq $d, 0))), (set C, (i1 (setult $a, $b))))>;
def : Meaning<(CMP i32:$a, i32:$b),
              (outs (set Z, (i1 (seteq (sub $a, $b), 0))), (set C, (i1 (setult $a, $b))))>;
def : Meaning<(MOVI i32:$k), (i32 $k)>;
def : Meaning<(LOAD i32:$p), (load $p)>;
def : Meaning<(MOVB i32:$a, i32:$b), (select (i1 C), $a, $b)>;
def : Meaning<(JMP bb:$to), (br $to)>;
def : Meaning<(JNE bb:$to), (brcond (not (i1 Z)), $to)>;
def : Meaning<(JB bb:$to), (brcond (i1 C), $to)>;
def : LittleEndian;

// ---- The compiler's own nodes. Glue carries the flags from a compare to its user.

def Pair : SDTypeProfile<0, 2, [SDTCisVT<0, i32>, SDTCisVT<1, i32>]>;
def Jump : SDTypeProfile<0, 2, [SDTCisVT<0, OtherVT>, SDTCisVT<1, OtherVT>]>;
def compare : SDNode<"CpuISD::COMPARE", Pair, [SDNPOutGlue]>;
def pick_below : SDNode<"CpuISD::PICK_BELOW", SDTIntBinOp, [SDNPInGlue]>;
def jump_if : SDNode<"CpuISD::JUMP_IF", Jump, [SDNPHasChain, SDNPInGlue]>;

def : Meaning<(compare i32:$a, i32:$b), (outs (set Z, (i1 (seteq $a, $b))), (set C, (i1 (setult $a, $b))))>;
def : Meaning<(pick_below i32:$a, i32:$b), (select (i1 C), $a, $b)>;
def : Meaning<(jump_if SETNE, bb:$to), (brcond (not (i1 Z)), $to)>;
def : Meaning<(jump_if SETULT, bb:$to), (brcond (i1 C), $to)>;

// ---- Rules

def Short : ImmLeaf<i32, [{ return isInt<16>(Imm); }]>;

def Constant : Pat<(Short:$k), (MOVI imm:$k)>;
def Load : Pat<(i32 (load GPR:$p)), (LOAD $p)>;
def Subtract : Pat<(sub GPR:$a, GPR:$b), (SUB $a, $b)>;
def Add : Pat<(add GPR:$a, GPR:$b), (SUB $a, (SUB (MOVI 0), $b))>;
def Compare : Pat<(compare GPR:$a, GPR:$b), (CMP $a, $b)>;
def PickBelow : Pat<(pick_below GPR:$a, GPR:$b), (MOVB $a, $b)>;
def Always : Pat<(br bb:$to), (JMP bb:$to)>;
def IfNotEqual : Pat<(jump_if SETNE, bb:$to), (JNE bb:$to)>;
def IfBelow : Pat<(jump_if SETULT, bb:$to), (JB bb:$to)>;

def CpuInstrInfo : InstrInfo;
def Cpu : Target { let InstructionSet = CpuInstrInfo; }
