// Rules for RV32's packaged float and vendor meanings. Each `expect:` line gives the verdict of the rule below it.
include "riscv-qemu.td"

defm "" : Ops<["CV_FL1"], (outs GPR:$rd), (ins GPR:$a), "">;
defm "" : Ops<["CV_CLIP"], (outs GPR:$rd), (ins GPR:$a, uimm5:$n), "">;
defm "" : Ops<["CV_BITREV", "CV_EXTRACT", "QC_EXT", "QC_EXTU"], (outs GPR:$rd), (ins GPR:$a, uimm6:$m, uimm6:$n), "">;
defm "" : Ops<["QC_SHLADD"], (outs GPR:$rd), (ins GPR:$a, GPR:$b, uimm5:$n), "">;
defm "" : Ops<["QC_SHLSAT"], (outs GPR:$rd), (ins GPR:$a, GPR:$b), "">;
def Example : ImmLeaf<i32, [{ return uint32_t(Imm) == 0xC64A5933; }]>;
class EitherZero<SDNode op> : PatFrag<(ops node:$a, node:$b, node:$c), (op $a, $b, $c),
                                    [{ return N->getFlags().hasNoSignedZeros(); }]>;

// expect: refuted
def LeadingZerosAsIndex : Pat<(i32 (ctlz GPR:$a)), (CV_FL1 $a)>;
// expect: proved
def LeadingZerosFromIndex : Pat<(i32 (ctlz_zero_undef GPR:$a)), (XORI (CV_FL1 $a), 31)>;
// expect: refuted
def ReservedShift : Pat<(shl GPR:$a, (i32 1)), (SLLI $a, 33)>;
// expect: proved
def ClipToByte : Pat<(smax (smin GPR:$a, 127), -128), (CV_CLIP $a, 8)>;
// expect: proved
def SecondByte : Pat<(sext_inreg (srl GPR:$a, (i32 8)), i8), (CV_EXTRACT $a, 7, 8)>;
// expect: proved
def FieldEndsAtTheTop : Pat<(sra GPR:$a, (i32 28)), (CV_EXTRACT $a, 7, 28)>;

// The three results are the CV32E40P manual's own examples.
// expect: proved
def ReverseBits : Pat<(and (or Example:$a, -1), 0x0CC9A526), (CV_BITREV (i32 (COPY $a)), 0, 4)>;
// expect: proved
def ReversePairs : Pat<(and (or Example:$a, -1), 0x0CC65A19), (CV_BITREV (i32 (COPY $a)), 1, 4)>;
// expect: proved
def ReverseTriples : Pat<(and (or Example:$a, -1), 0x216B244B), (CV_BITREV (i32 (COPY $a)), 2, 4)>;

// expect: proved
def ShiftAdd : Pat<(add (shl GPR:$a, (i32 5)), GPR:$b), (QC_SHLADD $a, $b, 5)>;
// expect: refuted
def ShiftAddSwapped : Pat<(add (shl GPR:$a, (i32 5)), GPR:$b), (QC_SHLADD $b, $a, 5)>;
// expect: proved
def ShiftSaturating : Pat<(sshlsat GPR:$a, GPR:$b), (QC_SHLSAT $a, $b)>;
// expect: proved
def WidestField : Pat<(srl GPR:$a, (i32 3)), (QC_EXTU $a, 32, 3)>;
// expect: refuted
def WidthIsNoIndex : Pat<(sext_inreg GPR:$a, i8), (QC_EXT $a, 7, 0)>;

// expect: proved
def Truncate : Pat<(i32 (any_fp_to_sint FPR64:$a)), (FCVT_W_D $a, 1)>;
// expect: refuted
def TruncateToNearest : Pat<(i32 (fp_to_sint FPR64:$a)), (FCVT_W_D $a, 7)>;
// expect: proved
def ExactInAnyMode : Pat<(f64 (strict_sint_to_fp GPR:$a)), (FCVT_D_W $a, 0)>;
// expect: proved
def NegatedSum : Pat<(fneg (EitherZero<fma> FPR64:$a, FPR64:$b, FPR64:$c)), (FNMADD_D $a, $b, $c, 7)>;
// expect: refuted
def NegatedStrictSum : Pat<(fneg (EitherZero<strict_fma> FPR16:$a, FPR16:$b, (f16 FPR16:$c))), (FNMADD_H $a, $b, $c, 7)>;
// expect: refuted
def SignOfAConvertedNaN : Pat<(fcopysign FPR64:$a, FPR32:$b), (FSGNJ_D $a, (FCVT_D_S $b, 0))>;
