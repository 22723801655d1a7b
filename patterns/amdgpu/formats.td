// What the instruction families share.

class GCNInstruction<dag outputs, dag inputs> : Instruction, PredicateControl {
  let Namespace = "AMDGPU";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let Pattern = [];
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}

// (ins A:$src0, B:$src1, ...)
class Sources<list<DAGOperand> operands> {
  dag List = !dag(ins, operands, !foreach(i, !range(operands), "src" # i));
}

def Clamp0 : OperandWithDefaultOps<i1, (ops (i1 0))>;

// Bit 0 negates the source, and bit 1 takes its absolute value first.
def FP32InputMods : Operand<i32>;

// The library's own: the halves of a register pair as two results. It stands for two copies.
def SPLIT_B64_PSEUDO : GCNInstruction<(outs VSrc_b32:$low, VSrc_b32:$high), (ins VSrc_b64:$src0)>;
// The same for a pair and a third register.
def SPLIT_B96_PSEUDO : GCNInstruction<(outs VSrc_b64:$low, VSrc_b32:$high), (ins VReg_96:$src0)>;
