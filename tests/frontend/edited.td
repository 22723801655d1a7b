// Rules that bear on one another, for the tests of a load that reuses an earlier one.
include "toy.inc"

def Slow : Predicate<"Subtarget->isSlow()">;
def Small : ImmLeaf<i32, [{ return Imm < 8; }]>;
def Twice : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(2 * N->getZExtValue(), SDLoc(N), MVT::i32); }]>;
class Single<SDPatternOperator op> : PatFrag<(ops node:$a, node:$b), (op $a, $b), [{ return N->hasOneUse(); }]>;
def Idle : PatFrag<(ops node:$a), (ctlz $a)> { let AddressSpaces = [1]; }
def Addr : ComplexPattern<i32, 1, "SelectAddr">;
def Source : RegisterOperand<GPR>;

def MOVI : Inst<(outs GPR:$d), (ins i32imm:$k)>;
def LOAD : Inst<(outs GPR:$d), (ins GPR:$p)>;
def PEEK : Inst<(outs GPR:$d), (ins GPR:$p)>;
def SPARE : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
def MUL : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (mul GPR:$a, GPR:$b))]>;

class Plain<SDPatternOperator op, Instruction inst> : Pat<(op i32:$a, i32:$b), (inst $a, $b)>;
multiclass Both<SDPatternOperator op> {
  def : Pat<(op (ctpop i32:$a), i32:$b), (ADD $a, $b)>;
  def : Pat<(op (cttz i32:$a), i32:$b), (ADD $b, $a)>;
}
defvar Bonus = 2;

def : Pat<(add (ctpop i32:$x), i32:$y), (ADD $x, $y)>;
def : Pat<(add i32:$y, (ctpop i32:$x)), (ADD $y, $x)>;
def : Plain<sub, ADD>;
def : Plain<sub, ADD>;
defm : Both<and>;
defm : Both<or>;
let Predicates = [Slow] in {
  def Named : Pat<(xor i32:$x, Small:$k), (ADD $x, (MOVI (Twice $k)))>;
  def : Pat<(Single<shl> Source:$x, i32:$y), (MUL $x, $y)>;
}
let AddedComplexity = Bonus in def : Pat<(i32 (load Addr:$p)), (LOAD $p)>;
def : Pat<(i32 (load (not i32:$p))), (NEG (LOAD $p))>;
def : Pat<(bswap i32:$p), (PEEK $p)>;
def : Pat<(Idle i32:$x), (NEG $x)>;
def : Pat<(i32 (trunc i64:$x)), (NARROW $x)>;
def : Pat<(null_frag i32:$x), (NEG $x)>;

def Late : ImmLeaf<i32, [{ return Imm > 8; }]>;
def : Pat<(srl i32:$x, Late:$k), (ADD $x, (MOVI $k))>;
class Tag;
def Tagged : Pat<(sra i32:$x, i32:$y), (ADD $x, $y)>, Tag;
let AddedComplexity = !exists<Tag>("Tagged") in def : Plain<rotl, ADD>;
