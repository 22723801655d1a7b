// Fragments that test a node's uses or its divergence.

class UnaryFragment<SDPatternOperator op, code guard = [{}]> : PatFrag<(ops node:$a), (op $a), guard>;
class BinaryFragment<SDPatternOperator op, code guard = [{}]> : PatFrag<(ops node:$a, node:$b), (op $a, $b), guard>;
class TernaryFragment<SDPatternOperator op, code guard = [{}]>
    : PatFrag<(ops node:$a, node:$b, node:$c), (op $a, $b, $c), guard>;

let HasOneUse = true in {
  class HasOneUseUnaryOp<SDPatternOperator op> : UnaryFragment<op>;
  class HasOneUseBinOp<SDPatternOperator op> : BinaryFragment<op>;
  class HasOneUseTernaryOp<SDPatternOperator op> : TernaryFragment<op>;
}

foreach op = [add, sub, and, or, xor, shl, srl, smin, smax, umin, umax] in
  def op # _oneuse : HasOneUseBinOp<op>;
def AMDGPUmul_i24_oneuse : HasOneUseBinOp<AMDGPUmul_i24>;
def AMDGPUmul_u24_oneuse : HasOneUseBinOp<AMDGPUmul_u24>;
def not_oneuse : HasOneUseUnaryOp<not>;
def select_oneuse : HasOneUseTernaryOp<select>;

// A divergent value may differ from lane to lane, so no scalar register can hold it.
defvar WhenDivergent = [{ return N->isDivergent(); }];
defvar WhenUniform = [{ return !N->isDivergent(); }];

class DivergentUnaryFrag<SDPatternOperator op> : UnaryFragment<op, WhenDivergent>;
class DivergentBinFrag<SDPatternOperator op> : BinaryFragment<op, WhenDivergent>;
class DivergentTernaryFrag<SDPatternOperator op> : TernaryFragment<op, WhenDivergent>;
class UniformUnaryFrag<SDPatternOperator op> : UnaryFragment<op, WhenUniform>;
class UniformBinFrag<SDPatternOperator op> : BinaryFragment<op, WhenUniform>;
class UniformTernaryFrag<SDPatternOperator op> : TernaryFragment<op, WhenUniform>;

def undef_or_poison : PatFrags<(ops), [(undef), (poison)]>;

def srl_16 : PatFrag<(ops node:$a), (srl_oneuse $a, (i32 16))>;

// The halves of a 64-bit value, in a result.
def LowHalf : OutPatFrag<(ops node:$a), (i32 (EXTRACT_SUBREG $a, sub0))>;
def HighHalf : OutPatFrag<(ops node:$a), (i32 (EXTRACT_SUBREG $a, sub1))>;

def FloatBits32 : SDNodeXForm<fpimm, [{
  return CurDAG->getTargetConstant(N->getValueAPF().bitcastToAPInt().getZExtValue(), SDLoc(N), MVT::i32);
}]>;
