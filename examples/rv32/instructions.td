// The instructions. They have LLVM's names and operands, so patsel's packaged meanings of RISC-V apply.

class Inst<dag outputs, dag inputs> : Instruction {
  let Namespace = "RV32";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let Size = 4;
  let hasSideEffects = false;
  let mayLoad = false;
  let mayStore = false;
}

class Unary : Inst<(outs GPR:$d), (ins GPR:$a)>;
class Binary<DAGOperand second = GPR> : Inst<(outs GPR:$d), (ins GPR:$a, second:$b)>;

// ---- RV32I

def LUI : Inst<(outs GPR:$d), (ins uimm20:$upper)>;
foreach name = ["ADD", "SUB", "AND", "OR", "XOR", "SLT", "SLTU", "SLL", "SRL", "SRA"] in
  def "" # name : Binary;
foreach name = ["ADDI", "ANDI", "ORI", "XORI", "SLTI", "SLTIU"] in
  def "" # name : Binary<simm12>;
foreach name = ["SLLI", "SRLI", "SRAI"] in
  def "" # name : Binary<uimm5>;

let mayLoad = true in
foreach name = ["LB", "LBU", "LH", "LHU", "LW"] in
  def "" # name : Inst<(outs GPR:$d), (ins GPR:$base, simm12:$offset)>;
let mayStore = true in
foreach name = ["SB", "SH", "SW"] in
  def "" # name : Inst<(outs), (ins GPR:$value, GPR:$base, simm12:$offset)>;

// ---- M

foreach name = ["MUL", "MULH", "MULHU", "DIV", "DIVU", "REM", "REMU"] in
  def "" # name : Binary;

// ---- Zbb

let Predicates = [HasZbb] in {
  foreach name = ["ANDN", "ORN", "XNOR", "MIN", "MAX", "MINU", "MAXU", "ROL", "ROR"] in
    def "" # name : Binary;
  def RORI : Binary<uimm5>;
  foreach name = ["CLZ", "CTZ", "CPOP", "REV8_RV32", "SEXT_B", "SEXT_H", "ZEXT_H_RV32", "ORC_B"] in
    def "" # name : Unary;
}
