// Division and square roots. Each refines the hardware's approximation until it is exact or correctly rounded.
include "shared/steps.td"

class Refined : Expansion<"it refines an approximation">;

// 2^32 / b, and one step of Newton's method. The estimate is never too large: its factor is 5 * 2^-24 short,
// and the reciprocal and the two roundings add at most 4 * 2^-24.
defvar Estimate = (i32 (V_CVT_U32_F32_e32 (f32 (V_MUL_F32_e32 (i32 0x4f7ffffb),
                                                              (f32 (V_RCP_IFLAG_F32_e32 (f32 (V_CVT_F32_U32_e32 $b))))))));
defvar Shortfall = (i32 (V_MUL_LO_U32_e64 (i32 (V_SUB_U32_e64 (i32 0), $b)), Estimate));
defvar Inverse = (i32 (V_ADD_U32_e64 Estimate, (i32 (V_MUL_HI_U32_e64 Estimate, Shortfall))));

// This quotient is at most 2 too small. An unsigned minimum subtracts b only where that doesn't wrap.
defvar Quotient0 = (i32 (V_MUL_HI_U32_e64 $a, Inverse));
defvar Rest0 = (i32 (V_SUB_U32_e64 $a, (i32 (V_MUL_LO_U32_e64 Quotient0, $b))));
def Reduced : OutPatFrag<(ops node:$rest, node:$b), (i32 (V_MIN_U32_e64 $rest, (i32 (V_SUB_U32_e64 $rest, $b))))>;
def Counted : OutPatFrag<(ops node:$quotient, node:$rest, node:$b),
  (PickBy (V_CMP_GE_U32_e64 $rest, $b), (i32 (V_ADD_U32_e64 (i32 1), $quotient)), $quotient)>;

def Divide : GCNPat<(udiv i32:$a, i32:$b), (Counted (Counted Quotient0, Rest0, $b), (Reduced Rest0, $b), $b)>, Refined;
def Remainder : GCNPat<(urem i32:$a, i32:$b), (Reduced (Reduced Rest0, $b), $b)>, Refined;

// Below 2^20, a + 0.5 is further from a multiple of b than the reciprocal's error reaches.
foreach op = [udiv, urem] in
  def narrow_ # op : BinaryFragment<op, [{
    return CurDAG->computeKnownBits(N->getOperand(0)).countMaxActiveBits() <= 20
        && CurDAG->computeKnownBits(N->getOperand(1)).countMaxActiveBits() <= 20;
  }]>;
defvar NarrowQuotient = (i32 (V_CVT_U32_F32_e32
  (f32 (V_MUL_F32_e64 0, (f32 (V_ADD_F32_e64 0, (i32 0x3f000000), 0, (f32 (V_CVT_F32_U32_e32 $a)))),
                      0, (f32 (V_RCP_IFLAG_F32_e32 (f32 (V_CVT_F32_U32_e32 $b))))))));
def DivideNarrow : GCNPat<(narrow_udiv i32:$a, i32:$b), NarrowQuotient>, Refined;
def RemainderNarrow : GCNPat<(narrow_urem i32:$a, i32:$b),
                             (V_SUB_U32_e64 $a, (i32 (V_MUL_U32_U24_e64 NarrowQuotient, $b)))>, Refined;

// One step of Newton's method for the reciprocal of b, and one for the quotient of a and b.
def Closer32 : OutPatFrag<(ops node:$r, node:$b), (Plus32 (Minus32 $b, $r, (i32 0x3f800000)), $r, $r)>;
def Closer64 : OutPatFrag<(ops node:$r, node:$b), (Plus64 (Minus64 $b, $r, (i64 0x3ff0000000000000)), $r, $r)>;
def Corrected32 : OutPatFrag<(ops node:$q, node:$r, node:$a, node:$b), (Plus32 (Minus32 $b, $q, $a), $r, $q)>;
def Corrected64 : OutPatFrag<(ops node:$q, node:$r, node:$a, node:$b), (Plus64 (Minus64 $b, $q, $a), $r, $q)>;
class Product64<dag a, dag b> { dag Value = (Plus64 a, b, (i64 0)); }

// The operands are scaled so that no step overflows, and the last instruction sees to zeros, infinities and NaNs.
defvar Below32 = (V_DIV_SCALE_F32_e64 0, $b, 0, $b, 0, $a);
defvar Above32 = (f32 (V_DIV_SCALE_F32_e32 $a, $b, $a));
defvar Inverse32 = (Closer32 (f32 (V_RCP_F32_e32 Below32)), Below32);
defvar Quotient32 = (Corrected32 (f32 (V_MUL_F32_e64 0, Above32, 0, Inverse32)), Inverse32, Above32, Below32);
let OtherPredicates = [KeepsFP32Denormals] in
def F32Divide : GCNPat<(fdiv f32:$a, f32:$b),
  (V_DIV_FIXUP_F32_e64 0, (f32 (V_DIV_FMAS_F32_e64 0, (Minus32 Below32, Quotient32, Above32), 0, Inverse32, 0, Quotient32)),
                       0, $b, 0, $a)>, Refined;

// Those steps need denormals. LLVM switches them on for a moment, and this computes in f64.
defvar WideA = (f64 (V_CVT_F64_F32_e32 $a));
defvar WideB = (f64 (V_CVT_F64_F32_e32 $b));
defvar WideInverse = (Closer64 (f64 (V_RCP_F64_e32 WideB)), WideB);
let OtherPredicates = [FlushesSomeFP32Denormals] in
def F32DivideFlushing : GCNPat<(fdiv f32:$a, f32:$b),
  (V_DIV_FIXUP_F32_e64 0, (f32 (V_CVT_F32_F64_e32 (Corrected64 Product64<WideA, WideInverse>.Value, WideInverse, WideA, WideB))),
                       0, $b, 0, $a)>, Refined;

