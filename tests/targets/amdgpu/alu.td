// Rules that depend on the ALU's details, each wrong one beside a right one. They use LLVM's intrinsics.
// Each `expect:` line gives the verdict of the rule below it. The verdicts are model-labelled.
include "llvm/Target/Target.td"
include "patsel/Meaning.td"

foreach i = 0...3 in def R # i : Register<"r" # i>;
class Regs<list<ValueType> types, int size> : RegisterClass<"AMDGPU", types, size, (add R0, R1, R2, R3)> {
  let Size = size;
}
def V32 : Regs<[i32, f32, f16, v2f16, v2i16], 32>;
def V64 : Regs<[i64, f64, i1], 64>;
def V128 : Regs<[v4f32, i32], 128>;
def Info : InstrInfo;
def AMDGPU : Target { let InstructionSet = Info; }

class Flag<string name> : SubtargetFeature<name, name, "true", "">;
class Generation<string name> : SubtargetFeature<name, "Gen", name, "">;
def Six : Generation<"SOUTHERN_ISLANDS">;
def Nine : Generation<"GFX9">;
def Eleven : Generation<"GFX11">;
def Twelve : Generation<"GFX12">;
def CvtBug : Flag<"HasCvtFP8VOP1Bug">;
def LiteralBug : Flag<"HasMFMAInlineLiteralBug">;
def WideLiterals : Flag<"Has64BitLiterals">;
def MadBug : Flag<"HasMADIntraFwdBug">;
def : ProcessorModel<"gfx600", NoSchedModel, [Six]>;
def : ProcessorModel<"gfx908", NoSchedModel, [Nine, LiteralBug]>;
def : ProcessorModel<"gfx942", NoSchedModel, [Nine, CvtBug]>;
def : ProcessorModel<"gfx1100", NoSchedModel, [Eleven, MadBug]>;
def : ProcessorModel<"gfx1200", NoSchedModel, [Twelve]>;
def : ProcessorModel<"gfx1250", NoSchedModel, [Twelve, WideLiterals]>;

class On<string test> : Predicate<"Subtarget->getGeneration() " # test>;
def Gfx6 : On<"== AMDGPUSubtarget::SOUTHERN_ISLANDS">;
def Gfx9 : On<"== AMDGPUSubtarget::GFX9">;
def Gfx11 : On<"== AMDGPUSubtarget::GFX11">;
def Gfx12 : On<"== AMDGPUSubtarget::GFX12">;
def Wave32 : Predicate<"Subtarget->isWave32()">;
class Mode<string test> : Predicate<"MF->getInfo<SIMachineFunctionInfo>()->getMode()." # test>;
def Ieee : Mode<"IEEE">;
def Flush32 : Mode<"FP32Denormals == DenormalMode::getPreserveSign()">;
def Flush16 : Mode<"FP64FP16Denormals == DenormalMode::getPreserveSign()">;

class I<dag inputs, dag outputs = (outs V32:$vdst)> : Instruction {
  let Namespace = "AMDGPU";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let hasSideEffects = false;
}
defvar One = (ins i32imm:$src0_modifiers, V32:$src0);
defvar Two = !con(One, (ins i32imm:$src1_modifiers, V32:$src1));
defvar Three = !con(Two, (ins i32imm:$src2_modifiers, V32:$src2));
foreach name = ["RNDNE_F32", "FRACT_F32", "RCP_F32", "SQRT_F32", "CVT_F16_F32", "EXP_F32", "SIN_F32",
                "CVT_U32_F32"] in
  def V_ # name # _e64 : I<One>;
foreach name = ["ADD_F32", "MUL_F32", "MAX_F32", "MAX_NUM_F32", "PK_MAX_F16", "CVT_PKRTZ_F16_F32",
                "CVT_PKNORM_I16_F32", "CVT_PKNORM_U16_F32"] in
  def V_ # name # _e64 : I<Two>;
