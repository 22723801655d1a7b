// The sign of a float: copied, flipped or cleared. These are exact, so they are done on its bits.
include "AMDGPU.td"

def SignBit : OutPatFrag<(ops), (i32 (S_MOV_B32 (i32 0x80000000)))>;
def AllButSignBit : OutPatFrag<(ops), (i32 (S_MOV_B32 (i32 0x7fffffff)))>;

multiclass CopySign<SDPatternOperator op, RegisterClass pair, OutPatFrag merge> {
  def F32 : GCNPat<(f32 (op f32:$a, f32:$sign)), (merge $a, $sign)>;
  def F32FromF64 : GCNPat<(f32 (op f32:$a, f64:$sign)), (merge $a, (HighHalf $sign))>;
  def F64FromF32 : GCNPat<(f64 (op f64:$a, f32:$sign)),
                          (REG_SEQUENCE pair, (LowHalf $a), sub0, (merge (HighHalf $a), $sign), sub1)>;
  def F64 : GCNPat<(f64 (op f64:$a, f64:$sign)),
                   (REG_SEQUENCE pair, (LowHalf $a), sub0, (merge (HighHalf $a), (HighHalf $sign)), sub1)>;
}

def MergeSignScalar : OutPatFrag<(ops node:$a, node:$sign),
  (S_OR_B32 (S_AND_B32 $a, (AllButSignBit)), (S_AND_B32 $sign, (SignBit)))>;
def MergeSignVector : OutPatFrag<(ops node:$a, node:$sign), (V_BFI_B32_e64 (AllButSignBit), $a, $sign)>;

defm CopySignUniform : CopySign<UniformBinFrag<fcopysign>, SReg_64, MergeSignScalar>;
defm CopySignDivergent : CopySign<DivergentBinFrag<fcopysign>, VReg_64, MergeSignVector>;

multiclass ChangeSign<SDPatternOperator op, RegisterClass pair, Instruction logic, OutPatFrag mask> {
  def F32 : GCNPat<(f32 (op f32:$a)), (logic (mask), $a)>;
  def F64 : GCNPat<(f64 (op f64:$a)), (REG_SEQUENCE pair, (LowHalf $a), sub0, (logic (mask), (HighHalf $a)), sub1)>;
}

defm NegateUniform : ChangeSign<UniformUnaryFrag<fneg>, SReg_64, S_XOR_B32, SignBit>;
defm NegateDivergent : ChangeSign<DivergentUnaryFrag<fneg>, VReg_64, V_XOR_B32_e64, SignBit>;
defm MagnitudeUniform : ChangeSign<UniformUnaryFrag<fabs>, SReg_64, S_AND_B32, AllButSignBit>;
defm MagnitudeDivergent : ChangeSign<DivergentUnaryFrag<fabs>, VReg_64, V_AND_B32_e64, AllButSignBit>;

foreach type = [f16, v2f16] in {
  defvar sign = (i32 (S_MOV_B32 (i32 !if(type.isVector, 0x80008000, 0x8000))));
  defvar rest = (i32 (S_MOV_B32 (i32 !if(type.isVector, 0x7fff7fff, 0x7fff))));
  def NegateUniform_ # type : GCNPat<(type (UniformUnaryFrag<fneg> type:$a)), (S_XOR_B32 sign, $a)>;
  def NegateDivergent_ # type : GCNPat<(type (DivergentUnaryFrag<fneg> type:$a)), (V_XOR_B32_e64 sign, $a)>;
  def MagnitudeUniform_ # type : GCNPat<(type (UniformUnaryFrag<fabs> type:$a)), (S_AND_B32 rest, $a)>;
  def MagnitudeDivergent_ # type : GCNPat<(type (DivergentUnaryFrag<fabs> type:$a)), (V_AND_B32_e64 rest, $a)>;
  def NegatedMagnitudeUniform_ # type : GCNPat<(type (UniformUnaryFrag<fneg> (fabs type:$a))), (S_OR_B32 sign, $a)>;
  def NegatedMagnitudeDivergent_ # type : GCNPat<(type (DivergentUnaryFrag<fneg> (fabs type:$a))), (V_OR_B32_e64 sign, $a)>;
  def CopySign_ # type : GCNPat<(type (fcopysign type:$a, type:$sign)), (V_BFI_B32_e64 rest, $a, $sign)>;
}

def negated_magnitude : PatFrag<(ops node:$a), (fneg (fabs $a))>;
defm NegatedMagnitudeUniform : ChangeSign<UniformUnaryFrag<negated_magnitude>, SReg_64, S_OR_B32, SignBit>;
defm NegatedMagnitudeDivergent : ChangeSign<DivergentUnaryFrag<negated_magnitude>, VReg_64, V_OR_B32_e64, SignBit>;

// The sign moves between bit 15 and bit 31.
foreach type = [f32, f64] in {
  defvar sign = (i32 (V_LSHLREV_B32_e64 (i32 16), $sign));
  def CopySign_f16_from_ # type : GCNPat<(f16 (fcopysign f16:$a, type:$sign)), (V_BFI_B32_e64 (S_MOV_B32 (i32 0x7fff)), $a,
    (i32 (V_LSHRREV_B32_e64 (i32 16), !if(!eq(type, f32), (f32 $sign), (HighHalf $sign)))))>;
  def CopySign_ # type # _from_f16 : GCNPat<(type (fcopysign type:$a, f16:$sign)),
    !if(!eq(type, f32), (MergeSignVector $a, sign),
                        (REG_SEQUENCE VReg_64, (LowHalf $a), sub0, (MergeSignVector (HighHalf $a), sign), sub1))>;
}
