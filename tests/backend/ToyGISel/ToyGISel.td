// What GlobalISel adds to the invented back end. The classes have the fields of LLVM's.
include "Toy.td"

def type0;
class Generic<dag inputs> : Instruction {
  let OutOperandList = (outs type0:$d);
  let InOperandList = inputs;
}
foreach name = ["G_ADD", "G_SUB", "G_MUL", "G_AND", "G_XOR", "G_SHL"] in
  def name : Generic<(ins type0:$a, type0:$b)>;
foreach name = ["G_LOAD", "G_SEXTLOAD", "G_ZEXTLOAD", "G_CONSTANT"] in def name : Generic<(ins type0:$a)>;

class GINodeEquiv<Instruction i, SDNode node> { Instruction I = i; SDNode Node = node; }
def : GINodeEquiv<G_ADD, add>;
def : GINodeEquiv<G_SUB, sub>;
def : GINodeEquiv<G_MUL, mul>;
def : GINodeEquiv<G_AND, and>;
def : GINodeEquiv<G_XOR, xor>;
def : GINodeEquiv<G_SHL, shl>;
def : GINodeEquiv<G_CONSTANT, imm>;
def : GINodeEquiv<G_LOAD, ld> {
  bit CheckMMOIsNonAtomic = 1;
  Instruction IfSignExtend = G_SEXTLOAD;
  Instruction IfZeroExtend = G_ZEXTLOAD;
}

class GIComplexPatternEquiv<ComplexPattern pattern, string function> {
  ComplexPattern SelDAGEquivalent = pattern;
  string MatcherFn = function;
}
def : GIComplexPatternEquiv<Address, "matchAddress">;
def : GIComplexPatternEquiv<Inverted, "matchInverted">;

class GISDNodeXFormEquiv<SDNodeXForm transform, string function> {
  SDNodeXForm SelDAGEquivalent = transform;
  string RendererFn = function;
}
def : GISDNodeXFormEquiv<Negated, "renderNegated">;

def DoubleOnlyHere : Pat<(doubled GPR:$a), (ADD $a, $a)>;
