// Conversions between floats and 64-bit integers, and from f64 to f16. No instruction does one alone.
include "shared/steps.td"

def NonZero : OutPatFrag<(ops node:$a), (i32 (V_MIN_U32_e64 (i32 1), $a))>;
def SignOf : OutPatFrag<(ops node:$a), (i32 (V_ASHRREV_I32_e64 (i32 31), $a))>;

// The upper word of `a << n`, with its lowest bit set if the lower word has one, rounds as `a` does.
// The rest of the shift is then added to the exponent.
class ToF32<Instruction convert> : OutPatFrag<(ops node:$a, node:$n),
  (V_LSHL_ADD_U32_e64 (i32 (V_SUB_U32_e64 (i32 32), $n)), (i32 23),
                      (f32 (convert (i32 (V_OR_B32_e64 (HighHalf (i64 (V_LSHLREV_B64_e64 $n, $a))),
                                                       (NonZero (LowHalf (i64 (V_LSHLREV_B64_e64 $n, $a)))))))))>;
def Unsigned64ToF32 : GCNPat<(f32 (uint_to_fp i64:$a)),
  (ToF32<V_CVT_F32_U32_e32> $a, (i32 (V_MIN_U32_e64 (i32 32), (i32 (V_FFBH_U32_e32 (HighHalf $a))))))>;
// The shift keeps one sign bit. It is 32 only if the lower word's sign is that of the whole.
def Signed64ToF32 : GCNPat<(f32 (sint_to_fp i64:$a)),
  (ToF32<V_CVT_F32_I32_e32> $a, (i32 (V_MIN_U32_e64
    (i32 (V_ADD_U32_e64 (i32 -1), (i32 (V_FFBH_I32_e32 (HighHalf $a))))),
    (i32 (V_ADD_U32_e64 (i32 32), (SignOf (i32 (V_XOR_B32_e64 (LowHalf $a), (HighHalf $a)))))))))>, Exact;

// Each word is exact in an f64, so only their sum rounds.
class ToF64<SDNode op, Instruction convert> : GCNPat<(f64 (op i64:$a)),
  (Plus64 (Scaled64 (f64 (convert (HighHalf $a))), (i32 32)), (i64 0x3ff0000000000000), (f64 (V_CVT_F64_U32_e32 (LowHalf $a))))>,
  Exact;
def Unsigned64ToF64 : ToF64<uint_to_fp, V_CVT_F64_U32_e32>;
def Signed64ToF64 : ToF64<sint_to_fp, V_CVT_F64_I32_e32>;

// The upper word is the number over 2^32, and the lower is what that leaves, exactly. Both conversions truncate.
class OfF32<int mods> {
  defvar upper = (f32 (V_TRUNC_F32_e32 (f32 (V_MUL_F32_e64 0, (Literal<0x2f800000>), mods, $a))));
  dag High = (i32 (V_CVT_U32_F32_e32 upper));
  dag Low = (i32 (V_CVT_U32_F32_e32 (f32 (V_FMA_F32_e64 0, (Literal<0xcf800000>), 0, upper, mods, $a))));
}
def F32ToUnsigned64 : GCNPat<(i64 (fp_to_uint f32:$a)), (VectorWords OfF32<0>.Low, OfF32<0>.High)>, Exact;
// The lower word of a negative number may need more bits than an f32 has, so the magnitude is converted.
def F32ToSigned64 : GCNPat<(i64 (fp_to_sint f32:$a)),
  (V_SUB_U64_PSEUDO (i64 (VectorWords (i32 (V_XOR_B32_e64 OfF32<2>.Low, (SignOf $a))), (i32 (V_XOR_B32_e64 OfF32<2>.High, (SignOf $a))))),
                    (i64 (VectorWords (SignOf $a), (SignOf $a))))>, Exact;

defvar Whole64 = (f64 (V_TRUNC_F64_e32 $a));
defvar Upper64 = (f64 (V_FLOOR_F64_e32 (Scaled64 Whole64, (Literal<-32>))));
class OfF64<SDNode op, Instruction convert> : GCNPat<(i64 (op f64:$a)),
  (VectorWords (i32 (V_CVT_U32_F64_e32 (Plus64 (i64 (ScalarWords (Literal<0>), (Literal<0xc1f00000>))), Upper64, Whole64))),
               (i32 (convert Upper64)))>, Exact;
def F64ToUnsigned64 : OfF64<fp_to_uint, V_CVT_U32_F64_e32>;
def F64ToSigned64 : OfF64<fp_to_sint, V_CVT_I32_F64_e32>;

foreach form = HalfForms in
let SubtargetPredicate = form.Where in {
  // The lower word counts only by being nonzero, and then the step to f32 is exact wherever it matters.
  def NarrowF64 # form : GCNPat<(f16 (fpround f64:$a)), (Narrowed16<form> (f32 (V_CVT_F32_F64_e32
    (f64 (VectorWords (i32 (V_LSHLREV_B32_e64 (i32 29), (NonZero (LowHalf $a)))), (HighHalf $a))))))>;

  // An integer that needs its upper word overflows, as does any other of its sign from 65536 up.
  def Unsigned64To # form : GCNPat<(f16 (uint_to_fp i64:$a)), (Narrowed16<form> (f32 (V_CVT_F32_U32_e32
    (i32 (V_LSHL_OR_B32_e64 (NonZero (HighHalf $a)), (i32 16), (LowHalf $a))))))>;
  def Signed64To # form : GCNPat<(f16 (sint_to_fp i64:$a)), (Narrowed16<form> (f32 (V_CVT_F32_I32_e32
    (PickBy (V_CMP_EQ_U32_e64 (SignOf (LowHalf $a)), (HighHalf $a)), (LowHalf $a),
            (i32 (V_XOR_B32_e64 (i32 0x40000000), (SignOf (HighHalf $a))))))))>;

  defvar signed = (i32 (V_CVT_I32_F32_e32 (Widened16<form> $a)));
  def "" # form # ToSigned64 : GCNPat<(i64 (fp_to_sint f16:$a)), (VectorWords signed, (SignOf signed))>;
  def "" # form # ToUnsigned64 : GCNPat<(i64 (fp_to_uint f16:$a)),
    (VectorWords (i32 (V_CVT_U32_F32_e32 (Widened16<form> $a))), (V_MOV_B32_e32 (i32 0)))>;
}
