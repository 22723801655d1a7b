// Rules on which a proof easily goes wrong or gets stuck. Each `expect:` line gives the verdict of the rule below it.
include "AMDGPU.td"

// Poison in a buffer's data allows any value in those bytes only.
class BufferStore<dag data, dag result> : GCNPat<(int_amdgcn_raw_buffer_store data, v4i32:$r, i32:$o, i32:$s, 0), result>;
defvar HalfPoison = (v2i32 (build_vector (shl i32:$x, (i32 32)), i32:$y));
// expect: proved
def PoisonWordLeftOut : BufferStore<HalfPoison, (BUFFER_STORE_DWORDX2_OFFEN (REG_SEQUENCE VReg_64, (V_NOT_B32_e32 $x), sub0, $y, sub1), $o, $r, $s, 0)>;
// expect: refuted
def PoisonWordSwapped : BufferStore<HalfPoison, (BUFFER_STORE_DWORDX2_OFFEN (REG_SEQUENCE VReg_64, $y, sub0, $x, sub1), $o, $r, $s, 0)>;
// expect: refuted
def PoisonStoredElsewhere : BufferStore<(shl i32:$x, (i32 32)), (BUFFER_STORE_DWORD_OFFEN $x, $s, $r, $o, 0)>;

// The data comes from a lane in which the condition may differ.
// expect: refuted
def PermuteOfChosen : GCNPat<(select i1:$c, (int_amdgcn_ds_bpermute i32:$a, i32:$x), (int_amdgcn_ds_bpermute i32:$a, i32:$y)),
                             (DS_BPERMUTE_B32 $a, (V_CNDMASK_B32_e64 0, $y, 0, $x, $c), 0)>;
// expect: proved
def ChosenPermute : GCNPat<(select i1:$c, (int_amdgcn_ds_bpermute i32:$a, i32:$x), (int_amdgcn_ds_bpermute i32:$a, i32:$y)),
                           (V_CNDMASK_B32_e64 0, (DS_BPERMUTE_B32 $a, $y, 0), 0, (DS_BPERMUTE_B32 $a, $x, 0), $c)>;

// Instructions that the library lacks.
class Inst<dag inputs, dag outputs = (outs VGPR_32:$vdst)> : GCNInstruction<outputs, inputs>;
let mayLoad = true, mayStore = true in {
def DS_RSUB_RTN_U32 : Inst<(ins VGPR_32:$addr, VGPR_32:$data0)>;
foreach name = ["MSKOR_RTN_B32", "CMPST_RTN_F32"] in
  def DS_ # name : Inst<(ins VGPR_32:$addr, VGPR_32:$data0, VGPR_32:$data1)>;
}
def S_MOVK_I32 : Inst<(ins i32imm:$simm16)>;
def S_ADDK_I32 : Inst<(ins SReg_32:$src0, i32imm:$simm16)>;
let Defs = [SCC] in def S_CMPK_LT_U32 : Inst<(ins SReg_32:$sdst, i32imm:$simm16), (outs)>;
def S_BITSET0_B32 : Inst<(ins SReg_32:$src0, SReg_32:$sdst_in)>;
def V_FMAMK_F32 : Inst<(ins VGPR_32:$src0, i32imm:$imm, VGPR_32:$src1)>;
def V_FMAAK_F32 : Inst<(ins VGPR_32:$src0, VGPR_32:$src1, i32imm:$imm)>;

// expect: refuted
def SubtractReversed : GCNPat<(i32 (atomic_load_sub_local_i32 i32:$p, i32:$x)), (DS_RSUB_RTN_U32 $p, $x)>;
// expect: proved
def ClearByMask : GCNPat<(i32 (atomic_load_and_local_i32 i32:$p, (not i32:$x))), (DS_MSKOR_RTN_B32 $p, $x, (i32 0))>;
// expect: refuted
def CompareAsFloats : GCNPat<(i32 (atomic_cmp_swap_local_i32 i32:$p, i32:$c, i32:$x)), (DS_CMPST_RTN_F32 $p, $c, $x)>;

