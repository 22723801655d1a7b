// Registers, operands, instructions and subtargets.

// Operators of the dags that list operands and registers. `add`, `sub` and `and` are nodes too.
def ops;
def outs;
def ins;
def variable_ops;
def zero_reg;
def sequence;
def decimate;
def interleave;

// An operand of any type.
class unknown_class;
def unknown : unknown_class;

class SubRegIndex<int size, int offset = 0> {
  string Namespace = "";
  int Size = size;
  int Offset = offset;
  list<SubRegIndex> CoveringSubRegIndices = [];
}

class Register<string name, list<string> otherNames = []> {
  string Namespace = "";
  string AsmName = name;
  list<string> AltNames = otherNames;
  list<Register> Aliases = [];
  list<Register> SubRegs = [];
  list<SubRegIndex> SubRegIndices = [];
  bit CoveredBySubRegs = false;
  bit isConstant = false;
  bits<16> HWEncoding = 0;
}

class RegisterWithSubRegs<string name, list<Register> parts> : Register<name> {
  let SubRegs = parts;
}

class DwarfRegNum<list<int> numbers> {
  list<int> DwarfNumbers = numbers;
}

class RegisterTuples<list<SubRegIndex> indices, list<dag> parts, list<string> names = []> {
  list<SubRegIndex> SubRegIndices = indices;
  list<dag> SubRegs = parts;
  list<string> RegAsmNames = names;
}

class DAGOperand {
  string OperandNamespace = "MCOI";
  string OperandType = "OPERAND_UNKNOWN";
  string PrintMethod = "printOperand";
  string EncoderMethod = "";
  string DecoderMethod = "";
}

class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members> : DAGOperand {
  string Namespace = namespace;
  list<ValueType> RegTypes = types;
  int Alignment = alignment;
  dag MemberList = members;
  int Size = 0; // 0 means that of the first type.
  RegInfoByHwMode RegInfos = ?;
  int CopyCost = 1;
  bit isAllocatable = true;
}

class RegisterOperand<RegisterClass registers, string printer = "printOperand"> : DAGOperand {
  RegisterClass RegClass = registers;
  let PrintMethod = printer;
}

class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  dag MIOperandInfo = (ops);
}

class OperandWithDefaultOps<ValueType type, dag defaults> : Operand<type> {
  dag DefaultOps = defaults;
}

foreach type = [i1, i8, i16, i32, i64, f32, f64] in
  def type # imm : Operand<type>;

class Requires<list<Predicate> predicates> {
  list<Predicate> Predicates = predicates;
}

class Instruction {
  string Namespace = "";
  dag OutOperandList;
  dag InOperandList;
  list<dag> Pattern;
  list<Predicate> Predicates = [];
  list<Register> Uses = [];
  list<Register> Defs = [];
  string Constraints = "";
  string AsmString = "";
  int AddedComplexity = 0;
  int CodeSize = 0;
  int Size = 0;
  bit mayLoad = ?;
  bit mayStore = ?;
  bit hasSideEffects = ?;
  bit usesCustomInserter = false;

  // Selection reads none of these. They are here so that ordinary target files load.
  bit isAsCheapAsAMove = false;
  bit isBarrier = false;
  bit isBranch = false;
  bit isCall = false;
  bit isCodeGenOnly = false;
  bit isCommutable = false;
  bit isCompare = false;
  bit isConvergent = false;
  bit isIndirectBranch = false;
  bit isMoveImm = false;
  bit isMoveReg = false;
  bit isPseudo = false;
  bit isReMaterializable = false;
  bit isReturn = false;
  bit isSelect = false;
  bit isTerminator = false;
  bits<64> TSFlags = 0;
}

class StandardPseudoInstruction<dag inputs> : Instruction {
  let Namespace = "TargetOpcode";
  let OutOperandList = (outs unknown:$dst);
  let InOperandList = inputs;
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
  let isPseudo = true;
}

def COPY : StandardPseudoInstruction<(ins unknown:$src)>;
def COPY_TO_REGCLASS : StandardPseudoInstruction<(ins unknown:$src, i32imm:$regclass)>;
def IMPLICIT_DEF : StandardPseudoInstruction<(ins)>;
def EXTRACT_SUBREG : StandardPseudoInstruction<(ins unknown:$supersrc, i32imm:$subidx)>;
def INSERT_SUBREG : StandardPseudoInstruction<(ins unknown:$supersrc, unknown:$subsrc, i32imm:$subidx)>;
def SUBREG_TO_REG : StandardPseudoInstruction<(ins unknown:$implsrc, unknown:$subsrc, i32imm:$subidx)>;
def REG_SEQUENCE : StandardPseudoInstruction<(ins unknown:$supersrc, variable_ops)>;

class SubtargetFeature<string name, string member, string value, string description,
                       list<SubtargetFeature> implies = []> {
  string Name = name;
  string FieldName = member;
  string Value = value;
  string Desc = description;
  list<SubtargetFeature> Implies = implies;
}

class ProcessorItineraries;
def NoItineraries : ProcessorItineraries;
class SchedMachineModel;
def NoSchedModel : SchedMachineModel;

class Processor<string name, ProcessorItineraries itineraries, list<SubtargetFeature> features> {
  string Name = name;
  ProcessorItineraries ProcItin = itineraries;
  list<SubtargetFeature> Features = features;
}

class ProcessorModel<string name, SchedMachineModel model, list<SubtargetFeature> features>
    : Processor<name, NoItineraries, features> {
  SchedMachineModel SchedModel = model;
}

class InstrInfo {
  bit guessInstructionProperties = true;
}

class Target {
  InstrInfo InstructionSet;
}
