// A float's parts: its fraction and its power of two, and the nearest whole number with ties away from zero.
include "shared/steps.td"

// Only a rule's last instruction yields results, so a pseudo splits them.
def F32Frexp : GCNPat<(ffrexp f32:$a),
  (SPLIT_B64_PSEUDO (i64 (VectorWords (f32 (V_FREXP_MANT_F32_e32 $a)), (i32 (V_FREXP_EXP_I32_F32_e32 $a)))))>;
def F64Frexp : GCNPat<(ffrexp f64:$a), (SPLIT_B96_PSEUDO (v3i32 (REG_SEQUENCE VReg_96,
  (f64 (V_FREXP_MANT_F64_e32 $a)), sub0_sub1, (i32 (V_FREXP_EXP_I32_F64_e32 $a)), sub2)))>;

// The number just below a half carries to the next whole one exactly when a half should.
def WithSignOf : OutPatFrag<(ops node:$rest, node:$magnitude, node:$sign), (i32 (V_BFI_B32_e64 $rest, $magnitude, $sign))>;
def F32Round : GCNPat<(f32 (fround f32:$a)), (V_TRUNC_F32_e32
  (f32 (V_ADD_F32_e64 0, $a, 0, (WithSignOf (Literal<0x7fffffff>), (Literal<0x3effffff>), $a))))>;
def F64Round : GCNPat<(f64 (fround f64:$a)), (V_TRUNC_F64_e32 (Plus64 $a, (i64 0x3ff0000000000000),
  (f64 (VectorWords (V_MOV_B32_e32 (i32 -1)), (WithSignOf (Literal<0x7fffffff>), (Literal<0x3fdfffff>), (HighHalf $a))))))>, Exact;

foreach form = HalfForms in
let SubtargetPredicate = form.Where in {
  def "" # form # _fround : GCNPat<(f16 (fround f16:$a)), (InForm<form, "TRUNC_F16">.Op
    0, (f16 (InForm<form, "ADD_F16">.Op 0, $a, 0, (WithSignOf (Literal<0x7fff>), (Literal<0x37ff>), $a))))>;

  def "" # form # _ffrexp : GCNPat<(ffrexp f16:$a), (SPLIT_B64_PSEUDO (i64 (VectorWords
    (f16 (InForm<form, "FREXP_MANT_F16">.Op 0, $a)),
    (i32 (V_BFE_I32_e64 (i16 (InForm<form, "FREXP_EXP_I16_F16">.Op 0, $a)), (i32 0), (i32 16))))))>;

  // The instruction reads 16 bits of the power, and 64 is as far out of range as any.
  defvar scale = InForm<form, "LDEXP_F16">.Op;
  defvar modified = (f16 (VOP3Mods f16:$a, i32:$am));
  def "" # form # _fldexp16 : GCNPat<(f16 (fldexp modified, i16:$power)), (scale $am, $a, 0, $power)>;
  def "" # form # _fldexp : GCNPat<(f16 (fldexp modified, i32:$power)),
                                   (scale $am, $a, 0, (i32 (V_MED3_I32_e64 $power, (Literal<-64>), (i32 64))))>;
}
