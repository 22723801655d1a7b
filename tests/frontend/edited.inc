def SDNPMayLoad : SDNodeProperty;
def SDTUnary : SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>, SDTCisInt<0>]>;
foreach name = ["ctpop", "cttz", "ctlz", "bswap", "bitreverse", "null_frag"] in def name : SDNode<name, SDTUnary>;
foreach name = ["and", "or", "xor", "mul"] in def name : SDNode<name, SDTIntBinOp, [SDNPCommutative]>;
foreach name = ["srl", "sra", "rotl"] in def name : SDNode<name, SDTIntBinOp>;
def load : SDNode<"load", SDTUnary, [SDNPMayLoad]>;
class Predicate<string code_> { string CondString = code_; }
class ImmLeaf<ValueType type, code test> : PatFrag<(ops), (type imm)> { code ImmediateCode = test; }
class RegisterOperand<RegisterClass rc> { RegisterClass RegClass = rc; }
class Operand<ValueType type> { ValueType Type = type; }
class SDNodeXForm<SDNode op, code body> { SDNode Opcode = op; code XFormFunction = body; }
class Conditions { list<Predicate> Predicates = []; int AddedComplexity = 0; }
class Rule<dag source, dag result> : Pat<source, result>, Conditions;

def Slow : Predicate<"Subtarget->isSlow()">;
def Small : ImmLeaf<i32, [{ return Imm < 8; }]>;
def Twice : SDNodeXForm<imm, [{ return twice(N); }]>;
class Single<SDPatternOperator op> : PatFrag<(ops node:$a, node:$b), (op $a, $b)> { bit HasOneUse = 1; }
def Idle : PatFrag<(ops node:$a), (ctlz $a)> { list<int> AddressSpaces = [1]; }
def Addr : ComplexPattern<i32, 1, "SelectAddr">;
class ComplexAlternative<dag source, dag outputs> { dag AlternativeSource = source; dag AlternativeOutputs = outputs; }
def : ComplexAlternative<(ctpop i32:$base), (Addr $base)>;
def Source : RegisterOperand<GPR>;
def i32imm : Operand<i32>;

def MOVI : Inst<(outs GPR:$d), (ins i32imm:$k)>;
def LOAD : Inst<(outs GPR:$d), (ins GPR:$p)>;
def PEEK : Inst<(outs GPR:$d), (ins GPR:$p)>;
def SPARE : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
def MUL : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (mul GPR:$a, GPR:$b))]>;

class Plain<SDPatternOperator op, Instruction inst> : Rule<(op i32:$a, i32:$b), (inst $a, $b)>;
multiclass Both<SDPatternOperator op> {
  def : Rule<(op (ctpop i32:$a), i32:$b), (ADD $a, $b)>;
  def : Rule<(op (cttz i32:$a), i32:$b), (ADD $b, $a)>;
}
defvar Bonus = 2;

def : Rule<(add (ctpop i32:$x), i32:$y), (ADD $x, $y)>;
def : Rule<(add i32:$y, (ctpop i32:$x)), (ADD $y, $x)>;
def : Plain<sub, ADD>;
def : Plain<sub, ADD>;
defm : Both<and>;
defm : Both<or>;
let Predicates = [Slow] in {
  def Named : Rule<(xor i32:$x, Small:$k), (ADD $x, (MOVI (Twice $k)))>;
  def : Rule<(Single<shl> Source:$x, i32:$y), (MUL $x, $y)>;
}
let AddedComplexity = Bonus in def : Rule<(i32 (load Addr:$p)), (LOAD $p)>;
def : Rule<(i32 (load (ctpop i32:$p))), (NEG (LOAD $p))>;
def : Rule<(bswap i32:$p), (PEEK $p)>;
def : Rule<(Idle i32:$x), (NEG $x)>;
def : Rule<(null_frag i32:$x), (NEG $x)>;

def Late : ImmLeaf<i32, [{ return Imm > 8; }]>;
def : Rule<(srl i32:$x, Late:$k), (ADD $x, (MOVI $k))>;
class Tag;
def Tagged : Rule<(sra i32:$x, i32:$y), (ADD $x, $y)>, Tag;
let AddedComplexity = !exists<Tag>("Tagged") in def : Plain<rotl, ADD>;