class Division64<dag a, dag b> {
  defvar below = (V_DIV_SCALE_F64_e64 0, b, 0, b, 0, a);
  defvar above = (f64 (V_DIV_SCALE_F64_e32 a, b, a));
  defvar inverse = (Closer64 (Closer64 (f64 (V_RCP_F64_e32 below)), below), below);
  defvar quotient = Product64<above, inverse>.Value;
  dag Quotient = (f64 (V_DIV_FMAS_F64_e64 0, (Minus64 below, quotient, above), 0, inverse, 0, quotient));
}
let OtherPredicates = [KeepsFP64Denormals] in
def F64Divide : GCNPat<(fdiv f64:$a, f64:$b),
                       (V_DIV_FIXUP_F64_e64 0, Division64<(f64 $a), (f64 $b)>.Quotient, 0, $b, 0, $a)>, Refined;

// Scaling both operands until their exponents are opposite keeps the remainder and the reciprocal normal.
defvar Centring = (i32 (V_ASHRREV_I32_e64 (i32 1), (i32 (V_SUB_U32_e64
  (i32 (V_SUB_U32_e64 (i32 0), (i32 (V_FREXP_EXP_I32_F64_e32 $a)))), (i32 (V_FREXP_EXP_I32_F64_e32 $b))))));
let OtherPredicates = [FlushesSomeFP64Denormals] in
def F64DivideFlushing : GCNPat<(fdiv f64:$a, f64:$b),
  (V_DIV_FIXUP_F64_e64 0, Division64<(Scaled64 $a, Centring), (Scaled64 $b, Centring)>.Quotient, 0, $b, 0, $a)>, Refined;

// Each candidate's neighbours are tried: the sign of x - s * n says on which side of their midpoint the root is.
// A small x is scaled first, since the instruction flushes denormals and so may those differences.
defvar IsSmall32 = (V_CMP_GT_F32_e64 0, (Literal<0x1f800000>), 0, $a);
defvar Radicand32 = (Scaled32 $a, (PickBy IsSmall32, (i32 64), (i32 0)));
defvar Root32 = (f32 (V_SQRT_F32_e32 Radicand32));
defvar Under32 = (i32 (V_ADD_U32_e64 (i32 -1), Root32));
defvar Over32 = (i32 (V_ADD_U32_e64 (i32 1), Root32));
defvar Nearest32 = (PickBy (V_CMP_LT_F32_e64 0, (i32 0), 0, (Minus32 Over32, Root32, Radicand32)), Over32,
                           (PickBy (V_CMP_GE_F32_e64 0, (i32 0), 0, (Minus32 Under32, Root32, Radicand32)), Under32, Root32));
def F32Root : GCNPat<(f32 (fsqrt f32:$a)),
  (V_LDEXP_F32_e64 0, Nearest32, 0, (PickBy IsSmall32, (i32 (V_MOV_B32_e32 (i32 -32))), (i32 0)))>, Refined;

// Goldschmidt's iteration for the root and half its reciprocal, then two corrections. It fails on 0 and infinity.
defvar IsSmall64 = (V_CMP_GT_F32_e64 0, (Literal<0x10000000>), 2, (HighHalf $a));
defvar Radicand64 = (f64 (V_LDEXP_F64_e64 0, $a, 0, (PickBy IsSmall64, (i32 (V_MOV_B32_e32 (i32 256))), (i32 0))));
defvar OneHalf = (i64 0x3fe0000000000000);
defvar Root0 = Product64<Radicand64, (f64 (V_RSQ_F64_e32 Radicand64))>.Value;
defvar Slope0 = Product64<OneHalf, (f64 (V_RSQ_F64_e32 Radicand64))>.Value;
defvar Error0 = (Minus64 Slope0, Root0, OneHalf);
defvar Root1 = (Plus64 Root0, Error0, Root0);
defvar Slope1 = (Plus64 Slope0, Error0, Slope0);
defvar Root2 = (Corrected64 Root1, Slope1, Radicand64, Root1);
defvar Root64 = (f64 (V_LDEXP_F64_e64 0, (Corrected64 Root2, Slope1, Radicand64, Root2),
                                      0, (PickBy IsSmall64, (i32 (V_MOV_B32_e32 (i32 -128))), (i32 0))));
defvar IsOwnRoot = (V_CMP_CLASS_F64_e64 0, Radicand64, (Literal<0x260>));
def F64Root : GCNPat<(f64 (fsqrt f64:$a)), (VectorWords (PickBy IsOwnRoot, (LowHalf Radicand64), (LowHalf Root64)),
                                                        (PickBy IsOwnRoot, (HighHalf Radicand64), (HighHalf Root64)))>,
              Refined;

foreach form = HalfForms in
let SubtargetPredicate = form.Where in {
  defvar a = (Widened16<form> $a);
  defvar b = (Widened16<form> $b);
  defvar inverse = (f32 (V_RCP_F32_e32 b));
  defvar quotient = (Corrected32 (f32 (V_MUL_F32_e64 0, a, 0, inverse)), inverse, a, b);
  def "" # form # _fdiv : GCNPat<(fdiv f16:$a, f16:$b),
    (InForm<form, "DIV_FIXUP_F16_gfx9">.Op 0, (Narrowed16<form> quotient), 0, $b, 0, $a)>, Refined;
  def "" # form # _fsqrt : GCNPat<(f16 (fsqrt (f16 (VOP3Mods f16:$a, i32:$am)))), (InForm<form, "SQRT_F16">.Op $am, $a)>,
                           Expansion<"LLVM takes the instruction to be correctly rounded">;
}
