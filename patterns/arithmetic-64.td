// 64-bit products, and values that are built from two words.
include "shared/units.td"

def PairUniform : GCNPat<(i64 (UniformBinFrag<build_pair> i32:$low, i32:$high)), (ScalarWords $low, $high)>;
def PairDivergent : GCNPat<(i64 (DivergentBinFrag<build_pair> i32:$low, i32:$high)), (VectorWords $low, $high)>;
def UpperWord : GCNPat<(i32 (trunc (srl i64:$a, (i32 32)))), (EXTRACT_SUBREG $a, sub1)>;

def Mul64Uniform : GCNPat<(UniformBinFrag<mul> i64:$a, i64:$b),
  (ScalarWords (S_MUL_I32 (LowHalf $a), (LowHalf $b)),
               (S_ADD_I32 (S_ADD_I32 (S_MUL_HI_U32 (LowHalf $a), (LowHalf $b)), (S_MUL_I32 (LowHalf $a), (HighHalf $b))),
                          (S_MUL_I32 (HighHalf $a), (LowHalf $b))))>;

defvar LowProduct = (V_MAD_U64_U32_e64 (LowHalf $a), (LowHalf $b), (i64 0));
def Mul64Divergent : GCNPat<(DivergentBinFrag<mul> i64:$a, i64:$b),
  (VectorWords (LowHalf LowProduct), (V_ADD3_U32_e64 (HighHalf LowProduct), (V_MUL_LO_U32_e64 (LowHalf $a), (HighHalf $b)),
                                                     (V_MUL_LO_U32_e64 (HighHalf $a), (LowHalf $b))))>;

// A factor whose upper word is zero saves one of the products.
multiclass ByWord<dag factor, dag word> {
  def Uniform : GCNPat<(i64 (UniformBinFrag<mul> i64:$a, factor)),
    (ScalarWords (S_MUL_I32 (LowHalf $a), word), (S_ADD_I32 (S_MUL_HI_U32 (LowHalf $a), word), (S_MUL_I32 (HighHalf $a), word)))>;
  defvar product = (V_MAD_U64_U32_e64 (LowHalf $a), word, (i64 0));
  def Divergent : GCNPat<(i64 (DivergentBinFrag<mul> i64:$a, factor)),
    (VectorWords (LowHalf product), (V_ADD_U32_e64 (HighHalf product), (V_MUL_LO_U32_e64 (HighHalf $a), word)))>;
}
def OneWord : ImmLeaf<i64, [{ return (uint64_t(Imm) >> 32) == 0; }]>;
def AsWord : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(uint32_t(N->getZExtValue()), SDLoc(N), MVT::i32); }]>;
defvar WordOfConstant = (i32 (S_MOV_B32 (i32 (AsWord $b))));
defm Mul64ByWord : ByWord<(i64 (zext i32:$b)), (i32 $b)>;
defm Mul64ByConstant : ByWord<(i64 OneWord:$b), WordOfConstant>;

// Both factors are words. `factor` is the second, and `word` its low word.
multiclass WideProduct<SDNode extend, dag factor, dag word, Instruction high, Instruction mad> {
  def Uniform : GCNPat<(i64 (UniformBinFrag<mul> (extend i32:$a), factor)), (ScalarWords (S_MUL_I32 $a, word), (high $a, word))>;
  def Divergent : GCNPat<(i64 (DivergentBinFrag<mul> (extend i32:$a), factor)), (mad $a, word, (i64 0))>;
  def Added : GCNPat<(DivergentBinFrag<add> (HasOneUseBinOp<mul> (extend i32:$a), factor), i64:$c), (mad $a, word, $c)>;
  def Indexed : GCNPat<(DivergentBinFrag<ptradd> i64:$c, (HasOneUseBinOp<mul> (extend i32:$a), factor)), (mad $a, word, $c)>;
}

def SignedWord : ImmLeaf<i64, [{ return isInt<32>(Imm); }]>;
let AddedComplexity = 1 in {
  defm UnsignedProduct : WideProduct<zext, (i64 (zext i32:$b)), (i32 $b), S_MUL_HI_U32, V_MAD_U64_U32_e64>;
  defm UnsignedMultiple : WideProduct<zext, (i64 OneWord:$b), WordOfConstant, S_MUL_HI_U32, V_MAD_U64_U32_e64>;
}
defm SignedProduct : WideProduct<sext, (i64 (sext i32:$b)), (i32 $b), S_MUL_HI_I32, V_MAD_I64_I32_e64>;
let AddedComplexity = 4 in
defm SignedMultiple : WideProduct<sext, (i64 SignedWord:$b), WordOfConstant, S_MUL_HI_I32, V_MAD_I64_I32_e64>;

multiclass Pick64<SDPatternOperator op, Instruction keepsFirst> {
  defvar mask = (i1 (keepsFirst $a, $b));
  def "" : GCNPat<(op i64:$a, i64:$b), (VectorWords (V_CNDMASK_B32_e64 0, (LowHalf $b), 0, (LowHalf $a), mask),
                                                    (V_CNDMASK_B32_e64 0, (HighHalf $b), 0, (HighHalf $a), mask))>;
}

defm SMin64 : Pick64<smin, V_CMP_LT_I64_e64>;
defm SMax64 : Pick64<smax, V_CMP_GT_I64_e64>;
defm UMin64 : Pick64<umin, V_CMP_LT_U64_e64>;
defm UMax64 : Pick64<umax, V_CMP_GT_U64_e64>;

def Reverse64Uniform : GCNPat<(i64 (UniformUnaryFrag<bitreverse> i64:$a)), (S_BREV_B64 $a)>;
class Count64<SDPatternOperator op, Instruction count>
    : GCNPat<(i64 (UniformUnaryFrag<op> i64:$a)), (ScalarWords (count $a), (S_MOV_B32 (i32 0)))>;
def Population64Uniform : Count64<ctpop, S_BCNT1_I32_B64>;
def LeadingZeros64Uniform : Count64<ctlz_zero_undef, S_FLBIT_I32_B64>;
def TrailingZeros64Uniform : Count64<cttz_zero_undef, S_FF1_I32_B64>;

// The low word of a 64-bit multiply-add doesn't depend on the addend's upper word.
let AddedComplexity = 3 in
def MultiplyAdd : GCNPat<(i32 (DivergentBinFrag<add> (HasOneUseBinOp<mul> i32:$a, i32:$b), i32:$c)),
                         (LowHalf (V_MAD_U64_U32_e64 $a, $b, (i64 (VectorWords $c, (i32 (IMPLICIT_DEF))))))>;
