// The hardware's approximations. AMDGPU's own nodes are defined as these; a generic node needs `afn`.
include "AMDGPU.td"

class Approximation<SDPatternOperator op, Instruction inst>
    : GCNPat<(f32 (op (f32 (VOP3Mods f32:$a, i32:$am)))), (inst $am, $a)>;

def HardwareReciprocal : Approximation<AMDGPUrcp, V_RCP_F32_e64>;
def HardwareReciprocalRoot : Approximation<AMDGPUrsq, V_RSQ_F32_e64>;
def HardwareLog : Approximation<AMDGPUlog, V_LOG_F32_e64>;
def HardwareExp : Approximation<AMDGPUexp, V_EXP_F32_e64>;

defvar WhenApproximate = [{ return N->getFlags().hasApproximateFuncs(); }];
def ApproximateDivide : BinaryFragment<fdiv, WhenApproximate>;
def ApproximatePow : BinaryFragment<fpow, WhenApproximate>;
def ApproximateRoot : UnaryFragment<fsqrt, WhenApproximate>;
def ApproximateReciprocal : PatFrag<(ops node:$a), (ApproximateDivide FP_ONE, $a)>;
def ApproximateReciprocalRoot : PatFrags<(ops node:$a), [(ApproximateReciprocal (ApproximateRoot $a)),
                                                         (AMDGPUrcp (ApproximateRoot $a))]>;

defvar Inexact = "`afn` allows an approximation: the instruction isn't correctly rounded, and has no denormals";
def Reciprocal : Approximation<ApproximateReciprocal, V_RCP_F32_e64>, Trusted<Inexact>;
def ReciprocalRoot : Approximation<ApproximateReciprocalRoot, V_RSQ_F32_e64>, Trusted<Inexact>;
def SquareRoot : Approximation<ApproximateRoot, V_SQRT_F32_e64>, Trusted<Inexact>;

def Quotient : GCNPat<(f32 (ApproximateDivide (f32 (VOP3Mods f32:$a, i32:$am)), f32:$b)),
                      (V_MUL_F32_e64 $am, $a, 0, (V_RCP_F32_e32 $b))>, Trusted<Inexact, false>;

foreach form = HalfForms in
  let SubtargetPredicate = form.Where in
  def Quotient # form : GCNPat<(f16 (ApproximateDivide f16:$a, f16:$b)),
    (InForm<form, "MUL_F16">.Op 0, $a, 0, (f16 (InForm<form, "RCP_F16">.Op 0, $b)))>,
    Trusted<"`afn` allows a product with the approximate reciprocal", false>;

// The legacy multiply makes x to the 0 and 1 to the y come out as 1.
def Power : GCNPat<(f32 (ApproximatePow (f32 (VOP3Mods f32:$x, i32:$xm)), (f32 (VOP3Mods f32:$y, i32:$ym)))),
                   (V_EXP_F32_e32 (V_MUL_LEGACY_F32_e64 $ym, $y, 0, (V_LOG_F32_e64 $xm, $x)))>,
            Trusted<"`afn` is taken to allow exp2(y * log2(x)), which is inexact, and a NaN for a negative x">;
