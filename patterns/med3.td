// The median, minimum and maximum of three. They have no scalar form. An inner node with a second
// use would be computed twice, so it blocks the fold.
include "AMDGPU.td"

multiclass Median<SDPatternOperator min, SDPatternOperator max, SDNode whole, Instruction med3> {
  defvar innerMin = HasOneUseBinOp<min>;
  defvar innerMax = HasOneUseBinOp<max>;
  def OfMin : GCNPat<(DivergentBinFrag<min> (innerMax i32:$a, i32:$b), (innerMax (innerMin i32:$a, i32:$b), i32:$c)),
                     (med3 $a, $b, $c)>;
  def OfMax : GCNPat<(DivergentBinFrag<max> (innerMin i32:$a, i32:$b), (innerMin (innerMax i32:$a, i32:$b), i32:$c)),
                     (med3 $a, $b, $c)>;
  def Node : GCNPat<(whole i32:$a, i32:$b, i32:$c), (med3 $a, $b, $c)>;
}

defm SMed3 : Median<smin, smax, AMDGPUsmed3, V_MED3_I32_e64>;
defm UMed3 : Median<umin, umax, AMDGPUumed3, V_MED3_U32_e64>;

multiclass OfThree<SDPatternOperator op, SDNode whole, Instruction three> {
  def "" : GCNPat<(DivergentBinFrag<op> (HasOneUseBinOp<op> i32:$a, i32:$b), i32:$c), (three $a, $b, $c)>;
  def Node : GCNPat<(whole i32:$a, i32:$b, i32:$c), (three $a, $b, $c)>;
}

defm SMin3 : OfThree<smin, AMDGPUsmin3, V_MIN3_I32_e64>;
defm SMax3 : OfThree<smax, AMDGPUsmax3, V_MAX3_I32_e64>;
defm UMin3 : OfThree<umin, AMDGPUumin3, V_MIN3_U32_e64>;
defm UMax3 : OfThree<umax, AMDGPUumax3, V_MAX3_U32_e64>;

// A clamp between two constants. `bounds` compares the inner one with the outer one.
multiclass Clamp<SDPatternOperator outer, SDPatternOperator inner, string get, string bounds, Instruction med3> {
  let PredicateCodeUsesOperands = true in
  def Fragment : PatFrag<(ops node:$a, node:$first, node:$second), (outer (HasOneUseBinOp<inner> $a, $first), $second),
    "return N->isDivergent() && cast<ConstantSDNode>(Operands[1])->" # get # "() " # bounds #
    " cast<ConstantSDNode>(Operands[2])->" # get # "();">;
  def "" : GCNPat<(!cast<PatFrag>(NAME # "Fragment") i32:$a, (i32 imm:$first), (i32 imm:$second)),
                  (med3 $a, (S_MOV_B32 imm:$first), (S_MOV_B32 imm:$second))>;
}

defm SClampUp : Clamp<smin, smax, "getSExtValue", "<=", V_MED3_I32_e64>;
defm SClampDown : Clamp<smax, smin, "getSExtValue", ">=", V_MED3_I32_e64>;
defm UClampUp : Clamp<umin, umax, "getZExtValue", "<=", V_MED3_U32_e64>;
defm UClampDown : Clamp<umax, umin, "getZExtValue", ">=", V_MED3_U32_e64>;
