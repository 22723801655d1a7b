// The rules of baseline-1.json, with every kind of construct that goes into a rule id.
include "llvm/Target/Target.td"
include "patsel/Meaning.td"

def R0 : Register<"r0">;
def GPR : RegisterClass<"Toy", [i32], 32, (add R0)>;
class Op<dag inputs, list<dag> pattern = []> : Instruction {
  let OutOperandList = (outs GPR:$d);
  let InOperandList = inputs;
  let Pattern = pattern;
}
def ADD : Op<(ins GPR:$a, GPR:$b), [(set GPR:$d, (add GPR:$a, GPR:$b))]>;
def LI : Op<(ins i32imm:$value)>;
def : Meaning<(ADD i32:$a, i32:$b), (add $a, $b)>;
def : Meaning<(LI i32:$value), (i32 $value)>;

def Small : ImmLeaf<i32, [{ return isInt<8>(Imm); }]>;
def Negated : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(-N->getSExtValue(), SDLoc(N), MVT::i32); }]>;
def Either : PatFrags<(ops node:$a, node:$b), [(or $a, $b), (xor $a, $b)]>;
def Fast : Predicate<"Subtarget->isFast()">;

def : Pat<(sub GPR:$a, Small:$b), (ADD $a, (LI (Negated $b)))>;
let Predicates = [Fast], AddedComplexity = 2 in def : Pat<(Either GPR:$a, GPR:$b), (ADD $a, $b)>;
foreach twice = [0, 1] in def : Pat<(not GPR:$a), (ADD $a, $a)>;
def : Pat<(mul GPR:$a, GPR:$b), (ADD $a, $b)>, Trusted<"a reason">;
def : Pat<(null_frag GPR:$a), (ADD $a, $a)>;
