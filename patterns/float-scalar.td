// Uniform f32 and f16 arithmetic and conversions, which gfx12 does on the scalar ALU.
include "AMDGPU.td"

class ScalarUnary<SDPatternOperator op, Instruction inst, ValueType to = f32, ValueType from = f32>
    : GCNPat<(to (UniformUnaryFrag<op> from:$a)), (inst $a)>;
class ScalarBinary<SDPatternOperator op, Instruction inst, ValueType type = f32>
    : GCNPat<(type (UniformBinFrag<op> type:$a, type:$b)), (inst $a, $b)>;

// The added complexity outranks the vector rules, whose source modifiers give them a high one.
let SubtargetPredicate = HasSALUFloatInsts, AddedComplexity = 100 in {
  def F32AddUniform : ScalarBinary<fadd, S_ADD_F32>;
  def F32SubtractUniform : ScalarBinary<fsub, S_SUB_F32>;
  def F32MultiplyUniform : ScalarBinary<fmul, S_MUL_F32>;
  def F32MinUniform : ScalarBinary<fminnum, S_MIN_F32>;
  def F32MaxUniform : ScalarBinary<fmaxnum, S_MAX_F32>;
  def F32FmaUniform : GCNPat<(f32 (UniformTernaryFrag<fma> f32:$a, f32:$b, f32:$c)), (S_FMAC_F32 $a, $b, $c)>;

  def F32FloorUniform : ScalarUnary<ffloor, S_FLOOR_F32>;
  def F32CeilingUniform : ScalarUnary<fceil, S_CEIL_F32>;
  def F32TruncateUniform : ScalarUnary<ftrunc, S_TRUNC_F32>;
  def F32RoundEvenUniform : ScalarUnary<froundeven, S_RNDNE_F32>;
  def F32RoundNearestUniform : ScalarUnary<frint, S_RNDNE_F32>;

  def F32ToSignedUniform : ScalarUnary<fp_to_sint, S_CVT_I32_F32, i32>;
  def F32ToUnsignedUniform : ScalarUnary<fp_to_uint, S_CVT_U32_F32, i32>;
  def SignedToF32Uniform : ScalarUnary<sint_to_fp, S_CVT_F32_I32, f32, i32>;
  def UnsignedToF32Uniform : ScalarUnary<uint_to_fp, S_CVT_F32_U32, f32, i32>;
  def ExtendF16Uniform : ScalarUnary<fpextend, S_CVT_F32_F16, f32, f16>;
  def NarrowF32Uniform : ScalarUnary<fpround, S_CVT_F16_F32, f16>;

  foreach row = [["fminimumnum", "MIN"], ["fmaximumnum", "MAX"], ["fminimum", "MINIMUM"], ["fmaximum", "MAXIMUM"]] in
  foreach type = [f32, f16] in
    def "" # row[0] # Uniform_ # type
        : ScalarBinary<!cast<SDNode>(row[0]), !cast<Instruction>("S_" # row[1] # "_F" # type.Size), type>;
  foreach row = [["fadd", "ADD"], ["fsub", "SUB"], ["fmul", "MUL"], ["fminnum", "MIN"], ["fmaxnum", "MAX"]] in
    def "" # row[0] # Uniform_f16 : ScalarBinary<!cast<SDNode>(row[0]), !cast<Instruction>("S_" # row[1] # "_F16"), f16>;
  foreach row = [["ffloor", "FLOOR"], ["fceil", "CEIL"], ["ftrunc", "TRUNC"], ["froundeven", "RNDNE"], ["frint", "RNDNE"]] in
    def "" # row[0] # Uniform_f16 : ScalarUnary<!cast<SDNode>(row[0]), !cast<Instruction>("S_" # row[1] # "_F16"), f16, f16>;
  def F16FmaUniform : GCNPat<(f16 (UniformTernaryFrag<fma> f16:$a, f16:$b, f16:$c)), (S_FMAC_F16 $a, $b, $c)>;
}
