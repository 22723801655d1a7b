include "llvm/Target/Target.td"

class Meaning<dag head, dag body> { dag MeaningHead = head; dag MeaningBody = body; }
class Trusted<string reason> { string TrustedReason = reason; }

def R0 : Register<"r0">;
def D0 : Register<"d0">;
def GPR : RegisterClass<"Toy", [i32, f32], 32, (add R0)>;
def Wide : RegisterClass<"Toy", [i64], 64, (add D0)>;

class Inst<dag outs, dag ins, list<dag> pattern = []> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = outs;
  let InOperandList = ins;
  let Pattern = pattern;
}
def NEG : Inst<(outs GPR:$d), (ins GPR:$a)>;
def ADD : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
def NARROW : Inst<(outs GPR:$d), (ins Wide:$src0)>;

def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
