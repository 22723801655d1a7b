// 24-bit multiplies, which only the vector ALU has.
include "AMDGPU.td"

multiclass Multiply24<string sign, Instruction low, Instruction high, Instruction mad> {
  defvar product = !cast<SDPatternOperator>("AMDGPUmul_" # sign # "24");
  defvar highProduct = !cast<SDPatternOperator>("AMDGPUmulhi_" # sign # "24");
  defvar fused = !cast<SDPatternOperator>("AMDGPUmad_" # sign # "24");

  def Mul24 : GCNPat<(i32 (product i32:$a, i32:$b)), (low $a, $b)>;
  def Mul24High : GCNPat<(i32 (highProduct i32:$a, i32:$b)), (high $a, $b)>;
  def Mul24Wide : GCNPat<(i64 (product i32:$a, i32:$b)), (REG_SEQUENCE VReg_64, (low $a, $b), sub0, (high $a, $b), sub1)>;
  // In the sum of a signed and an unsigned product, the unsigned one is folded.
  let AddedComplexity = !if(!eq(sign, "u"), 6, 5) in
  def Mad24 : GCNPat<(i32 (add (HasOneUseBinOp<product> i32:$a, i32:$b), i32:$c)), (mad $a, $b, $c)>;
  def Mad24Node : GCNPat<(i32 (fused i32:$a, i32:$b, i32:$c)), (mad $a, $b, $c)>;
}

defm S : Multiply24<"i", V_MUL_I32_I24_e64, V_MUL_HI_I32_I24_e64, V_MAD_I32_I24_e64>;
defm U : Multiply24<"u", V_MUL_U32_U24_e64, V_MUL_HI_U32_U24_e64, V_MAD_U32_U24_e64>;

// An ordinary product of narrow factors. The 24-bit multiply is four times as fast.
multiclass NarrowProduct<string fits, Instruction low, Instruction mad, int rank> {
  defvar guard = "return N->isDivergent() && " # !subst("X", "N->getOperand(0)", fits) # " && " #
                 !subst("X", "N->getOperand(1)", fits) # ";";
  defvar product = BinaryFragment<mul, guard>;
  let AddedComplexity = rank in {
    def Mul : GCNPat<(i32 (product i32:$a, i32:$b)), (low $a, $b)>;
    def Mad : GCNPat<(i32 (add (HasOneUseBinOp<product> i32:$a, i32:$b), i32:$c)), (mad $a, $b, $c)>;
  }
}

defm NarrowUnsigned : NarrowProduct<"CurDAG->computeKnownBits(X).countMaxActiveBits() <= 24",
                                    V_MUL_U32_U24_e64, V_MAD_U32_U24_e64, 10>;
defm NarrowSigned : NarrowProduct<"CurDAG->ComputeNumSignBits(X) > 8", V_MUL_I32_I24_e64, V_MAD_I32_I24_e64, 9>;
