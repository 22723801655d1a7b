// What GlobalISel adds to the library's target. The classes have the fields of LLVM's.
include "AMDGPU.td"

def type0;
class GINodeEquiv<Instruction i, SDNode node> { Instruction I = i; SDNode Node = node; }
foreach node = [add, fadd, rotr] in {
  defvar name = "G_" # !toupper(!cast<string>(node));
  def name : Instruction {
    let OutOperandList = (outs type0:$d);
    let InOperandList = (ins type0:$a, type0:$b);
  }
  def : GINodeEquiv<!cast<Instruction>(name), node>;
}

class GIComplexPatternEquiv<ComplexPattern pattern, string function> {
  ComplexPattern SelDAGEquivalent = pattern;
  string MatcherFn = function;
}
def : GIComplexPatternEquiv<VOP3Mods, "selectVOP3Mods">;
