// Instructions of gfx11 to gfx1250, each wrong rule beside a right one. They use LLVM's intrinsics.
// Each `expect:` line gives the verdict of the rule below it. The verdicts are model-labelled.
include "llvm/Target/Target.td"

foreach i = 0...3 in def R # i : Register<"r" # i>;
class Regs<list<ValueType> types, int size> : RegisterClass<"AMDGPU", types, size, (add R0, R1, R2, R3)> {
  let Size = size;
}
def V16 : Regs<[i16, f16, bf16], 16>;
def V32 : Regs<[i32, f32, v2i16, v2f16], 32>;
def V64 : Regs<[i64, f64, v2i32, i1], 64>;
def V128 : Regs<[v4f32, v8i16, v8f16], 128>;
def V256 : Regs<[v8f32, v8i32, v16f16], 256>;
def V512 : Regs<[v16i32], 512>;
def Info : InstrInfo;
def AMDGPU : Target { let InstructionSet = Info; }

class Flag<string name> : SubtargetFeature<name, name, "true", "">;
def Twelve : SubtargetFeature<"GFX12", "Gen", "GFX12", "">;
def Newest : Flag<"HasGFX1250Insts">;
def UpperHalf : Flag<"HasBF16InlineConstFromUpperFP32">;
def : ProcessorModel<"gfx1250", NoSchedModel, [Twelve, Newest, UpperHalf]>;

class I<dag inputs, dag outputs = (outs V32:$vdst)> : Instruction {
  let Namespace = "AMDGPU";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let hasSideEffects = false;
}
class Load<dag inputs, dag outputs = (outs V32:$vdst)> : I<!con(inputs, (ins i32imm:$offset, i32imm:$cpol)), outputs> {
  let mayLoad = true;
}
defvar Words = (ins V32:$src0, V32:$src1, V32:$src2);
defvar Two = (ins i32imm:$src0_modifiers, V32:$src0, i32imm:$src1_modifiers, V32:$src1);
defvar Three = !con(Two, (ins i32imm:$src2_modifiers, V32:$src2));

// The ALU.
def V_ADD_MAX_I32_e64 : I<!con(Words, (ins i1imm:$clamp))>;
def V_PK_ADD_MIN_U16 : I<!con(Three, (ins i1imm:$clamp))>;
def V_MAD_U32_e64 : I<Words>;
def V_MAX_I64_e64 : I<(ins V64:$src0, V64:$src1), (outs V64:$vdst)>;
def V_CVT_PK_FP8_F32_gfx1250_fake16_e64 : I<!con(Two, (ins i1imm:$clamp, V32:$vdst_in))>;
def V_FMA_MIX_F32_BF16 : I<Three>;

// expect: proved
def SaturatedMax : Pat<(smax (saddsat i32:$a, i32:$b), i32:$c), (V_ADD_MAX_I32_e64 $a, $b, $c, 0)>;
// expect: refuted
def WrappedMax : Pat<(smax (add i32:$a, i32:$b), i32:$c), (V_ADD_MAX_I32_e64 $a, $b, $c, 0)>;
// expect: unknown
def ClampedMax : Pat<(smax (saddsat i32:$a, i32:$b), i32:$c), (V_ADD_MAX_I32_e64 $a, $b, $c, 1)>;
// expect: proved
def PackedMin : Pat<(int_amdgcn_pk_add_min_u16 v2i16:$a, v2i16:$b, v2i16:$c, timm:$clamp),
                    (V_PK_ADD_MIN_U16 8, $a, 8, $b, 8, $c, $clamp)>;
// expect: refuted
def SignedMin : Pat<(smin (saddsat v2i16:$a, v2i16:$b), v2i16:$c), (V_PK_ADD_MIN_U16 8, $a, 8, $b, 8, $c, 0)>;
// expect: proved
def Mad : Pat<(add (mul i32:$a, i32:$b), i32:$c), (V_MAD_U32_e64 $a, $b, $c)>;
// expect: proved
def WideMax : Pat<(smax i64:$a, i64:$b), (V_MAX_I64_e64 $a, $b)>;
// expect: refuted
def WideUnsignedMax : Pat<(umax i64:$a, i64:$b), (V_MAX_I64_e64 $a, $b)>;
// expect: proved
def Unsigned8 : Pat<(int_amdgcn_cvt_pk_fp8_f32_e5m3 f32:$a, f32:$b, i32:$old, 0),
                    (V_CVT_PK_FP8_F32_gfx1250_fake16_e64 0, $a, 0, $b, 1, $old)>;
// expect: refuted
def Signed8 : Pat<(int_amdgcn_cvt_pk_fp8_f32_e5m3 f32:$a, f32:$b, i32:$old, 0),
                  (V_CVT_PK_FP8_F32_gfx1250_fake16_e64 0, $a, 0, $b, 0, $old)>;