foreach name = ["FMA_F32", "CUBESC_F32", "DIV_FIXUP_F32", "MAD_MIX_F32"] in def V_ # name # _e64 : I<Three>;
foreach name = ["NOT_B32", "CVT_F32_U32", "CVT_F32_FP8", "CVT_F32_BF8"] in def V_ # name # _e32 : I<(ins V32:$src0)>;
foreach name = ["AND_B32", "XOR_B32", "SUB_U32", "READLANE_B32"] in def V_ # name : I<(ins V32:$src0, V32:$src1)>;
def V_FMA_MIXLO_F16 : I<!con(Three, (ins i32imm:$clamp, V32:$vdst_in))>;
def V_MAD_MIXLO_F16 : I<!con(Three, (ins V32:$vdst_in))>;
def V_CVT_F32_FP8_sdwa : I<!con(One, (ins i32imm:$src0_sel))>;
def V_CVT_SCALEF32_F32_FP8_e64 : I<Two>;
def V_CVT_SR_FP8_F32_e64 : I<Three>;
def V_DOT2_F32_F16 : I<!con(Three, (ins i32imm:$op_sel_hi))>;
foreach name = ["FP8_BF8", "BF8_FP8"] in def V_DOT4_F32_ # name : I<(ins V32:$src0, V32:$src1, V32:$src2)>;
def V_ADD_CO_U32_e64 : I<(ins V32:$src0, V32:$src1, i32imm:$clamp), (outs V32:$vdst, V64:$sdst)>;
foreach form = ["", "_gfx11"] in
  def V_MAD_U64_U32 # form # _e64 : I<(ins V32:$src0, V32:$src1, V64:$src2), (outs V64:$vdst, V64:$sdst)>;
def V_TRIG_PREOP_F64_e64 : I<(ins V64:$src0, V32:$src1), (outs V64:$vdst)>;
def V_WRITELANE_B32 : I<(ins V32:$src0, V32:$src1, V32:$vdst_in)>;
def V_MOV_B32_dpp : I<(ins V32:$old, V32:$src0, i32imm:$dpp_ctrl, i32imm:$row_mask, i32imm:$bank_mask,
                           i32imm:$bound_ctrl)>;
foreach name = ["16", "X16"] in def V_PERMLANE # name # _B32_e64 : I<!con(Three, (ins V32:$vdst_in))>;
foreach name = ["UMIN", "UMAX"] in def WAVE_REDUCE_ # name # _PSEUDO_U32 : I<(ins V32:$src, V32:$strategy)>;
def V_MFMA_F32_4X4X1F32_e64 : I<(ins V32:$src0, V32:$src1, V128:$src2, i32imm:$cbsz, i32imm:$abid, i32imm:$blgp),
                                (outs V128:$vdst)>;

let Predicates = [Gfx9] in {
// ---- Rounding modes.
// expect: proved
def StrictProduct : Pat<(any_fmul (fneg f32:$a), f32:$b), (V_MUL_F32_e64 0, $a, 1, $b)>;
// expect: refuted
def StrictSignMoved : Pat<(fneg (strict_fadd f32:$a, f32:$b)), (V_ADD_F32_e64 1, $a, 1, $b)>;
// expect: proved
def PlainBelowStrict : Pat<(strict_fadd (fmul f32:$a, f32:$b), f32:$c), (V_ADD_F32_e64 0, (V_MUL_F32_e64 0, $a, 0, $b), 0, $c)>;
// Rounding down, +0 + -0 is -0.
// expect: refuted
def StrictProductAsFma : Pat<(strict_fmul f32:$a, f32:$b), (V_FMA_F32_e64 0, $a, 0, $b, 1, (i32 0))>;
// expect: proved
def PlainProductAsFma : Pat<(fmul f32:$a, f32:$b), (V_FMA_F32_e64 0, $a, 0, $b, 1, (i32 0))>;
// expect: proved
def StrictDoubled : Pat<(strict_fadd f32:$a, f32:$a), (V_MUL_F32_e64 0, $a, 0, (i32 0x40000000))>;
// expect: refuted
def StrictRint : Pat<(strict_frint f32:$a), (V_RNDNE_F32_e64 0, $a)>;
// expect: proved
def StrictRoundEven : Pat<(strict_froundeven f32:$a), (V_RNDNE_F32_e64 0, $a)>;
// expect: proved
def StrictNarrowed : Pat<(f16 (strict_fpround f32:$a)), (V_CVT_F16_F32_e64 0, $a)>;
// expect: refuted
def StrictNarrowedSignMoved : Pat<(fneg (f16 (strict_fpround f32:$a))), (V_CVT_F16_F32_e64 1, $a)>;

// ---- NaNs.
// expect: refuted
def CanonicalByProduct : Pat<(fcanonicalize f32:$a), (V_MUL_F32_e64 0, (i32 0x3f800000), 0, $a)>;
// expect: refuted
def CanonicalByPackedMax : Pat<(fcanonicalize v2f16:$a), (V_PK_MAX_F16_e64 8, $a, 8, $a)>;
}
let Predicates = [Gfx9, Ieee] in {
// expect: proved
def IeeeByProduct : Pat<(fcanonicalize f32:$a), (V_MUL_F32_e64 0, (i32 0x3f800000), 0, $a)>;
// expect: proved
def IeeeByPackedMax : Pat<(fcanonicalize v2f16:$a), (V_PK_MAX_F16_e64 8, $a, 8, $a)>;
}
let Predicates = [Gfx12] in
// expect: proved
def Gfx12ByMax : Pat<(fcanonicalize f32:$a), (V_MAX_NUM_F32_e64 0, $a, 0, $a)>;

