// The minimums and maximums that are no single instruction, and those of three floats.
include "shared/steps.td"
include "shared/floats.td"

class NeverNaN<SDNode op> : BinaryFragment<op, [{ return N->getFlags().hasNoNaNs(); }]>;

// Before gfx12 the instruction drops a quiet NaN, and in IEEE mode keeps a signalling one. -1 is an inline NaN.
multiclass OtherKinds<string op, ValueType type, Instruction inst, Instruction quiets, Instruction unordered> {
  defvar propagates = !cast<SDNode>(op # "imum");
  defvar drops = !cast<SDNode>(op # "imumnum");
  defvar a = (type (VOP3Mods type:$a, i32:$am));
  defvar b = (type (VOP3Mods type:$b, i32:$bm));
  defvar picked = (type (inst $am, $a, $bm, $b));
  defvar hasNaN = (unordered $am, $a, $bm, $b);
  def Propagating : GCNPat<(type (propagates a, b)),
    !if(!eq(type, f64), (VectorWords (LowHalf picked), (PickBy hasNaN, (i32 -1), (HighHalf picked))),
                        (V_CNDMASK_B32_e64 0, picked, 0, (i32 -1), (i1 hasNaN)))>;
  def PropagatingNoNaN : FloatBinary<NeverNaN<propagates>, type, inst>;
  let OtherPredicates = [IEEEModeEnabled] in {
    def Number : GCNPat<(type (drops a, b)), (inst 0, (type (quiets $am, $a, $am, $a)), 0, (type (quiets $bm, $b, $bm, $b)))>;
    def NumberNoNaN : FloatBinary<NeverNaN<drops>, type, inst>;
  }
}

foreach row = [["fmin", "MIN"], ["fmax", "MAX"]] in {
  let SubtargetPredicate = isGFX8GFX9GFX10GFX11 in {
    foreach type = [f32, f64] in {
      defvar suffix = "_F" # type.Size # "_e64";
      defm "" # row[0] # _ # type : OtherKinds<row[0], type, !cast<Instruction>("V_" # row[1] # suffix),
                                               !cast<Instruction>("V_MAX" # suffix), !cast<Instruction>("V_CMP_U" # suffix)>;
    }

    // An element is a NaN if its magnitude is above infinity's, and then the difference's sign fills it.
    defvar inst = !cast<Instruction>("V_PK_" # row[1] # "_F16");
    defvar largest = (i32 (V_PK_MAX_U16 8, (i32 (V_AND_B32_e32 (i32 0x7fff7fff), $a)), 8, (i32 (V_AND_B32_e32 (i32 0x7fff7fff), $b))));
    def Pair_ # row[0] # Propagating : GCNPat<(v2f16 (!cast<SDNode>(row[0] # "imum") v2f16:$a, v2f16:$b)),
      (V_OR_B32_e64 (v2f16 (inst 8, $a, 8, $b)),
                    (i32 (V_PK_ASHRREV_I16 0, (i32 15), 8, (i32 (V_PK_SUB_I16 0, (Literal<0x7c00>), 8, largest)))))>;
    let OtherPredicates = [IEEEModeEnabled] in
    def Pair_ # row[0] # Number : GCNPat<(v2f16 (!cast<SDNode>(row[0] # "imumnum") v2f16:$a, v2f16:$b)),
      (inst 8, (v2f16 (V_PK_MAX_F16 8, $a, 8, $a)), 8, (v2f16 (V_PK_MAX_F16 8, $b, 8, $b)))>;
  }
  foreach form = HalfForms in
    let SubtargetPredicate = !if(!eq(form, Gfx9Half), form.Where, isGFX11Only) in
    defm "" # row[0] # _ # form : OtherKinds<row[0], f16, InForm<form, row[1] # "_F16">.Op, InForm<form, "MAX_F16">.Op,
                                             InForm<form, "CMP_U_F16">.Op>;
}

class OfThreeFloats<SDNode op, ValueType type, Instruction inst>
    : GCNPat<(type (DivergentBinFrag<op> (HasOneUseBinOp<op> (type (VOP3Mods type:$a, i32:$am)), (type (VOP3Mods type:$b, i32:$bm))),
                                         (type (VOP3Mods type:$c, i32:$cm)))), (inst $am, $a, $bm, $b, $cm, $c)>;

// The matcher puts a constant last, so this spares the proofs of the commuted forms.
defvar WhenConstantIsLast = [{ return !isa<ConstantFPSDNode>(N->getOperand(0)); }];
def fminnum_bound : BinaryFragment<fminnum, WhenConstantIsLast>;
let HasOneUse = true in
def fmaxnum_bound : BinaryFragment<fmaxnum, WhenConstantIsLast>;

// A clamp between two numbers. Like the median, it gives the lower for a NaN. The median can't tell -0 from an
// upper bound of +0, which a denormal may become too.
class FloatClamp<ValueType type> : PatFrag<(ops node:$a, node:$low, node:$high),
                                           (fminnum_bound (fmaxnum_bound $a, $low), $high),
  "const int64_t Sign = 1ll << " # !sub(type.Size, 1) # ", Normal = 1 << " # !if(!eq(type, f32), 23, 10) # ";" # [{
  const int64_t Infinity = Sign - Normal;
  int64_t Low = cast<ConstantFPSDNode>(Operands[1])->getValueAPF().bitcastToAPInt().getZExtValue();
  int64_t High = cast<ConstantFPSDNode>(Operands[2])->getValueAPF().bitcastToAPInt().getZExtValue();
  Low = Low & Sign ? Sign - Low : Low;
  High = High & Sign ? Sign - High : High;
  return -Infinity <= Low && Low < High && High <= Infinity && (High >= Normal || High <= -Normal);
}]> {
  let PredicateCodeUsesOperands = true;
}

multiclass ThreeFloats<ValueType type, string suffix> {
  def MinOfThree : OfThreeFloats<fminnum, type, !cast<Instruction>("V_MIN3" # suffix)>;
  def MaxOfThree : OfThreeFloats<fmaxnum, type, !cast<Instruction>("V_MAX3" # suffix)>;
  // The added complexity outranks the rules whose source modifiers give them a high one.
  let AddedComplexity = 30 in
  def Between : GCNPat<(FloatClamp<type> (type (VOP3Mods type:$a, i32:$am)), (type fpimm:$low), (type fpimm:$high)),
    (!cast<Instruction>("V_MED3" # suffix) $am, $a, 0, (S_MOV_B32 (i32 (FloatBits32 $low))), 0, (S_MOV_B32 (i32 (FloatBits32 $high))))>;
}
defm F32 : ThreeFloats<f32, "_F32_e64">;
foreach form = HalfForms in
  let SubtargetPredicate = form.Where in
  defm "" # form : ThreeFloats<f16, "_F16" # form.Suffix>;

// f64 has no median. The maximum with +0 leaves neither a quiet NaN nor -0 for the clamp bit to see.
def FP_POS_ZERO : PatLeaf<(fpimm), [{ return N->getValueAPF().isPosZero(); }]>;
class UnitClamp64<Instruction greatest>
    : GCNPat<(f64 (fminnum_bound (fmaxnum_bound f64:$a, FP_POS_ZERO), FP_ONE)), (greatest 0, $a, 0, (i64 0), 1)> {
  let AddedComplexity = 30;
}
let SubtargetPredicate = isGFX8GFX9GFX10GFX11 in
def F64UnitClamp : UnitClamp64<V_MAX_F64_e64>;
let SubtargetPredicate = isGFX12Plus in
def Gfx12F64UnitClamp : UnitClamp64<V_MAX_NUM_F64_e64>;