// expect: proved
def OneFromAbove : Pat<(fadd f32:$a, f32:$b), (V_FMA_MIX_F32_BF16 0, $a, 12, (i32 0x3f80), 0, $b)>;
// expect: refuted
def OneFromBelow : Pat<(fadd f32:$a, f32:$b), (V_FMA_MIX_F32_BF16 0, $a, 8, (i32 0x3f80), 0, $b)>;

// Other lanes.
foreach name = ["UP", "DOWN"] in def V_PERMLANE_ # name # _B32_e64 : I<Words>;
def WAVE_REDUCE_ADD_PSEUDO_U64 : I<(ins V64:$src, i32imm:$strategy), (outs V64:$sdst)>;
def V_INTERP_P10_F16_F32_inreg_fake16 : I<Three>;

// expect: proved
def Up : Pat<(i32 (int_amdgcn_permlane_up i32:$x, i32:$n, i32:$w)), (V_PERMLANE_UP_B32_e64 $x, $n, $w)>;
// expect: refuted
def UpOfCount : Pat<(i32 (int_amdgcn_permlane_up i32:$x, i32:$n, i32:$w)), (V_PERMLANE_UP_B32_e64 $n, $x, $w)>;
// expect: unknown refuted
def Down : Pat<(i32 (int_amdgcn_permlane_up i32:$x, i32:$n, i32:$w)), (V_PERMLANE_DOWN_B32_e64 $x, $n, $w)>;
// expect: proved
def WideSum : Pat<(i64 (int_amdgcn_wave_reduce_add i64:$x, timm:$how)), (WAVE_REDUCE_ADD_PSEUDO_U64 $x, $how)>;
// expect: refuted
def SumOfLowWords : Pat<(i64 (int_amdgcn_wave_reduce_add (and i64:$x, 0xffffffff), timm:$how)),
                        (WAVE_REDUCE_ADD_PSEUDO_U64 $x, $how)>;
// expect: proved
def HighNegated : Pat<(int_amdgcn_interp_inreg_p10_f16 (fneg f32:$p), f32:$i, f32:$q, -1),
                      (V_INTERP_P10_F16_F32_inreg_fake16 5, $p, 0, $i, 4, $q)>;
// The `fneg` of a pair changes only its high half.
// expect: refuted
def LowNegated : Pat<(int_amdgcn_interp_inreg_p10_f16 (fneg f32:$p), f32:$i, f32:$q, 0),
                     (V_INTERP_P10_F16_F32_inreg_fake16 1, $p, 0, $i, 0, $q)>;

// Uninterpreted accesses.
def GLOBAL_LOAD_TR_B64_w32 : Load<(ins V64:$vaddr), (outs V64:$vdst)>;
def FLAT_LOAD_MONITOR_B32 : Load<(ins V64:$vaddr)>;
def GLOBAL_LOAD_ASYNC_TO_LDS_B32 : Load<(ins V32:$vdst, V64:$vaddr), (outs)> { let mayStore = true; }

// expect: proved
def Transposed : Pat<(v2i32 (int_amdgcn_global_load_tr_b64 (add i64:$p, 8))), (GLOBAL_LOAD_TR_B64_w32 $p, 8, 0)>;
// expect: refuted
def TransposedShort : Pat<(v2i32 (int_amdgcn_global_load_tr_b64 (add i64:$p, 8))), (GLOBAL_LOAD_TR_B64_w32 $p, 4, 0)>;
// expect: proved
def Monitored : Pat<(i32 (int_amdgcn_flat_load_monitor_b32 i64:$p, timm:$c)), (FLAT_LOAD_MONITOR_B32 $p, 0, $c)>;
// expect: refuted
def PolicyDropped : Pat<(i32 (int_amdgcn_flat_load_monitor_b32 i64:$p, timm)), (FLAT_LOAD_MONITOR_B32 $p, 0, 0)>;
// The base may lie in another window than the sum.
// expect: unknown
def MonitoredOffset : Pat<(i32 (int_amdgcn_flat_load_monitor_b32 (add i64:$p, 8), timm:$c)),
                          (FLAT_LOAD_MONITOR_B32 $p, 8, $c)>;
// expect: proved
def Copy : Pat<(int_amdgcn_global_load_async_to_lds_b32 (add i64:$p, 8), (add i32:$q, 8), 0, timm:$c),
               (GLOBAL_LOAD_ASYNC_TO_LDS_B32 $q, $p, 8, $c)>;
// The offset moves both addresses.
// expect: refuted
def CopyElsewhere : Pat<(int_amdgcn_global_load_async_to_lds_b32 (add i64:$p, 8), i32:$q, 0, timm:$c),
                        (GLOBAL_LOAD_ASYNC_TO_LDS_B32 $q, $p, 8, $c)>;

