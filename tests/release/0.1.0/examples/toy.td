// A target of your own: its registers, its instructions with their meanings, and its rules.
include "llvm/Target/Target.td"
include "patsel/Meaning.td"

foreach i = 0...7 in def R # i : Register<"r" # i>;
def GPR : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 7)>;

class ToyInstruction<dag inputs> : Instruction {
  let OutOperandList = (outs GPR:$d);
  let InOperandList = inputs;
}
class Binary : ToyInstruction<(ins GPR:$a, GPR:$b)>;

def LI : ToyInstruction<(ins i32imm:$value)>;
def ADD : Binary;
def NAND : Binary;
def SLL : Binary;

def : Meaning<(LI i32:$value), (i32 $value)>;
def : Meaning<(ADD i32:$a, i32:$b), (add $a, $b)>;
def : Meaning<(NAND i32:$a, i32:$b), (not (and $a, $b))>;
def : Meaning<(SLL i32:$a, i32:$b), (shl $a, (and $b, (i32 31)))>;

def Constant : Pat<(i32 imm:$value), (LI $value)>;
def Add : Pat<(add GPR:$a, GPR:$b), (ADD $a, $b)>;
def Not : Pat<(not GPR:$a), (NAND $a, $a)>;
def Or : Pat<(or GPR:$a, GPR:$b), (NAND (NAND $a, $a), (NAND $b, $b))>;
def Subtract : Pat<(sub GPR:$a, GPR:$b), (ADD (ADD $a, (NAND $b, $b)), (LI 1))>;

def PowerOfTwo : ImmLeaf<i32, [{ return isPowerOf2_32(Imm); }]>;
def Log2 : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(Log2_32(N->getZExtValue()), SDLoc(N), MVT::i32);
}]>;
def MultiplyByShift : Pat<(mul GPR:$a, PowerOfTwo:$factor), (SLL $a, (LI (Log2 $factor)))>;

def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
