// Rules that come in pairs: a scalar instruction for a uniform value, and a vector one for a divergent value.
#ifndef PATSEL_UNITS_TD
#define PATSEL_UNITS_TD

include "AMDGPU.td"

multiclass Arithmetic<SDPatternOperator op, Instruction scalar, Instruction vector, ValueType type = i32> {
  def Uniform : GCNPat<(type (UniformBinFrag<op> type:$a, type:$b)), (scalar $a, $b)>;
  def Divergent : GCNPat<(type (DivergentBinFrag<op> type:$a, type:$b)), (vector $a, $b)>;
}

class Words<RegisterClass pair> : OutPatFrag<(ops node:$low, node:$high), (REG_SEQUENCE pair, $low, sub0, $high, sub1)>;
def ScalarWords : Words<SReg_64>;
def VectorWords : Words<VReg_64>;

#endif