// Matrix multiplies.
defvar Reuse = (ins i1imm:$matrix_a_reuse, i1imm:$matrix_b_reuse);
def V_WMMA_F32_16X16X32_F16_w32_threeaddr
  : I<!con((ins i32imm:$src0_modifiers, V256:$src0, i32imm:$src1_modifiers, V256:$src1,
                i32imm:$src2_modifiers, V256:$src2), Reuse), (outs V256:$vdst)>;
def V_SWMMAC_F32_16X16X128_FP8_FP8_w32_twoaddr
  : I<!con((ins V256:$src0, V512:$src1, V256:$srcTiedDef, V64:$src2, i32imm:$index_key_32bit), Reuse),
      (outs V256:$vdst)>;
def V_MFMA_F32_16X16X128_F8F6F4_f8_f8_e64
  : I<(ins V256:$src0, V256:$src1, V128:$src2, i32imm:$cbsz, i32imm:$blgp), (outs V128:$vdst)>;
def Inline : ComplexPattern<untyped, 1, "SelectWMMAVISrc">;
def Keyed : ComplexPattern<untyped, 2, "SelectSWMMACIndex32">;
class Dense<int negA, int signsC, dag addend, int modifiersA, int modifiersC>
  : Pat<(v8f32 (int_amdgcn_wmma_f32_16x16x32_f16 negA, v16f16:$a, 0, v16f16:$b, signsC, addend, 0, 0)),
        (V_WMMA_F32_16X16X32_F16_w32_threeaddr modifiersA, $a, 8, $b, modifiersC, $c, 0, 0)>;
class Sparse<dag index, dag result>
  : Pat<(v8f32 (int_amdgcn_swmmac_f32_16x16x128_fp8_fp8 v8i32:$a, v16i32:$b, v8f32:$c, (i64 index), 0, 0)), result>;
class Unscaled<int scale>
  : Pat<(int_amdgcn_mfma_scale_f32_16x16x128_f8f6f4 v8i32:$a, v8i32:$b, v4f32:$c, 0, 0, 0, scale, 0, scale),
        (V_MFMA_F32_16X16X128_F8F6F4_f8_f8_e64 $a, $b, $c, 0, 0)>;

// expect: proved
def NegatedFactor : Dense<-1, 0, (v8f32 V256:$c), 11, 8>;
// expect: refuted
def HalfNegatedFactor : Dense<-1, 0, (v8f32 V256:$c), 9, 8>;
// expect: proved
def FoldedAddend : Dense<0, 2, (fneg v8f32:$c), 8, 10>;
// expect: refuted
def NegatedAddend : Dense<0, 2, (v8f32 V256:$c), 8, 9>;
// expect: proved
def InlineAddend : Dense<0, 0, (v8f32 (Inline v8f32:$c)), 8, 8>;
// expect: proved
def Key : Sparse<(Keyed i64:$i, i32:$key),
                 (V_SWMMAC_F32_16X16X128_FP8_FP8_w32_twoaddr $a, $b, $c, $i, $key, 0, 0)>;
// expect: refuted
def KeyDropped : Sparse<(Keyed i64:$i), (V_SWMMAC_F32_16X16X128_FP8_FP8_w32_twoaddr $a, $b, $c, $i, 0, 0, 0)>;
// expect: proved
def ScaledByOne : Unscaled<127>;
// expect: refuted
def ScaledToNothing : Unscaled<0>;

// The contracts of the ALU's operands.
def V_BITOP3_B32_e64 : I<!con(Words, (ins i32imm:$bitop3))>;
def V_CNDMASK_B32_e64 : I<!con(Two, (ins V64:$src2))>;
def V_DOT2_F32_F16 : I<!con(Three, (ins i1imm:$clamp, i32imm:$op_sel_hi))>;
def Table : ComplexPattern<i32, 4, "SelectBITOP3", [and, or, xor]>;
def Exact : ComplexPattern<untyped, 2, "SelectVOP3ModsNonCanonicalizing">;
def Addend : ComplexPattern<untyped, 2, "SelectVOP3PModsF32">;
def Brain : ComplexPattern<untyped, 2, "SelectVOP3PMadMixBF16ModsExt">;
def Half : ComplexPattern<untyped, 2, "SelectVOP3PMadMixModsExt">;

