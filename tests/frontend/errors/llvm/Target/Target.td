// Just enough of LLVM's generic records for the cases here, so that the line numbers in their messages are stable.
class ValueType<int size, int value> { int Size = size; int Value = value; }
def OtherVT : ValueType<0, 1>;
def i8 : ValueType<8, 2>;
def i32 : ValueType<32, 3>;
def i64 : ValueType<64, 4>;
def f32 : ValueType<32, 5>;
def iPTR : ValueType<0, 6>;

def ops; def ins; def outs; def set; def node; def srcvalue; def variable_ops;

class SDTypeConstraint<int n> { int OperandNum = n; }
class SDTCisInt<int n> : SDTypeConstraint<n>;
class SDTCisFP<int n> : SDTypeConstraint<n>;
class SDTCisPtrTy<int n> : SDTypeConstraint<n>;
class SDTCisSameAs<int n, int other> : SDTypeConstraint<n> { int OtherOperandNum = other; }
class SDTCisOpSmallerThanOp<int n, int big> : SDTypeConstraint<n> { int BigOperandNum = big; }
class SDTCisVTSmallerThanOp<int n, int big> : SDTypeConstraint<n> { int OtherOperandNum = big; }
class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = constraints;
}
class SDNodeProperty;
def SDNPCommutative : SDNodeProperty;
def SDNPMayStore : SDNodeProperty;
class SDPatternOperator;
class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = []> : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;
}
def SDTIntBinOp : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisInt<0>]>;
def add : SDNode<"ISD::ADD", SDTIntBinOp, [SDNPCommutative]>;
def sub : SDNode<"ISD::SUB", SDTIntBinOp>;
def imm : SDNode<"ISD::Constant", SDTypeProfile<1, 0, [SDTCisInt<0>]>>;
def shl : SDNode<"ISD::SHL", SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisInt<0>, SDTCisInt<2>]>>;
def fneg : SDNode<"ISD::FNEG", SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>, SDTCisFP<0>]>>;
def zext : SDNode<"ISD::ZERO_EXTEND", SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisOpSmallerThanOp<1, 0>]>>;
def sext_inreg : SDNode<"ISD::SEXT", SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisVTSmallerThanOp<2, 1>]>>;
def st : SDNode<"ISD::STORE", SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>, [SDNPMayStore]>;

class PatFrags<dag operands, list<dag> fragments> : SDPatternOperator {
  dag Operands = operands;
  list<dag> Fragments = fragments;
}
class PatFrag<dag operands, dag fragment> : PatFrags<operands, [fragment]>;
class ComplexPattern<ValueType type, int outputs, string function> {
  ValueType Ty = type;
  int NumOperands = outputs;
  string SelectFunc = function;
}
class Pattern<dag source, list<dag> results> {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = results;
}
class Pat<dag source, dag result> : Pattern<source, [result]>;

class Register<string name>;
class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members> {
  list<ValueType> RegTypes = types;
  dag MemberList = members;
}
class Instruction {
  string Namespace;
  dag OutOperandList;
  dag InOperandList;
  list<dag> Pattern;
  bit mayStore = ?;
}
class InstrInfo;
class Target { InstrInfo InstructionSet; }