// ---- The unfused mix has no f16 denormals.
class MixOut : Pat<(f16 (fpround (fmad f32:$a, f32:$b, f32:$c))), (V_MAD_MIXLO_F16 0, $a, 0, $b, 0, $c, $a)>;
class MixIn : Pat<(fmad (f32 (fpextend f16:$a)), f32:$b, f32:$c), (V_MAD_MIX_F32_e64 8, $a, 0, $b, 0, $c)>;
let Predicates = [Gfx9, Flush32] in {
// expect: refuted
def MixOutKept : MixOut;
// expect: refuted
def MixInKept : MixIn;
}
let Predicates = [Gfx9, Flush32, Flush16] in {
// expect: proved
def MixOutFlushed : MixOut;
// expect: proved
def MixInFlushed : MixIn;
}

// ---- Errata.
class Saturated : Pat<(uaddsat i32:$a, i32:$b), (V_ADD_CO_U32_e64 $a, $b, 1)>;
def Number : PatFrag<(ops node:$a), (ffloor $a), [{ return N->getFlags().hasNoNaNs() && N->getFlags().hasNoInfs(); }]>;
def BelowOne : FPImmLeaf<f32, [{ return Imm.bitcastToAPInt() == 0x3f7fffff; }]>;
class Fraction : Pat<(fminnum (fsub f32:$a, (Number f32:$a)), BelowOne), (V_FRACT_F32_e64 0, $a)>;
class Wide<Instruction mad> : Pat<(add (mul (i64 (zext i32:$a)), (i64 (zext i32:$b))), i64:$c), (mad $a, $b, $c)>;
class FirstByte : Pat<(int_amdgcn_cvt_f32_fp8 i32:$a, 0), (V_CVT_F32_FP8_e32 $a)>;
let Predicates = [Gfx6] in {
// expect: refuted
def ClampIgnored : Saturated;
// expect: refuted
def FractionReachesOne : Fraction;
}
let Predicates = [Gfx9] in {
// expect: proved
def ClampObeyed : Saturated;
// expect: refuted
def ShortConversionUnreliable : FirstByte;
// expect: refuted
def InlineAccumulator : Pat<(int_amdgcn_mfma_f32_4x4x1f32 f32:$a, f32:$b, (v4f32 immAllZerosV), 0, 0, 0),
                            (V_MFMA_F32_4X4X1F32_e64 $a, $b, (i32 0), 0, 0, 0)>;
}
let Predicates = [Gfx11] in {
// expect: refuted
def WideMayOverlap : Wide<V_MAD_U64_U32_e64>;
// expect: proved
def WideKeptApart : Wide<V_MAD_U64_U32_gfx11_e64>;
}

