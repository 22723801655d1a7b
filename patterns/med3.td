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

foreach form = HalfForms in
let SubtargetPredicate = form.Where in
foreach row = [["s", "I16"], ["u", "U16"]] in {
  defvar min = !cast<SDNode>(row[0] # "min");
  defvar max = !cast<SDNode>(row[0] # "max");
  foreach op = [min, max] in
    def "" # form # _ # op # "3" : GCNPat<(DivergentBinFrag<op> (HasOneUseBinOp<op> i16:$a, i16:$b), i16:$c),
      (InForm<form, !if(!eq(op, min), "MIN3_", "MAX3_") # row[1]>.Op 0, $a, 0, $b, 0, $c)>;
  def "" # form # _ # row[0] # med3 : GCNPat<
    (DivergentBinFrag<max> (HasOneUseBinOp<min> i16:$a, i16:$b), (HasOneUseBinOp<min> (HasOneUseBinOp<max> i16:$a, i16:$b), i16:$c)),
    (InForm<form, "MED3_" # row[1]>.Op 0, $a, 0, $b, 0, $c)>;
}

// A minimum under a maximum, or the reverse. A minimum or a maximum of three wins where both match.
class Crossed<SDNode outer, SDNode inner, Instruction inst>
    : GCNPat<(DivergentBinFrag<outer> (HasOneUseBinOp<inner> i32:$a, i32:$b), i32:$c), (inst $a, $b, $c)>;
let SubtargetPredicate = isGFX11Plus, AddedComplexity = -1 in {
  def SMinMax : Crossed<smax, smin, V_MINMAX_I32_e64>;
  def SMaxMin : Crossed<smin, smax, V_MAXMIN_I32_e64>;
  def UMinMax : Crossed<umax, umin, V_MINMAX_U32_e64>;
  def UMaxMin : Crossed<umin, umax, V_MAXMIN_U32_e64>;
}

// A clamp between two constants. `bounds` compares the inner one with the outer one.
multiclass Clamp<SDPatternOperator outer, SDPatternOperator inner, string get, string bounds, string sign> {
  let PredicateCodeUsesOperands = true in
  def Fragment : PatFrag<(ops node:$a, node:$first, node:$second), (outer (HasOneUseBinOp<inner> $a, $first), $second),
    "return N->isDivergent() && cast<ConstantSDNode>(Operands[1])->" # get # "() " # bounds #
    " cast<ConstantSDNode>(Operands[2])->" # get # "();">;
  def "" : GCNPat<(!cast<PatFrag>(NAME # "Fragment") i32:$a, (i32 imm:$first), (i32 imm:$second)),
                  (!cast<Instruction>("V_MED3_" # sign # "32_e64") $a, (S_MOV_B32 imm:$first), (S_MOV_B32 imm:$second))>;
  foreach form = HalfForms in
    let SubtargetPredicate = form.Where in
    def "" # form : GCNPat<(!cast<PatFrag>(NAME # "Fragment") i16:$a, (i16 imm:$first), (i16 imm:$second)),
                           (InForm<form, "MED3_" # sign # "16">.Op 0, $a, 0, (S_MOV_B32 imm:$first), 0, (S_MOV_B32 imm:$second))>;
}

defm SClampUp : Clamp<smin, smax, "getSExtValue", "<=", "I">;
defm SClampDown : Clamp<smax, smin, "getSExtValue", ">=", "I">;
defm UClampUp : Clamp<umin, umax, "getZExtValue", "<=", "U">;
defm UClampDown : Clamp<umax, umin, "getZExtValue", ">=", "U">;
