// The classes that nodes, fragments and rules are made of.

class SDNodeProperty;
foreach name = ["Commutative", "Associative", "HasChain", "InGlue", "OptInGlue", "OutGlue",
                "MayLoad", "MayStore", "MemOperand", "SideEffect", "Variadic"] in
  def SDNP # name : SDNodeProperty;

// Constraints number a node's results first, then its operands.
class SDTypeConstraint<int value> { int OperandNum = value; }
class SDTCisInt<int value> : SDTypeConstraint<value>;
class SDTCisFP<int value> : SDTypeConstraint<value>;
class SDTCisVec<int value> : SDTypeConstraint<value>;
class SDTCisPtrTy<int value> : SDTypeConstraint<value>;
class SDTCisVT<int value, ValueType type> : SDTypeConstraint<value> { ValueType VT = type; }
class SDTCVecEltisVT<int value, ValueType type> : SDTypeConstraint<value> { ValueType VT = type; }
class SDTCisSameAs<int value, int other> : SDTypeConstraint<value> { int OtherOperandNum = other; }
class SDTCisSameSizeAs<int value, int other> : SDTypeConstraint<value> { int OtherOperandNum = other; }
class SDTCisSameNumEltsAs<int value, int other> : SDTypeConstraint<value> { int OtherOperandNum = other; }
class SDTCisVTSmallerThanOp<int value, int other> : SDTypeConstraint<value> { int OtherOperandNum = other; }
class SDTCisOpSmallerThanOp<int value, int other> : SDTypeConstraint<value> { int BigOperandNum = other; }
class SDTCisEltOfVec<int value, int other> : SDTypeConstraint<value> { int OtherOpNum = other; }
class SDTCisSubVecOfVec<int value, int other> : SDTypeConstraint<value> { int OtherOpNum = other; }

class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = constraints;
}

// A profile whose first `count` values have one type.
class SDTAlike<int results, int operands, int count, list<SDTypeConstraint> more = []>
    : SDTypeProfile<results, operands, !foreach(i, !range(1, count), SDTCisSameAs<0, i>) # more>;

def SDTNone : SDTypeProfile<0, 0, []>;
def SDTUNDEF : SDTypeProfile<1, 0, []>;
def SDTUnaryOp : SDTypeProfile<1, 1, []>;
def SDTOther : SDTypeProfile<1, 0, [SDTCisVT<0, OtherVT>]>;
def SDTIntLeaf : SDTypeProfile<1, 0, [SDTCisInt<0>]>;
def SDTFPLeaf : SDTypeProfile<1, 0, [SDTCisFP<0>]>;

class SDPatternOperator {
  list<SDNodeProperty> Properties = [];
}

class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = [],
             string cxxClass = "SDNode"> : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  string SDClass = cxxClass;
  let Properties = properties;
}

def set;
def implicit;
def node;
def srcvalue;
def null_frag : SDPatternOperator;

def imm : SDNode<"ISD::Constant", SDTIntLeaf, [], "ConstantSDNode">;
def timm : SDNode<"ISD::TargetConstant", SDTIntLeaf, [], "ConstantSDNode">;
def fpimm : SDNode<"ISD::ConstantFP", SDTFPLeaf, [], "ConstantFPSDNode">;
def vt : SDNode<"ISD::VALUETYPE", SDTOther, [], "VTSDNode">;
def cond : SDNode<"ISD::CONDCODE", SDTOther, [], "CondCodeSDNode">;
def undef : SDNode<"ISD::UNDEF", SDTUNDEF>;

class SDNodeXForm<SDNode input, code body> {
  SDNode Opcode = input;
  code XFormFunction = body;
}
def NOOP_SDNodeXForm : SDNodeXForm<imm, [{}]>;

class PatFrags<dag operands, list<dag> alternatives, code guard = [{}],
               SDNodeXForm transform = NOOP_SDNodeXForm> : SDPatternOperator {
  dag Operands = operands;
  list<dag> Fragments = alternatives;
  SDNodeXForm OperandTransform = transform;
  code PredicateCode = guard;
  code ImmediateCode = [{}];
  code GISelPredicateCode = [{}];
  bit PredicateCodeUsesOperands = false;

  // Each of these is a test, if it is set.
  bit HasOneUse = ?;
  bit HasNoUse = ?;
  bit IsLoad = ?;
  bit IsStore = ?;
  bit IsAtomic = ?;
  bit IsUnindexed = ?;
  bit IsNonExtLoad = ?;
  bit IsAnyExtLoad = ?;
  bit IsSignExtLoad = ?;
  bit IsZeroExtLoad = ?;
  bit IsTruncStore = ?;
  ValueType MemoryVT = ?;
  ValueType ScalarMemoryVT = ?;
  list<int> AddressSpaces = ?;
  int MinAlignment = ?;
  bit IsAtomicOrderingMonotonic = ?;
  bit IsAtomicOrderingAcquire = ?;
  bit IsAtomicOrderingRelease = ?;
  bit IsAtomicOrderingAcquireRelease = ?;
  bit IsAtomicOrderingSequentiallyConsistent = ?;
  bit IsAtomicOrderingAcquireOrStronger = ?;
  bit IsAtomicOrderingReleaseOrStronger = ?;
}

class PatFrag<dag operands, dag body, code guard = [{}], SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrags<operands, [body], guard, transform>;

class OutPatFrag<dag operands, dag body> : PatFrag<operands, body>;

class PatLeaf<dag body, code guard = [{}], SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrag<(ops), body, guard, transform>;

// In the guard, `Imm` is an int64_t, an APInt (IntImmLeaf) or an APFloat (FPImmLeaf).
class ImmLeaf<ValueType type, code guard, SDNodeXForm transform = NOOP_SDNodeXForm, SDNode constant = imm>
    : PatFrag<(ops), (type constant), [{}], transform> {
  let ImmediateCode = guard;
  bit IsAPInt = false;
  bit IsAPFloat = false;
}

class TImmLeaf<ValueType type, code guard, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<type, guard, transform, timm>;

let IsAPInt = true in
class IntImmLeaf<ValueType type, code guard, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<type, guard, transform>;

let IsAPFloat = true in
class FPImmLeaf<ValueType type, code guard, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<type, guard, transform, fpimm>;

class ComplexPattern<ValueType type, int outputs, string function, list<SDNode> roots = [],
                     list<SDNodeProperty> properties = [], int complexity = -1> {
  ValueType Ty = type;
  int NumOperands = outputs;
  string SelectFunc = function;
  list<SDNode> RootNodes = roots;
  list<SDNodeProperty> Properties = properties;
  int Complexity = complexity;
  bit WantsRoot = false;
  bit WantsParent = false;
}

class Pattern<dag source, list<dag> results> {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = results;
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
  bit GISelShouldIgnore = false;
}

class Pat<dag source, dag result> : Pattern<source, [result]>;
