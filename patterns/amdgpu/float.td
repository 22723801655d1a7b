// The vector ALU's float instructions. An _e64 form has modifiers before each source.

def FP16InputMods : Operand<i32>;
def FP64InputMods : Operand<i32>;
def Int32InputMods : Operand<i32>;
def Clamp : Operand<i1>;
// 1, 2 and 3 multiply the result by 2, 4 and 0.5.
def omod : Operand<i32>;
def omod0 : OperandWithDefaultOps<i32, (ops (i32 0))>;
def op_sel0 : OperandWithDefaultOps<i32, (ops (i32 0))>;
def op_sel_hi0 : OperandWithDefaultOps<i32, (ops (i32 0))>;
def neg_lo0 : OperandWithDefaultOps<i32, (ops (i32 0))>;
def neg_hi0 : OperandWithDefaultOps<i32, (ops (i32 0))>;

def VSrc_b16 : SourceOperand<VS_32, "IMM_INT16">;
def VSrc_f16 : SourceOperand<VS_32, "IMM_FP16">;
def VSrc_f32 : SourceOperand<VS_32, "IMM_FP32">;
def VSrc_f64 : SourceOperand<VS_64, "IMM_FP64">;

class FloatSource<ValueType type> {
  DAGOperand Value = !if(type.isFP, !cast<DAGOperand>("VSrc_" # type), !cast<DAGOperand>("VSrc_b" # type.Size));
  DAGOperand Modifiers = !if(type.isFP, !cast<DAGOperand>("FP" # type.Size # "InputMods"), Int32InputMods);
}

// (ins Mods:$src0_modifiers, A:$src0, Mods:$src1_modifiers, B:$src1, ...)
class ModifiedSources<list<ValueType> types> {
  dag List = !foldl((ins), !range(types), before, i,
                    !con(before, !dag(ins, [FloatSource<types[i]>.Modifiers, FloatSource<types[i]>.Value],
                                    ["src" # i # "_modifiers", "src" # i])));
}

defvar Scales = (ins Clamp0:$clamp, omod0:$omod);

class FloatVALU<dag outputs, list<ValueType> types, dag rest = Scales>
    : VALU<outputs, [], !con(ModifiedSources<types>.List, rest)>;

multiclass FloatVOP1<list<string> names, dag outputs, ValueType type, dag rest = Scales> {
  foreach name = names in {
    def NAME # name # _e32 : VALU<outputs, [FloatSource<type>.Value]>;
    if type.isFP then
      def NAME # name # _e64 : FloatVALU<outputs, [type], rest>;
    else
      def NAME # name # _e64 : VALU<outputs, [VSrc_b32], (ins Clamp:$clamp, omod:$omod)>;
  }
}

defvar Roundings = ["FLOOR", "CEIL", "TRUNC", "RNDNE", "FRACT"];
defm V_ : FloatVOP1<!foreach(op, Roundings # ["RCP", "RCP_IFLAG", "RSQ", "SQRT", "LOG", "EXP", "SIN", "COS", "FREXP_MANT"],
                             op # "_F32"), Result32, f32>;
defm V_ : FloatVOP1<!foreach(op, Roundings # ["RCP", "RSQ", "SQRT", "FREXP_MANT"], op # "_F64"), Result64, f64>;
defm V_ : FloatVOP1<["FREXP_EXP_I32_F32"], Result32, f32, Saturates>;
defm V_ : FloatVOP1<["FREXP_EXP_I32_F64"], Result32, f64>;

defm V_CVT_ : FloatVOP1<["I32_F32", "U32_F32"], Result32, f32>;
defm V_CVT_ : FloatVOP1<["FLR_I32_F32", "RPI_I32_F32"], Result32, f32, Saturates>;
defm V_CVT_ : FloatVOP1<["I32_F64", "U32_F64", "F32_F64"], Result32, f64>;
defm V_CVT_ : FloatVOP1<["F32_I32", "F32_U32", "F32_UBYTE0", "F32_UBYTE1", "F32_UBYTE2", "F32_UBYTE3"], Result32, i32>;
defm V_CVT_ : FloatVOP1<["F64_I32", "F64_U32"], Result64, i32>;
defm V_CVT_ : FloatVOP1<["F64_F32"], Result64, f32>;

foreach op = ["ADD", "SUB", "SUBREV", "MUL", "MUL_LEGACY", "MIN", "MAX"] in {
  def V_ # op # _F32_e32 : VALU<Result32, [VSrc_f32, VGPR_32]>;
  def V_ # op # _F32_e64 : FloatVALU<Result32, [f32, f32]>;
}
foreach op = ["FMA", "MIN3", "MAX3", "MED3"] in
  def V_ # op # _F32_e64 : FloatVALU<Result32, [f32, f32, f32]>;
let SubtargetPredicate = HasMadMacF32Insts in
def V_MAD_F32_e64 : FloatVALU<Result32, [f32, f32, f32]>;
def V_LDEXP_F32_e64 : FloatVALU<Result32, [f32, i32]>;

// gfx12 has other records for these four.
let SubtargetPredicate = isGFX8GFX9GFX10GFX11 in
foreach op = ["ADD", "MUL", "MIN", "MAX"] in
  def V_ # op # _F64_e64 : FloatVALU<Result64, [f64, f64]>;
let SubtargetPredicate = isGFX12Plus in
foreach name = ["ADD_F64_pseudo", "MUL_F64_pseudo", "MIN_NUM_F64", "MAX_NUM_F64"] in
  def V_ # name # _e64 : FloatVALU<Result64, [f64, f64]>;
def V_FMA_F64_e64 : FloatVALU<Result64, [f64, f64, f64]>;
def V_LDEXP_F64_e64 : FloatVALU<Result64, [f64, i32]>;

foreach type = [f32, f64] in {
  defvar result = !if(!eq(type, f32), Result32, Result64);
  defvar suffix = "_F" # type.Size;
  // A minimum and a maximum that pass a NaN on.
  let SubtargetPredicate = isGFX12Plus in
  foreach name = ["MINIMUM", "MAXIMUM"] in
    def V_ # name # suffix # _e64 : FloatVALU<result, [type, type]>;

  // The steps of a division. The first says in a lane mask whether the second must undo its scaling.
  def V_DIV_SCALE # suffix # _e64 : FloatVALU<!con(result, ResultMask), [type, type, type]>;
  // The library's own: the same, with the mask in VCC.
  let Defs = [VCC] in
  def V_DIV_SCALE # suffix # _e32 : VALU<result, !listsplat(FloatSource<type>.Value, 3)>;
  let Uses = [VCC, EXEC] in
  def V_DIV_FMAS # suffix # _e64 : FloatVALU<result, [type, type, type]>;
  def V_DIV_FIXUP # suffix # _e64 : FloatVALU<result, [type, type, type]>;
}

// An N negates the relation, so that it holds of a NaN. LG is "less or greater".
defvar FloatRelations = ["O", "U", "EQ", "LG", "LT", "LE", "GT", "GE", "NEQ", "NLG", "NLT", "NLE", "NGT", "NGE"];
foreach type = [f32, f64] in {
  foreach relation = FloatRelations in
    def V_CMP_ # relation # _F # type.Size # _e64 : FloatVALU<ResultMask, [type, type], Saturates>;
  def V_CMP_CLASS_F # type.Size # _e64 : FloatVALU<ResultMask, [type], (ins VSrc_b32:$src1)>;
}

// An f32 multiply-add, fused or not. A source with modifier 8 is an f16, in the half that modifier 4 picks.
defvar Selectors = (ins op_sel0:$op_sel, op_sel_hi0:$op_sel_hi);
foreach op = ["FMA", "MAD"] in
let SubtargetPredicate = !if(!eq(op, "FMA"), HasFmaMixInsts, HasMadMixInsts) in {
  def V_ # op # _MIX_F32 : FloatVALU<Result32, [f16, f16, f16], !con(Saturates, Selectors)>;
  let Constraints = "$vdst = $vdst_in" in
  foreach half = ["LO", "HI"] in
    def V_ # op # _MIX # half # _F16
        : FloatVALU<Result32, [f16, f16, f16], !con((ins Clamp:$clamp, VGPR_32:$vdst_in), Selectors)>;
}

// gfx12's scalar ALU has f32 and f16 arithmetic too, with no modifiers.
def SSrc_f16 : SourceOperand<SReg_32, "IMM_FP16">;
def SSrc_f32 : SourceOperand<SReg_32, "IMM_FP32">;
let SubtargetPredicate = HasSALUFloatInsts in {
  defm S_ : SALUFamily<["FLOOR_F32", "CEIL_F32", "TRUNC_F32", "RNDNE_F32", "CVT_F32_I32", "CVT_F32_U32",
                        "CVT_I32_F32", "CVT_U32_F32", "CVT_F32_F16", "CVT_F16_F32"], SReg_32, [SSrc_b32]>;
  defm S_ : SALUFamily<["ADD_F32", "SUB_F32", "MUL_F32", "MIN_F32", "MAX_F32"], SReg_32, [SSrc_f32, SSrc_f32]>;
  defm S_ : SALUFamily<["MINIMUM_F32", "MAXIMUM_F32"], SReg_32, [SSrc_f32, SSrc_f32]>;
  defm S_ : SALUFamily<["FLOOR_F16", "CEIL_F16", "TRUNC_F16", "RNDNE_F16"], SReg_32, [SSrc_f16]>;
  defm S_ : SALUFamily<["ADD_F16", "SUB_F16", "MUL_F16", "MIN_F16", "MAX_F16", "MINIMUM_F16", "MAXIMUM_F16"],
                       SReg_32, [SSrc_f16, SSrc_f16]>;
  let Constraints = "$sdst = $src2" in {
    def S_FMAC_F32 : SALU<SReg_32, [SSrc_f32, SSrc_f32, SReg_32]>;
    def S_FMAC_F16 : SALU<SReg_32, [SSrc_f16, SSrc_f16, SReg_32]>;
  }
  let Defs = [SCC] in
  foreach relation = FloatRelations in {
    def S_CMP_ # relation # _F32 : GCNInstruction<(outs), Sources<[SSrc_b32, SSrc_b32]>.List>;
    def S_CMP_ # relation # _F16 : GCNInstruction<(outs), Sources<[SSrc_f16, SSrc_f16]>.List>;
  }
}