// ---- Trusted<> covers what can't be decided, and AMDGPU bounds the error that `afn` allows.
def Root : PatFrag<(ops node:$a), (fsqrt $a), [{ return N->getFlags().hasApproximateFuncs(); }]>;
def Quotient : PatFrag<(ops node:$a, node:$b), (fdiv $a, $b), [{ return N->getFlags().hasApproximateFuncs(); }]>;
let Predicates = [Gfx12] in {
// expect: trusted
def RoughRoot : Pat<(Root f32:$a), (V_SQRT_F32_e64 0, $a)>, Trusted<"afn">;
// expect: refuted
def RoughRootAsReciprocal : Pat<(Root f32:$a), (V_RCP_F32_e64 1, $a)>, Trusted<"afn">;
// expect: refuted
def RoughQuotientAsProduct : Pat<(Quotient f32:$a, f32:$b), (V_MUL_F32_e64 0, $a, 0, $b)>, Trusted<"afn">;
// expect: refuted
def ExactRoot : Pat<(fsqrt f32:$a), (V_SQRT_F32_e64 0, $a)>, Trusted<"it flushes, which no flag allows">;
// Without the solver, the concrete tests still refute, and nothing is proved.
// expect: refuted
def UnsolvedRoot : Pat<(fsqrt f32:$a), (V_RCP_F32_e64 0, $a)>, Trusted<"too slow", false>;
// expect: trusted
def UnsolvedSum : Pat<(fadd f32:$a, f32:$b), (V_ADD_F32_e64 0, $a, 0, $b)>, Trusted<"too slow", false>;

// ---- Small floats.
// expect: proved
def ShortConversion : FirstByte;
// expect: proved
def ByteShifted : Pat<(int_amdgcn_cvt_f32_fp8 (srl i32:$a, (i32 8)), 1), (V_CVT_F32_FP8_sdwa 0, $a, 2)>;
// expect: refuted
def OtherByte : Pat<(int_amdgcn_cvt_f32_fp8 i32:$a, 1), (V_CVT_F32_FP8_sdwa 0, $a, 2)>;
// expect: refuted
def OtherFormat : Pat<(int_amdgcn_cvt_f32_fp8 i32:$a, 0), (V_CVT_F32_BF8_e32 $a)>;
// expect: proved
def SignIntoByte : Pat<(fneg (int_amdgcn_cvt_f32_fp8 i32:$a, 0)), (V_CVT_F32_FP8_e32 (V_XOR_B32 (i32 128), $a))>;
// expect: proved
def ScaleSignDropped : Pat<(int_amdgcn_cvt_scalef32_f32_fp8 i32:$a, (fneg f32:$s), 1), (V_CVT_SCALEF32_F32_FP8_e64 4, $a, 0, $s)>;
// expect: refuted
def IndexBitsSwapped : Pat<(int_amdgcn_cvt_scalef32_f32_fp8 i32:$a, f32:$s, 1), (V_CVT_SCALEF32_F32_FP8_e64 0, $a, 4, $s)>;
// expect: proved
def ScaledByOne : Pat<(int_amdgcn_cvt_f32_fp8 i32:$a, 0), (V_CVT_SCALEF32_F32_FP8_e64 0, $a, 0, (i32 0x3f800000))>;
// The low bits of a seed may not count.
// expect: unknown
def SeedMasked : Pat<(int_amdgcn_cvt_sr_fp8_f32 f32:$x, (and i32:$seed, -2), i32:$old, 0), (V_CVT_SR_FP8_F32_e64 0, $x, 0, $seed, 0, $old)>;

// ---- Dot products.
class Dot<dag result> : Pat<(int_amdgcn_fdot2 v2f16:$a, (fneg v2f16:$b), f32:$c, 0), result>;
// expect: proved
def DotCommuted : Dot<(V_DOT2_F32_F16 11, $b, 8, $a, 8, $c, 0)>;
// expect: proved
def DotSignMoved : Dot<(V_DOT2_F32_F16 11, $a, 8, $b, 8, $c, 0)>;
// expect: refuted
def DotSignDropped : Dot<(V_DOT2_F32_F16 8, $a, 9, $b, 8, $c, 0)>;
// expect: refuted
def DotHalvesCrossed : Dot<(V_DOT2_F32_F16 4, $a, 11, $b, 8, $c, 0)>;
// On the addend, `neg_hi` takes the magnitude.
// expect: refuted
def DotAddendNegatedTwice : Pat<(int_amdgcn_fdot2 v2f16:$a, v2f16:$b, (fneg f32:$c), 0), (V_DOT2_F32_F16 8, $a, 8, $b, 11, $c, 0)>;
// expect: proved
def DotAddendMagnitude : Pat<(int_amdgcn_fdot2 v2f16:$a, v2f16:$b, (fabs f32:$c), 0), (V_DOT2_F32_F16 8, $a, 8, $b, 10, $c, 0)>;
// The order of the two products may change the rounding.
// expect: unknown
def DotReordered : Dot<(V_DOT2_F32_F16 4, $a, 7, $b, 8, $c, 0)>;
// The dot product flushes its addend in every mode.
// expect: refuted
def DotForFma : Pat<(fma (f32 (fpextend (f16 (extractelt v2f16:$a, (i32 0))))), (fpextend (f16 (extractelt v2f16:$b, (i32 0)))),
                         (fma (fpextend (f16 (extractelt v2f16:$a, (i32 1)))), (fpextend (f16 (extractelt v2f16:$b, (i32 1)))), f32:$c)),
                    (V_DOT2_F32_F16 8, $a, 8, $b, 8, $c, 0)>;
// expect: proved
def BytesCommuted : Pat<(int_amdgcn_dot4_f32_fp8_bf8 i32:$a, i32:$b, f32:$c), (V_DOT4_F32_BF8_FP8 $b, $a, $c)>;
// expect: refuted
def FormatsCrossed : Pat<(int_amdgcn_dot4_f32_fp8_bf8 i32:$a, i32:$b, f32:$c), (V_DOT4_F32_FP8_BF8 $b, $a, $c)>;

// ---- Division and graphics.
// expect: proved
def UnscaledFma : Pat<(f32 (int_amdgcn_div_fmas f32:$a, f32:$b, f32:$c, 0)), (V_FMA_F32_e64 0, $b, 0, $a, 0, $c)>;
// expect: refuted
def ScaleDropped : Pat<(f32 (int_amdgcn_div_fmas f32:$a, f32:$b, f32:$c, -1)), (V_FMA_F32_e64 0, $a, 0, $b, 0, $c)>;
// expect: proved
def QuotientSignDropped : Pat<(f32 (int_amdgcn_div_fixup (fneg f32:$q), f32:$a, f32:$b)), (V_DIV_FIXUP_F32_e64 0, $q, 0, $a, 0, $b)>;
// expect: refuted
def FixupInverted : Pat<(f32 (int_amdgcn_div_fixup f32:$q, f32:$a, f32:$b)), (V_DIV_FIXUP_F32_e64 0, $q, 0, $b, 0, $a)>;
// expect: proved
def CubeSignDropped : Pat<(int_amdgcn_cubesc f32:$x, (fneg f32:$y), f32:$z), (V_CUBESC_F32_e64 0, $x, 0, $y, 0, $z)>;
// expect: refuted
def CubeAxesSwapped : Pat<(int_amdgcn_cubesc f32:$x, f32:$y, f32:$z), (V_CUBESC_F32_e64 0, $y, 0, $x, 0, $z)>;
// expect: refuted
def OtherNorm : Pat<(int_amdgcn_cvt_pknorm_i16 f32:$a, f32:$b), (V_CVT_PKNORM_U16_F32_e64 0, $a, 0, $b)>;
// expect: proved
def SegmentMasked : Pat<(int_amdgcn_trig_preop f64:$a, (and i32:$n, 31)), (V_TRIG_PREOP_F64_e64 $a, $n)>;
// expect: refuted
def OtherSegment : Pat<(int_amdgcn_trig_preop f64:$a, 1), (V_TRIG_PREOP_F64_e64 $a, (i32 0))>;

// ---- Lanes and matrices: an operand refutes only where it is shown to matter.
class Masked<int mask> : Pat<(i32 (int_amdgcn_readlane i32:$x, (and i32:$n, mask))), (V_READLANE_B32 $x, $n)>;
// expect: proved
def LaneMasked : Masked<63>;
// expect: refuted
def LaneMaskedToHalf : Masked<31>;
let Predicates = [Gfx12, Wave32] in
// expect: proved
def LaneMaskedInWave32 : Masked<31>;
// expect: proved
def WrittenLaneMasked : Pat<(i32 (int_amdgcn_writelane i32:$x, (and i32:$n, 63), i32:$old)), (V_WRITELANE_B32 $x, $n, $old)>;
// expect: refuted
def WrittenOldSwapped : Pat<(i32 (int_amdgcn_writelane i32:$x, i32:$n, i32:$old)), (V_WRITELANE_B32 $old, $n, $x)>;
// These three are right.
// expect: unknown
def NotMoved : Pat<(not (i32 (int_amdgcn_readlane i32:$x, i32:$n))), (V_READLANE_B32 (V_NOT_B32_e32 $x), $n)>;
// expect: unknown
def MaskedTwice : Pat<(and (i32 (int_amdgcn_readlane (and i32:$x, 15), i32:$n)), 15), (V_READLANE_B32 (V_AND_B32 (i32 15), $x), $n)>;
// expect: unknown
def BothFactorsNegated : Pat<(int_amdgcn_mfma_f32_4x4x1f32 (fneg f32:$a), (fneg f32:$b), v4f32:$c, 0, 0, 0), (V_MFMA_F32_4X4X1F32_e64 $a, $b, $c, 0, 0, 0)>;
// expect: refuted
def NotDropped : Pat<(i32 (int_amdgcn_readlane (not i32:$x), i32:$n)), (V_READLANE_B32 $x, $n)>;
// expect: refuted
def OwnLaneForOther : Pat<(sub (i32 (int_amdgcn_readlane i32:$x, i32:$n)), i32:$x), (V_SUB_U32 $x, (V_READLANE_B32 $x, $n))>;
// expect: refuted
def OneFactorNegated : Pat<(int_amdgcn_mfma_f32_4x4x1f32 (fneg f32:$a), f32:$b, v4f32:$c, 0, 0, 0), (V_MFMA_F32_4X4X1F32_e64 $a, $b, $c, 0, 0, 0)>;
// Whether a matrix multiply flushes isn't known.
// expect: unknown
def FactorCanonical : Pat<(int_amdgcn_mfma_f32_4x4x1f32 (fcanonicalize f32:$a), f32:$b, v4f32:$c, 0, 0, 0), (V_MFMA_F32_4X4X1F32_e64 $a, $b, $c, 0, 0, 0)>;
// expect: refuted
def FactorsSwapped : Pat<(int_amdgcn_mfma_f32_4x4x1f32 f32:$a, f32:$b, v4f32:$c, 0, 0, 0), (V_MFMA_F32_4X4X1F32_e64 $b, $a, $c, 0, 0, 0)>;
}

