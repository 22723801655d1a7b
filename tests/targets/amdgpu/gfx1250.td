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