// expect: proved
def ByTable : Pat<(Table i32:$a, i32:$b, i32:$c, i32:$t), (V_BITOP3_B32_e64 $a, $b, $c, $t)>;
// expect: refuted
def TableReversed : Pat<(Table i32:$a, i32:$b, i32:$c, i32:$t), (V_BITOP3_B32_e64 $c, $b, $a, $t)>;
// expect: proved
def IntegerSign : Pat<(select i1:$p, (i32 (Exact i32:$a, i32:$m)), i32:$b), (V_CNDMASK_B32_e64 0, $b, $m, $a, $p)>;
// expect: refuted
def IntegerSignDropped : Pat<(select i1:$p, (i32 (Exact i32:$a)), i32:$b), (V_CNDMASK_B32_e64 0, $b, 0, $a, $p)>;
// expect: proved
def DotAddend : Pat<(int_amdgcn_fdot2 v2f16:$a, v2f16:$b, (f32 (Addend f32:$c, i32:$m)), 0),
                    (V_DOT2_F32_F16 8, $a, 8, $b, $m, $c, 0, 0)>;
// expect: refuted
def DotAddendPlain : Pat<(int_amdgcn_fdot2 v2f16:$a, v2f16:$b, (f32 (Addend f32:$c)), 0),
                         (V_DOT2_F32_F16 8, $a, 8, $b, 8, $c, 0, 0)>;
// expect: proved
def BrainMix : Pat<(fma (f32 (Brain f32:$a, i32:$m)), f32:$b, f32:$c), (V_FMA_MIX_F32_BF16 $m, $a, 0, $b, 0, $c)>;
// expect: refuted
def HalfAsBrain : Pat<(fma (f32 (Half f32:$a, i32:$m)), f32:$b, f32:$c), (V_FMA_MIX_F32_BF16 $m, $a, 0, $b, 0, $c)>;

// The contracts of a scalar base.
defvar Indexed = (ins V64:$saddr, V32:$vaddr);
def FLAT_LOAD_DWORD_SADDR : Load<Indexed>;
def GLOBAL_LOAD_MONITOR_B32_SADDR : Load<Indexed>;
def GLOBAL_LOAD_ASYNC_TO_LDS_B32_SADDR : Load<!con((ins V32:$vdst), Indexed), (outs)> { let mayStore = true; }
def Base : ComplexPattern<i64, 4, "SelectGlobalSAddr">;
def BaseAndPolicy : ComplexPattern<i64, 4, "SelectGlobalSAddrCPol">;
def BaseBeforeM0 : ComplexPattern<i64, 4, "SelectGlobalSAddrCPolM0">;
def BaseAlone : ComplexPattern<i64, 3, "SelectGlobalSAddrNoIOffset">;
def FlatLoad : PatFrag<(ops node:$p), (load node:$p)> { let IsLoad = true; let AddressSpaces = [0]; }

// expect: proved
def Flat : Pat<(i32 (FlatLoad (Base i64:$s, i32:$v, i32:$o, i32:$c))), (FLAT_LOAD_DWORD_SADDR $s, $v, $o, $c)>;
// Without the contract, the offset may lead out of the window.
// expect: unknown
def FlatOffset : Pat<(i32 (FlatLoad (add (add i64:$s, (sext i32:$v)), 8))), (FLAT_LOAD_DWORD_SADDR $s, $v, 8, 0)>;
// expect: proved
def PolicyPassed : Pat<(i32 (int_amdgcn_global_load_monitor_b32 (BaseAndPolicy i64:$s, i32:$v, i32:$o, i32:$c), timm)),
                       (GLOBAL_LOAD_MONITOR_B32_SADDR $s, $v, $o, $c)>;
// expect: refuted
def PolicyLost : Pat<(i32 (int_amdgcn_global_load_monitor_b32 (Base i64:$s, i32:$v, i32:$o, i32:$c), timm)),
                     (GLOBAL_LOAD_MONITOR_B32_SADDR $s, $v, $o, $c)>;
// The operand before the last is the address itself.
// expect: unsupported
def NoPolicy : Pat<(i32 (int_amdgcn_global_load_monitor_b32 (BaseBeforeM0 i64:$s, i32:$v, i32:$o, i32:$c), timm)),
                   (GLOBAL_LOAD_MONITOR_B32_SADDR $s, $v, $o, $c)>;
// expect: proved
def IndexedCopy : Pat<(int_amdgcn_global_load_async_to_lds_b32 (BaseAlone i64:$s, i32:$v, i32:$c), i32:$q, timm:$o, timm),
                      (GLOBAL_LOAD_ASYNC_TO_LDS_B32_SADDR $q, $s, $v, $o, $c)>;
// expect: refuted
def ScaleLost : Pat<(int_amdgcn_global_load_async_to_lds_b32 (BaseAlone i64:$s, i32:$v), i32:$q, timm:$o, timm:$p),
                    (GLOBAL_LOAD_ASYNC_TO_LDS_B32_SADDR $q, $s, $v, $o, $p)>;