// ---- A move between lanes refutes only by what some lane gets. The unknown rules are right.
def Byte : PatLeaf<(i32 V32:$x), [{ return CurDAG->computeKnownBits(SDValue(N, 0)).countMinLeadingZeros() >= 24; }]>;
class Dpp<int control, int rows, int otherControl, int otherBound>
  : Pat<(i32 (int_amdgcn_update_dpp i32:$old, (not i32:$x), control, rows, 15, 0)),
        (V_MOV_B32_dpp $old, (V_NOT_B32_e32 $x), otherControl, rows, 15, otherBound)>;
let Predicates = [Gfx9] in {
// expect: unknown
def MirrorAsXor : Dpp<0x140, 15, 0x16f, 0>;
// expect: refuted
def HalfMirrorAsXor : Dpp<0x141, 15, 0x16f, 0>;
// expect: refuted
def ShiftAsRotation : Dpp<0x111, 15, 0x121, 0>;
// expect: unknown
def NoRowMoves : Dpp<0x101, 0, 0x102, 0>;
// expect: unknown
def OwnLaneIsNeverIdle : Dpp<0xe4, 15, 0xe4, 1>;
// expect: refuted
def NeighbourMayBeIdle : Dpp<0xb1, 15, 0xb1, 1>;
// expect: unknown
def ZeroAsBound : Pat<(i32 (int_amdgcn_update_dpp (i32 0), i32:$x, 0x101, 15, 15, 0)), (V_MOV_B32_dpp (i32 0), $x, 0x101, 15, 15, 1)>;
// expect: unknown
def IdentityLeftOut : Pat<(i32 (int_amdgcn_update_dpp i32:$x, i32:$x, 0xe4, 15, 15, 0)), (COPY $x)>;
// expect: refuted
def SwapLeftOut : Pat<(i32 (int_amdgcn_update_dpp i32:$x, i32:$x, 0xb1, 15, 15, 0)), (COPY $x)>;
// expect: refuted
def OtherRow : Pat<(i32 (int_amdgcn_permlane16 i32:$old, i32:$x, i32:$a, i32:$b, 0, 0)), (V_PERMLANEX16_B32_e64 0, $x, 0, $a, 0, $b, $old)>;
// expect: unknown
def LeastOfConstant : Pat<(i32 (int_amdgcn_wave_reduce_umin (i32 imm:$k), 0)), (V_AND_B32 imm:$k, imm:$k)>;
// expect: refuted
def GreatestForLeast : Pat<(i32 (int_amdgcn_wave_reduce_umin i32:$x, 0)), (WAVE_REDUCE_UMAX_PSEUDO_U32 $x, (i32 0))>;
// A guard holds in the lane that is read, too.
// expect: unknown
def GuardedByteMasked : Pat<(and (i32 (int_amdgcn_readlane Byte:$x, i32:$n)), 255), (V_READLANE_B32 $x, $n)>;

// ---- Trusted<> doesn't cover a transcendental that is far off.
// expect: refuted
def RadiansAsTurns : Pat<(fsin f32:$x), (V_SIN_F32_e64 0, $x)>, Trusted<"a sine">;
// expect: refuted
def PowerFlushed : Pat<(fexp2 f32:$x), (V_EXP_F32_e64 0, $x)>, Trusted<"within an ulp">;
let Predicates = [Gfx9, Flush32] in
// expect: trusted
def PowerWhileFlushing : Pat<(fexp2 f32:$x), (V_EXP_F32_e64 0, $x)>, Trusted<"within an ulp">;
// This rule fails even where the reciprocal is exact, at a divisor of 1.
// expect: refuted
def QuotientByFloats : Pat<(udiv i32:$a, i32:$b),
  (V_CVT_U32_F32_e64 0, (V_MUL_F32_e64 0, (V_CVT_F32_U32_e32 $a), 0, (V_RCP_F32_e64 0, (V_CVT_F32_U32_e32 $b))))>,
  Trusted<"close enough">;
}

