// Counting and reversing bits.
include "AMDGPU.td"

multiclass BitScan<SDPatternOperator op, Instruction scalar, Instruction vector> {
  def Uniform : GCNPat<(i32 (UniformUnaryFrag<op> i32:$a)), (scalar $a)>;
  def Divergent : GCNPat<(i32 (DivergentUnaryFrag<op> i32:$a)), (vector $a)>;
}

defm Reverse : BitScan<bitreverse, S_BREV_B32, V_BFREV_B32_e64>;
defm LeadingZerosOfNonzero : BitScan<ctlz_zero_undef, S_FLBIT_I32_B32, V_FFBH_U32_e64>;
defm TrailingZerosOfNonzero : BitScan<cttz_zero_undef, S_FF1_I32_B32, V_FFBL_B32_e64>;

// A scan of zero gives -1, which the minimum turns into 32.
multiclass ZeroCount<SDPatternOperator op, Instruction scalar, Instruction vector> {
  def Uniform : GCNPat<(i32 (UniformUnaryFrag<op> i32:$a)), (S_MIN_U32 (i32 (scalar $a)), (i32 32))>;
  def Divergent : GCNPat<(i32 (DivergentUnaryFrag<op> i32:$a)), (V_MIN_U32_e64 (i32 (vector $a)), (i32 32))>;
}

defm LeadingZeros : ZeroCount<ctlz, S_FLBIT_I32_B32, V_FFBH_U32_e64>;
defm TrailingZeros : ZeroCount<cttz, S_FF1_I32_B32, V_FFBL_B32_e64>;

def PopulationUniform : GCNPat<(i32 (UniformUnaryFrag<ctpop> i32:$a)), (S_BCNT1_I32_B32 $a)>;
def PopulationDivergent : GCNPat<(i32 (DivergentUnaryFrag<ctpop> i32:$a)), (V_BCNT_U32_B32_e64 $a, (i32 0))>;

def ByteSwap : GCNPat<(bswap i32:$a), (V_PERM_B32_e64 (i32 0), $a, (S_MOV_B32 (i32 0x00010203)))>;
