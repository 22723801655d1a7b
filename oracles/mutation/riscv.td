// A part of RV32IA, whose atomics carry their ordering and whose loads may be narrowed.
// riscv.py has each rule's source as IR, under its name up to the first `_`. Instructions are named as they are spelled.
include "llvm/Target/Target.td"
include "patsel/Meaning.td"

def X1 : Register<"x1">;
def GPR : RegisterClass<"RV", [i32], 32, (add X1)>;
def RVInstrInfo : InstrInfo;
def RV : Target { let InstructionSet = RVInstrInfo; }
def : LittleEndian;

def Offset : Operand<i32>, SignedField<12>;

class Access<dag inputs, bit writes> : Instruction {
  let Namespace = "RV";
  let OutOperandList = (outs GPR:$value);
  let InOperandList = inputs;
  let hasSideEffects = false;
  let mayLoad = true;
  let mayStore = writes;
}

multiclass Update<string name, string node> {
  foreach row = [["", "monotonic"], ["_AQ", "acquire"], ["_RL", "release"], ["_AQRL", "seq_cst"]] in {
    def NAME # row[0] : Access<(ins GPR:$p, GPR:$v), true>;
    def : Meaning<(!cast<Instruction>(NAME # row[0]) i32:$p, i32:$v), (!cast<PatFrag>(node # "_i32_" # row[1]) $p, $v)>;
  }
  foreach row = [["", "monotonic"], ["_AQ", "acquire"], ["_RL", "release"], ["_AQRL", "acq_rel"], ["_AQRL", "seq_cst"]] in
    def name # _ # NAME # _ # row[1]
        : Pat<(!cast<PatFrag>(node # "_i32_" # row[1]) GPR:$p, GPR:$v), (!cast<Instruction>(NAME # row[0]) $p, $v)>;
}

defm AMOSWAP_W : Update<"xchg", "atomic_swap">;
foreach op = ["add", "and", "or", "xor", "min", "max"] in
  defm AMO # !toupper(op) # _W : Update<op, "atomic_load_" # op>;

foreach row = [["LB", "sextloadi8"], ["LBU", "zextloadi8"], ["LH", "sextloadi16"], ["LHU", "zextloadi16"], ["LW", "load"]] in {
  def row[0] : Access<(ins GPR:$p, Offset:$k), false>;
  def : Meaning<(!cast<Instruction>(row[0]) i32:$p, i32:$k), (i32 (!cast<PatFrag>(row[1]) (add $p, $k)))>;
}

def plain_load : PatFrag<(ops node:$p), (load $p), [{ return !cast<LoadSDNode>(N)->isVolatile(); }]>;
foreach fragment = [plain_load, simple_load] in {
  defvar word = (i32 (fragment GPR:$p));
  def Word_ # fragment : Pat<word, (LW $p, 0)>;
  def LowByte_ # fragment : Pat<(and word, 255), (LBU $p, 0)>;
  def LowHalf_ # fragment : Pat<(and word, 65535), (LHU $p, 0)>;
  def HighByte_ # fragment : Pat<(srl word, (i32 24)), (LBU $p, 3)>;
  def HighHalf_ # fragment : Pat<(srl word, (i32 16)), (LHU $p, 2)>;
  def SignedByte_ # fragment : Pat<(sra word, (i32 24)), (LB $p, 3)>;
  def SignedHalf_ # fragment : Pat<(sra word, (i32 16)), (LH $p, 2)>;
}
