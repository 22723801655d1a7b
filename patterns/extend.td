// Extensions and truncations. A 16-bit value's register holds anything in its upper half.
include "AMDGPU.td"

class MaskToInteger<int value> : OutPatFrag<(ops node:$mask), (i32 (V_CNDMASK_B32_e64 0, (i32 0), 0, (i32 value), $mask))>;

multiclass ExtendBit<SDPatternOperator op, int low, int high> {
  foreach type = [i16, i32] in {
    def To # type.Size : GCNPat<(type (op i1:$a)), (V_CNDMASK_B32_e64 0, (i32 0), 0, (i32 low), $a)>;
    def To # type.Size # Uniform : GCNPat<(type (UniformUnaryFrag<op> SCC)), (S_CSELECT_B32 (i32 low), (i32 0))>;
  }
  def To64 : GCNPat<(i64 (op i1:$a)), (REG_SEQUENCE VReg_64, (MaskToInteger<low> $a), sub0,
    !if(high, (MaskToInteger<high> $a), (V_MOV_B32_e32 (i32 0))), sub1)>;
  def To64Uniform : GCNPat<(i64 (UniformUnaryFrag<op> SCC)), (S_CSELECT_B64 (i64 low), (i64 0))>;
}

defm ZextBit : ExtendBit<zext, 1, 0>;
defm AnyextBit : ExtendBit<anyext, 1, 0>;
defm SextBit : ExtendBit<sext, -1, -1>;

def Zext16Uniform : GCNPat<(i32 (UniformUnaryFrag<zext> i16:$a)), (S_AND_B32 (S_MOV_B32 (i32 0xffff)), $a)>;
def Zext16Divergent : GCNPat<(i32 (DivergentUnaryFrag<zext> i16:$a)), (V_BFE_U32_e64 $a, (i32 0), (i32 16))>;
def Sext16Uniform : GCNPat<(i32 (UniformUnaryFrag<sext> i16:$a)), (S_SEXT_I32_I16 $a)>;
def Sext16Divergent : GCNPat<(i32 (DivergentUnaryFrag<sext> i16:$a)), (V_BFE_I32_e64 $a, (i32 0), (i32 16))>;
def Anyext16 : GCNPat<(i32 (anyext i16:$a)), (COPY $a)>;

multiclass ExtendWord<SDPatternOperator op, dag scalarHigh, dag vectorHigh> {
  def Uniform : GCNPat<(i64 (UniformUnaryFrag<op> i32:$a)), (REG_SEQUENCE SReg_64, $a, sub0, scalarHigh, sub1)>;
  def Divergent : GCNPat<(i64 (DivergentUnaryFrag<op> i32:$a)), (REG_SEQUENCE VReg_64, $a, sub0, vectorHigh, sub1)>;
}

defm Zext32 : ExtendWord<zext, (S_MOV_B32 (i32 0)), (V_MOV_B32_e32 (i32 0))>;
defm Sext32 : ExtendWord<sext, (S_ASHR_I32 $a, (i32 31)), (V_ASHRREV_I32_e64 (i32 31), $a)>;
defm Anyext32 : ExtendWord<anyext, (i32 (IMPLICIT_DEF)), (i32 (IMPLICIT_DEF))>;

// The lowest bits of a register, sign-extended to 64.
class SignedLowBits<int size> : OutPatFrag<(ops node:$a), (i32 (V_BFE_I32_e64 $a, (i32 0), (i32 size)))>;
def WithSign : OutPatFrag<(ops node:$low),
                          (REG_SEQUENCE VReg_64, $low, sub0, (V_ASHRREV_I32_e64 (i32 31), $low), sub1)>;
def Widened : OutPatFrag<(ops node:$a), (i64 (REG_SEQUENCE SReg_64, $a, sub0, (i32 (IMPLICIT_DEF)), sub1))>;