// ---- The source must keep a denormal in two places at once, after the arithmetic.
def Clamp : SDNode<"AMDGPUISD::CLAMP", SDTFPUnaryOp>;
let Predicates = [Gfx11] in
// expect: proved
def MixClamped : Pat<(Clamp (f16 (fpround (fma f32:$a, f32:$b, f32:$c)))), (V_FMA_MIXLO_F16 0, $a, 0, $b, 0, $c, 1, $a)>;

// ---- Only gfx1250's short encodings take a literal of 64 bits.
def HasWideLiterals : Predicate<"Subtarget->has64BitLiterals()">;
foreach size = ["e32", "e64"] in def V_MOV_B64_ # size : I<(ins V64:$src0), (outs V64:$vdst)>;
// expect: proved
def WideLiteral : Pat<(i64 imm:$c), (V_MOV_B64_e32 imm:$c)>, Requires<[HasWideLiterals]>;
// expect: refuted
def WideLiteralInLongEncoding : Pat<(i64 imm:$c), (V_MOV_B64_e64 imm:$c)>, Requires<[HasWideLiterals]>;
// expect: refuted
def WideLiteralOnGfx1200 : Pat<(i64 imm:$c), (V_MOV_B64_e32 imm:$c)>, Requires<[Gfx12]>;
