// f32 and f64 arithmetic. A negation or a magnitude of an operand becomes a source modifier.
include "shared/floats.td"

multiclass FloatType<ValueType type, string suffix> {
  def Floor : FloatUnary<ffloor, type, !cast<Instruction>("V_FLOOR" # suffix)>;
  def Ceiling : FloatUnary<fceil, type, !cast<Instruction>("V_CEIL" # suffix)>;
  def Truncate : FloatUnary<ftrunc, type, !cast<Instruction>("V_TRUNC" # suffix)>;
  def RoundEven : FloatUnary<froundeven, type, !cast<Instruction>("V_RNDNE" # suffix)>;
  def RoundNearest : FloatUnary<frint, type, !cast<Instruction>("V_RNDNE" # suffix)>;
  def RoundNearby : FloatUnary<fnearbyint, type, !cast<Instruction>("V_RNDNE" # suffix)>;
  let SubtargetPredicate = isGFX12Plus in {
    def Minimum : FloatBinary<fminimum, type, !cast<Instruction>("V_MINIMUM" # suffix)>;
    def Maximum : FloatBinary<fmaximum, type, !cast<Instruction>("V_MAXIMUM" # suffix)>;
  }
  def Fraction : FloatUnary<AMDGPUfract, type, !cast<Instruction>("V_FRACT" # suffix)>;
  def Fma : FloatTernary<fma, type, !cast<Instruction>("V_FMA" # suffix)>;
  def Scale : GCNPat<(type (fldexp (type (VOP3Mods type:$a, i32:$am)), i32:$power)),
                     (!cast<Instruction>("V_LDEXP" # suffix) $am, $a, 0, $power)>;
}
defm F32 : FloatType<f32, "_F32_e64">;
defm F64 : FloatType<f64, "_F64_e64">;

multiclass FloatBasics<ValueType type, dag one, Instruction plus, Instruction times,
                       Instruction least, Instruction greatest> {
  def Add : FloatBinary<fadd, type, plus>;
  def Multiply : FloatBinary<fmul, type, times>;
  def Min : FloatBinary<fminnum, type, least>;
  def Max : FloatBinary<fmaxnum, type, greatest>;
  // Only IEEE mode makes a NaN of a signalling operand.
  let OtherPredicates = [IgnoresSignallingNaNs] in {
    def MinNumber : FloatBinary<fminimumnum, type, least>;
    def MaxNumber : FloatBinary<fmaximumnum, type, greatest>;
  }
  // A multiply flushes on every processor, which a maximum doesn't.
  let OtherPredicates = [QuietsNaNs] in
  def Canonicalize : GCNPat<(type (fcanonicalize (type (VOP3Mods type:$a, i32:$am)))), (times 0, one, $am, $a)>;
}
defm F32 : FloatBasics<f32, (i32 0x3f800000), V_ADD_F32_e64, V_MUL_F32_e64, V_MIN_F32_e64, V_MAX_F32_e64>;

// Outside IEEE mode no instruction quiets a NaN, so these select the quiet NaN -1, an inline constant.
let OtherPredicates = [IEEEModeDisabled], SubtargetPredicate = isGFX8GFX9GFX10GFX11 in {
  def F32CanonicalizeBySelect : GCNPat<(f32 (fcanonicalize f32:$a)),
    (V_CNDMASK_B32_e64 0, (V_MUL_F32_e64 0, (i32 0x3f800000), 0, $a), 0, (i32 -1), (V_CMP_U_F32_e64 0, $a, 0, $a))>;
  defvar product = (V_MUL_F64_e64 0, (i64 0x3ff0000000000000), 0, $a);
  def F64CanonicalizeBySelect : GCNPat<(f64 (fcanonicalize f64:$a)),
    (REG_SEQUENCE VReg_64, (LowHalf product), sub0,
                  (V_CNDMASK_B32_e64 0, (HighHalf product), 0, (i32 -1), (V_CMP_U_F64_e64 0, $a, 0, $a)), sub1)>;
}

def F32Subtract : FloatBinary<fsub, f32, V_SUB_F32_e64>;

// There is no f64 subtract, so these add the negation, and match fneg and fabs of the second operand.
multiclass F64Basics<Instruction plus, Instruction times, Instruction least, Instruction greatest>
    : FloatBasics<f64, (i64 0x3ff0000000000000), plus, times, least, greatest> {
  def Subtract : GCNPat<(fsub (f64 (VOP3Mods f64:$a, i32:$am)), f64:$b), (plus $am, $a, 1, $b)>;
  def SubtractMagnitude : GCNPat<(fsub (f64 (VOP3Mods f64:$a, i32:$am)), (fabs f64:$b)), (plus $am, $a, 3, $b)>;
}
let SubtargetPredicate = isGFX8GFX9GFX10GFX11 in
defm F64 : F64Basics<V_ADD_F64_e64, V_MUL_F64_e64, V_MIN_F64_e64, V_MAX_F64_e64>;
let SubtargetPredicate = isGFX12Plus in
defm Gfx12F64 : F64Basics<V_ADD_F64_pseudo_e64, V_MUL_F64_pseudo_e64, V_MIN_NUM_F64_e64, V_MAX_NUM_F64_e64>;

// The _ieee nodes must turn a signalling NaN into a NaN, which only IEEE mode does, and gfx12 has none.
let SubtargetPredicate = isGFX8GFX9GFX10GFX11, OtherPredicates = [IEEEModeEnabled], AddedComplexity = 1 in {
  def F32MinLike : FloatBinary<fminnum_like, f32, V_MIN_F32_e64>;
  def F32MaxLike : FloatBinary<fmaxnum_like, f32, V_MAX_F32_e64>;
  def F64MinLike : FloatBinary<fminnum_like, f64, V_MIN_F64_e64>;
  def F64MaxLike : FloatBinary<fmaxnum_like, f64, V_MAX_F64_e64>;
}

def F32MultiplyLegacy : FloatBinary<AMDGPUfmul_legacy, f32, V_MUL_LEGACY_F32_e64>;
def F32Min3 : FloatTernary<AMDGPUfmin3, f32, V_MIN3_F32_e64>;
def F32Max3 : FloatTernary<AMDGPUfmax3, f32, V_MAX3_F32_e64>;
def F32Median : FloatTernary<AMDGPUfmed3, f32, V_MED3_F32_e64>;
def F32Clamp : GCNPat<(f32 (AMDGPUclamp (f32 (VOP3Mods f32:$a, i32:$am)))), (V_MAX_F32_e64 $am, $a, $am, $a, 1, 0)>;

// The unfused multiply-add has no denormals.
let SubtargetPredicate = HasMadMacF32Insts, OtherPredicates = [NoFP32Denormals] in
def F32MultiplyAdd : FloatTernary<fmad, f32, V_MAD_F32_e64>;
