// Exponentials, logarithms, sines and cosines, from the hardware's approximations. docs/library.md has their errors.
include "shared/steps.td"
include "shared/floats.td"

class Approximated : Expansion<"the function is approximated, as by LLVM">;

// The f32 instructions have no denormals, so one that would arise is scaled by 2^32.
defvar ExpScale = (PickBy (V_CMP_GT_F32_e64 0, (Literal<0xc2fc0000>), 0, $a), (i32 (V_MOV_B32_e32 (i32 -32))), (i32 0));
def F32Exp2 : GCNPat<(f32 (fexp2 f32:$a)),
  (Scaled32 (f32 (V_EXP_F32_e32 (f32 (V_SUB_F32_e64 0, $a, 0, (f32 (V_CVT_F32_I32_e32 ExpScale)))))), ExpScale)>, Approximated;

defvar LogScale = (PickBy (V_CMP_GT_F32_e64 0, (Literal<0x00800000>), 2, $a), (i32 32), (i32 0));
defvar Log2 = (f32 (V_SUB_F32_e64 0, (f32 (V_LOG_F32_e32 (Scaled32 $a, LogScale))), 0, (f32 (V_CVT_F32_I32_e32 LogScale))));
def F32Log2 : GCNPat<(f32 (flog2 f32:$a)), Log2>, Approximated;

// `high` + `low` is the binary logarithm of the base. Both are positive, so that an infinity makes no NaN.
multiclass Exponential<SDNode op, int high, int low> {
  // The power splits into a whole part, kept within 256, and a rest that is computed more exactly.
  defvar bound = (Literal<0x43800000>);
  defvar whole = (f32 (V_RNDNE_F32_e32 (f32 (V_MED3_F32_e64 0, (f32 (V_MUL_F32_e64 0, (Literal<high>), 0, $a)), 1, bound, 0, bound))));
  defvar rest = (Plus32 (Literal<low>), $a, (f32 (V_FMA_F32_e64 0, (Literal<high>), 0, $a, 1, whole)));
  def F32 : GCNPat<(f32 (op f32:$a)), (Scaled32 (f32 (V_EXP_F32_e32 rest)), (i32 (V_CVT_I32_F32_e32 whole)))>, Approximated;
  foreach form = HalfForms in
    let SubtargetPredicate = form.Where in
    def "" # form : GCNPat<(f16 (op f16:$a)),
      (Narrowed16<form> (f32 (V_EXP_F32_e32 (f32 (V_MUL_F32_e32 (i32 high), (Widened16<form> $a))))))>, Approximated;
}
defm Exp : Exponential<fexp, 0x3fb8aa3b, 0x32a57060>;
defm Exp10 : Exponential<fexp10, 0x40549a78, 0x33979a37>;

// `high` + `low` is the logarithm of 2, and so is the f16 `half`.
multiclass Logarithm<SDNode op, int high, int low, int half> {
  def F32 : GCNPat<(f32 (op f32:$a)), (Plus32 (Literal<high>), Log2, (f32 (V_MUL_F32_e32 (i32 low), Log2)))>, Approximated;
  foreach form = HalfForms in
    let SubtargetPredicate = form.Where in
    def "" # form : GCNPat<(f16 (op f16:$a)),
      (InForm<form, "MUL_F16">.Op 0, (Literal<half>), 0, (f16 (InForm<form, "LOG_F16">.Op 0, $a)))>, Approximated;
}
defm Log : Logarithm<flog, 0x3f317217, 0x3377d1cf, 0x398c>;
defm Log10 : Logarithm<flog10, 0x3e9a209a, 0x3284fbcf, 0x34d1>;

// The instructions take turns, and 1/2π is an inline constant.
multiclass Circular<SDNode op, string name> {
  def F32 : GCNPat<(f32 (op (f32 (VOP3Mods f32:$a, i32:$am)))),
    (!cast<Instruction>("V_" # name # "_F32_e32") (f32 (V_MUL_F32_e64 0, (i32 0x3e22f983), $am, $a)))>, Approximated;
  foreach form = HalfForms in
    let SubtargetPredicate = form.Where in
    def "" # form : GCNPat<(f16 (op f16:$a)),
      (InForm<form, name # "_F16">.Op 0, (f16 (InForm<form, "MUL_F16">.Op 0, (i32 0x3118), 0, $a)))>, Approximated;
}
defm Sine : Circular<fsin, "SIN">;
defm Cosine : Circular<fcos, "COS">;

foreach form = HalfForms in
let SubtargetPredicate = form.Where in {
  def Exp2 # form : FloatUnary<fexp2, f16, InForm<form, "EXP_F16">.Op>, Approximated;
  def "Log2" # form : FloatUnary<flog2, f16, InForm<form, "LOG_F16">.Op>, Approximated;
}
