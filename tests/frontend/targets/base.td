// The registers and plain instructions that the other files here write rules for.
#ifndef BASE_TD
#define BASE_TD
include "llvm/Target/Target.td"

let Namespace = "Toy" in {
  def lo : SubRegIndex<32, 0>;
  def hi : SubRegIndex<32, 32>;
  foreach i = 0-7 in def R#i : Register<"r"#i>;
  foreach i = 0-3 in def V#i : Register<"v"#i>;
  def FLAGS : Register<"flags">;
}
def Pairs : RegisterTuples<[lo, hi], [(decimate (sequence "R%u", 0, 7), 2), (decimate (shl (sequence "R%u", 0, 7), 1), 2)]>;

def GPR : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 7)>;
def Mixed : RegisterClass<"Toy", [f32, i16, i32], 32, (sub (rotl GPR, 3), (trunc GPR, 4))>;
def Wide : RegisterClass<"Toy", [i64, f64], 64, (add Pairs)>;
def Vec : RegisterClass<"Toy", [v4i32, v8i16, v4f32, v2i32], 128, (interleave (add V0, V1), (add V2, V3))>;
def Flags : RegisterClass<"Toy", [i1], 8, (add FLAGS)> { let Size = 8; }
def Source : RegisterOperand<GPR>;

class Inst<dag outs, dag ins, list<dag> pattern = []> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = outs;
  let InOperandList = ins;
  let Pattern = pattern;
  let hasSideEffects = 0;
}
class Unary<DAGOperand out, DAGOperand source = out> : Inst<(outs out:$d), (ins source:$a)>;
class Binary<DAGOperand rc> : Inst<(outs rc:$d), (ins rc:$a, rc:$b)>;

def OP1 : Unary<GPR>;
def OP2 : Binary<GPR>;
def ALT2 : Binary<GPR>;
def OP3 : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b, GPR:$c)>;
def OPI : Inst<(outs GPR:$d), (ins GPR:$a, i32imm:$k)>;
def MOVI : Unary<GPR, i32imm>;
def MIX1 : Unary<Mixed>;
def MIX2 : Binary<Mixed>;
def VEC1 : Unary<Vec>;
def VEC2 : Binary<Vec>;

def HasFast : Predicate<"Subtarget->hasFast()">;
def HasWide : Predicate<"Subtarget->hasWide() && !Subtarget->isTiny()">;
def AsmOnly : Predicate<"">;

def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
#endif