def Signed16 : ImmLeaf<i32, [{ return isInt<16>(Imm); }]>;
def Unsigned16 : ImmLeaf<i32, [{ return isUInt<16>(Imm); }]>;
// expect: refuted
def MoveUnsigned : GCNPat<(i32 Unsigned16:$k), (S_MOVK_I32 imm:$k)>;
// expect: proved
def AddSigned : GCNPat<(add i32:$x, Signed16:$k), (S_ADDK_I32 $x, imm:$k)>;
// expect: proved
def CompareUnsigned : GCNPat<(i1 (setcc i32:$x, Unsigned16:$k, SETULT)), (S_CMPK_LT_U32 $x, imm:$k)>;
// expect: proved
def ClearBit : GCNPat<(and i32:$x, (not (shl 1, i32:$n))), (S_BITSET0_B32 $n, $x)>;
// expect: proved
def LiteralFactor : GCNPat<(fma f32:$x, (f32 FP_HALF), f32:$y), (V_FMAMK_F32 $x, 0x3f000000, $y)>;
// expect: refuted
def LiteralAddend : GCNPat<(fma f32:$x, (f32 FP_HALF), f32:$y), (V_FMAAK_F32 $x, $y, 0x3f000000)>;

// Floats.
def fmul_nsz : PatFrag<(ops node:$a, node:$b), (fmul $a, $b), [{ return N->getFlags().hasNoSignedZeros(); }]>;
def Quiet : PatLeaf<(f32 VGPR_32:$x), [{ return CurDAG->isKnownNeverSNaN(Op); }]>;
def Keeping : Predicate<"MF->getInfo<SIMachineFunctionInfo>()->getMode().FP32Denormals == DenormalMode::getIEEE()">;
// expect: proved
def PlusZeroUnderNsz : GCNPat<(fmul_nsz f32:$x, f32:$y), (V_FMA_F32_e64 0, $x, 0, $y, 0, (i32 0), 0, 0)>;
// expect: proved
def OtherFactorNegated : GCNPat<(fma (fneg f32:$x), f32:$y, f32:$z), (V_FMA_F32_e64 0, $x, 1, $y, 0, $z, 0, 0)>;
// expect: refuted
def RoundsTwice : GCNPat<(fma f16:$x, f16:$y, f16:$z), (V_FMA_MIXLO_F16 8, $x, 8, $y, 8, $z, 0, (i32 (IMPLICIT_DEF)))>;
let OtherPredicates = [Keeping] in {
// Wrong for a denormal, whether omod applies or is ignored.
// expect: refuted
def HalvedByOmod : GCNPat<(fmul_nsz (fadd f32:$x, f32:$y), (f32 FP_HALF)), (V_ADD_F32_e64 0, $x, 0, $y, 0, 3)>;
// expect: proved
def QuietAlready : GCNPat<(fcanonicalize Quiet:$x), (COPY $x)>;
}
// expect: refuted
def QuietNaNDropped : GCNPat<(fminimum Quiet:$x, Quiet:$y), (V_MIN_F32_e64 0, $x, 0, $y, 0, 0)>;

// Products and quotients.
def Fits24 : PatLeaf<(i32 VGPR_32:$x), [{ return CurDAG->computeKnownBits(Op).countMaxActiveBits() <= 24; }]>;
def OneBit : PatLeaf<(i32 VGPR_32:$x), [{ return CurDAG->isKnownToBeAPowerOfTwo(Op); }]>;
// expect: proved
def HighOf24 : GCNPat<(mulhu Fits24:$x, Fits24:$y), (V_MUL_HI_U32_U24_e64 $x, $y)>;
// expect: refuted
def HighOf24Signed : GCNPat<(mulhu Fits24:$x, Fits24:$y), (V_MUL_HI_I32_I24_e64 $x, $y)>;
// expect: proved
def Third : GCNPat<(udiv i32:$x, (i32 3)), (V_LSHRREV_B32_e64 (i32 1), (V_MUL_HI_U32_e64 $x, (i32 0xaaaaaaab)))>;
// expect: refuted
def AlmostThird : GCNPat<(udiv i32:$x, (i32 3)), (V_MUL_HI_U32_e64 $x, (i32 0x55555556))>;
// expect: proved
def OneBitLowered : GCNPat<(and OneBit:$x, (add OneBit:$x, -1)), (V_MOV_B32_e32 (i32 0))>;

// The sum's NaN must be the one that the result passes on.
// expect: proved
def ExpOfSum : GCNPat<(f32 (AMDGPUexp (f32 (fadd f32:$x, f32:$y)))), (V_EXP_F32_e32 (V_ADD_F32_e32 $x, $y))>;
