// The vector ALU's 16-bit instructions, and the packed ones that work on both halves of a register.

// From gfx11 on, LLVM has other records for a 16-bit value that is kept in a whole register.
class HalfForm<string infix, Predicate predicate> {
  string Suffix = infix # "_e64";
  Predicate Where = predicate;
}
def Gfx9Half : HalfForm<"", isGFX9GFX10>;
def Gfx11Half : HalfForm<"_fake16", isGFX11Plus>;
defvar HalfForms = [Gfx9Half, Gfx11Half];

class InForm<HalfForm form, string name> { Instruction Op = !cast<Instruction>("V_" # name # form.Suffix); }

// gfx9's clear the upper half of their result. Later processors use the packed instructions here.
let SubtargetPredicate = isGFX9Only in
foreach name = ["ADD_U16", "SUB_U16", "SUBREV_U16", "MUL_LO_U16", "LSHLREV_B16", "LSHRREV_B16", "ASHRREV_I16",
                "MIN_I16", "MIN_U16", "MAX_I16", "MAX_U16"] in {
  def V_ # name # _e32 : VALU<Result32, [VSrc_b16, VGPR_32]>;
  def V_ # name # _e64 : VALU<Result32, [VSrc_b16, VSrc_b16],
                              !if(!or(!eq(name, "ADD_U16"), !eq(!find(name, "SUB"), 0)), Saturates, (ins))>;
}

defvar HalfUnary = !foreach(op, ["FLOOR", "CEIL", "TRUNC", "RNDNE", "RCP", "RSQ", "SQRT", "LOG", "EXP", "SIN", "COS"],
                            op # "_F16")
                   # ["CVT_F32_F16", "CVT_I16_F16", "CVT_U16_F16", "FREXP_MANT_F16", "FREXP_EXP_I16_F16"];
defvar HalfBinary = ["ADD_F16", "SUB_F16", "SUBREV_F16", "MUL_F16", "MIN_F16", "MAX_F16"];
defvar PicksHalves = !con(Scales, (ins op_sel0:$op_sel));

let SubtargetPredicate = isGFX9GFX10 in {
  foreach name = HalfUnary in
    def V_ # name # _e32 : VALU<Result32, [VSrc_f16]>;
  foreach name = HalfBinary in
    def V_ # name # _e32 : VALU<Result32, [VSrc_f16, VGPR_32]>;
  def V_LDEXP_F16_e32 : VALU<Result32, [VSrc_f16, VGPR_32]>;
  def V_CVT_F16_F32_e32 : VALU<Result32, [VSrc_f32]>;
  foreach name = ["I16", "U16"] in
    def V_CVT_F16_ # name # _e32 : VALU<Result32, [VSrc_b16]>;
}

foreach form = HalfForms in
let SubtargetPredicate = form.Where in {
  foreach name = HalfUnary in
    def V_ # name # form.Suffix : FloatVALU<Result32, [f16]>;
  foreach name = HalfBinary in
    def V_ # name # form.Suffix : FloatVALU<Result32, [f16, f16]>;
  foreach name = ["FMA", "DIV_FIXUP"] in
    def V_ # name # _F16_gfx9 # form.Suffix : FloatVALU<Result32, [f16, f16, f16], PicksHalves>;
  foreach name = ["MIN3", "MAX3", "MED3"] in {
    def V_ # name # _F16 # form.Suffix : FloatVALU<Result32, [f16, f16, f16], PicksHalves>;
    foreach type = ["I16", "U16"] in
      def V_ # name # _ # type # form.Suffix
          : FloatVALU<Result32, [i16, i16, i16], !con(Saturates, (ins op_sel0:$op_sel))>;
  }
  def V_LDEXP_F16 # form.Suffix : FloatVALU<Result32, [f16, i16]>;
  def V_CVT_F16_F32 # form.Suffix : FloatVALU<Result32, [f32]>;
  foreach name = ["I16", "U16"] in
    def V_CVT_F16_ # name # form.Suffix : VALU<Result32, [VSrc_b16], (ins Clamp:$clamp, omod:$omod)>;

  foreach relation = ["EQ", "NE", "LT", "LE", "GT", "GE"] in
  foreach type = ["I16", "U16"] in
    def V_CMP_ # relation # _ # type # form.Suffix : VALU<ResultMask, [VSrc_b16, VSrc_b16]>;
  foreach relation = FloatRelations in
    def V_CMP_ # relation # _F16 # form.Suffix : FloatVALU<ResultMask, [f16, f16], Saturates>;
}

let SubtargetPredicate = isGFX9GFX10 in
def V_CMP_CLASS_F16_e64 : FloatVALU<ResultMask, [f16], (ins VSrc_b32:$src1)>;
let SubtargetPredicate = isGFX11Plus in
def V_CMP_CLASS_F16_fake16_e64 : FloatVALU<ResultMask, [f16], (ins Int32InputMods:$src1_modifiers, VSrc_b16:$src1)>;
let SubtargetPredicate = isGFX12Plus in
foreach name = ["MINIMUM", "MAXIMUM"] in
  def V_ # name # _F16_fake16_e64 : FloatVALU<Result32, [f16, f16], PicksHalves>;

// Modifiers 4 and 8 pick the upper half for the low and the high element, and 1 and 2 negate them.
def PackedI16InputMods : Operand<i32>;
def PackedF16InputMods : Operand<i32>;
def VSrc_v2b16 : SourceOperand<VS_32, "IMM_V2INT16">;
def VSrc_v2f16 : SourceOperand<VS_32, "IMM_V2FP16">;

class PackedVALU<DAGOperand modifiers, DAGOperand value, int count>
    : VALU<Result32, [],
           !con(!foldl((ins), !range(count), before, i,
                       !con(before, !dag(ins, [modifiers, value], ["src" # i # "_modifiers", "src" # i]))),
                Saturates, Selectors, (ins neg_lo0:$neg_lo, neg_hi0:$neg_hi))>;

foreach name = ["ADD_U16", "ADD_I16", "SUB_U16", "SUB_I16", "MUL_LO_U16", "LSHLREV_B16", "LSHRREV_B16",
                "ASHRREV_I16", "MIN_I16", "MIN_U16", "MAX_I16", "MAX_U16"] in
  def V_PK_ # name : PackedVALU<PackedI16InputMods, VSrc_v2b16, 2>;
def V_PK_MAD_U16 : PackedVALU<PackedI16InputMods, VSrc_v2b16, 3>;

foreach name = ["ADD", "MUL", "MIN", "MAX"] in
  def V_PK_ # name # _F16 : PackedVALU<PackedF16InputMods, VSrc_v2f16, 2>;
def V_PK_FMA_F16 : PackedVALU<PackedF16InputMods, VSrc_v2f16, 3>;
let SubtargetPredicate = isGFX12Plus in
foreach name = ["MINIMUM", "MAXIMUM"] in
  def V_PK_ # name # _F16 : PackedVALU<PackedF16InputMods, VSrc_v2f16, 2>;