// S_BFE takes the width in bits 16 and up.
def Zext16To64Uniform : GCNPat<(i64 (UniformUnaryFrag<zext> i16:$a)), (S_BFE_U64 (Widened $a), (i32 0x100000))>;
def Sext16To64Uniform : GCNPat<(i64 (UniformUnaryFrag<sext> i16:$a)), (S_BFE_I64 (Widened $a), (i32 0x100000))>;
def Zext16To64Divergent : GCNPat<(i64 (DivergentUnaryFrag<zext> i16:$a)),
  (REG_SEQUENCE VReg_64, (V_BFE_U32_e64 $a, (i32 0), (i32 16)), sub0, (V_MOV_B32_e32 (i32 0)), sub1)>;
def Sext16To64Divergent : GCNPat<(i64 (DivergentUnaryFrag<sext> i16:$a)), (WithSign (SignedLowBits<16> $a))>;
def Anyext16To64Uniform : GCNPat<(i64 (UniformUnaryFrag<anyext> i16:$a)), (Widened $a)>;
def Anyext16To64Divergent : GCNPat<(i64 (DivergentUnaryFrag<anyext> i16:$a)),
                                   (REG_SEQUENCE VReg_64, $a, sub0, (i32 (IMPLICIT_DEF)), sub1)>;

class SextInRegFragment<ValueType from, code guard> : PatFrag<(ops node:$a), (sext_inreg $a, from), guard>;

multiclass SignExtendInPlace<ValueType from, dag scalar> {
  def Uniform : GCNPat<(i32 (SextInRegFragment<from, WhenUniform> i32:$a)), scalar>;
  def Divergent : GCNPat<(i32 (SextInRegFragment<from, WhenDivergent> i32:$a)),
                         (V_BFE_I32_e64 $a, (i32 0), (i32 from.Size))>;
}

defm SextInReg1 : SignExtendInPlace<i1, (S_BFE_I32 $a, (i32 0x10000))>;
defm SextInReg8 : SignExtendInPlace<i8, (S_SEXT_I32_I8 $a)>;
defm SextInReg16 : SignExtendInPlace<i16, (S_SEXT_I32_I16 $a)>;

foreach from = [i1, i8, i16, i32] in {
  def SextInReg # from.Size # To64Uniform : GCNPat<(i64 (SextInRegFragment<from, WhenUniform> i64:$a)),
                                                   (S_BFE_I64 $a, (i32 !shl(from.Size, 16)))>;
  def SextInReg # from.Size # To64Divergent : GCNPat<(i64 (SextInRegFragment<from, WhenDivergent> i64:$a)),
    (WithSign !if(!eq(from, i32), (LowHalf $a), (SignedLowBits<from.Size> (LowHalf $a))))>;
}

def Trunc64To32 : GCNPat<(i32 (trunc i64:$a)), (EXTRACT_SUBREG $a, sub0)>;
def Trunc64To16 : GCNPat<(i16 (trunc i64:$a)), (EXTRACT_SUBREG $a, sub0)>;
def Trunc32To16 : GCNPat<(i16 (trunc i32:$a)), (COPY $a)>;
foreach type = [i16, i32] in {
  def Trunc # type.Size # ToBit : GCNPat<(i1 (trunc type:$a)), (V_CMP_EQ_U32_e64 (V_AND_B32_e64 (i32 1), $a), (i32 1))>;
  def Trunc # type.Size # ToBitUniform : GCNPat<(i1 (UniformUnaryFrag<trunc> type:$a)),
                                                (S_CMP_EQ_U32 (S_AND_B32 (i32 1), $a), (i32 1))>;
}
def Trunc64ToBit : GCNPat<(i1 (trunc i64:$a)), (V_CMP_EQ_U32_e64 (V_AND_B32_e64 (i32 1), (LowHalf $a)), (i32 1))>;
def Trunc64ToBitUniform : GCNPat<(i1 (UniformUnaryFrag<trunc> i64:$a)),
                                 (S_CMP_EQ_U32 (S_AND_B32 (i32 1), (LowHalf $a)), (i32 1))>;
