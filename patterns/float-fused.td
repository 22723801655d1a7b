// Multiply-adds that take in a neighbouring node: a contracted product, or an f16 operand's extension.
include "shared/floats.td"

defvar WhenContracts = [{ return N->getFlags().hasAllowContract(); }];
let HasOneUse = true in
def contract_fmul : BinaryFragment<fmul, WhenContracts>;
def contract_fadd : BinaryFragment<fadd, WhenContracts>;
def contract_fsub : BinaryFragment<fsub, WhenContracts>;

class Contracted : Trusted<"`contract` on a product and on its sum allows one rounding for both", false>;

// `negated` is the modifiers that negate an operand.
multiclass Contract<ValueType type, Instruction inst, ComplexPattern mods = VOP3Mods, int negated = 1> {
  defvar a = (type (mods type:$a, i32:$am));
  defvar b = (type (mods type:$b, i32:$bm));
  defvar c = (type (mods type:$c, i32:$cm));
  def Sum : GCNPat<(contract_fadd (contract_fmul a, b), c), (inst $am, $a, $bm, $b, $cm, $c)>, Contracted;
  let AddedComplexity = 10 in
  def Less : GCNPat<(contract_fsub (contract_fmul a, b), type:$c), (inst $am, $a, $bm, $b, negated, $c)>, Contracted;
  def From : GCNPat<(contract_fsub c, (contract_fmul type:$a, b)), (inst negated, $a, $bm, $b, $cm, $c)>, Contracted;
}

defm ContractF32 : Contract<f32, V_FMA_F32_e64>;
defm ContractF64 : Contract<f64, V_FMA_F64_e64>;
defm ContractPair : Contract<v2f16, V_PK_FMA_F16, VOP3PMods, 11>;
foreach form = HalfForms in
  let SubtargetPredicate = form.Where in
  defm Contract # form : Contract<f16, InForm<form, "FMA_F16_gfx9">.Op>;

// One operand at least is an extended f16. The result may be rounded again, to an f16.
multiclass Mix<SDNode op, string name> {
  foreach extended = ["a", "c"] in {
    defvar factor = !if(!eq(extended, "a"), VOP3PMadMixModsExt, VOP3PMadMixMods);
    defvar addend = !if(!eq(extended, "c"), VOP3PMadMixModsExt, VOP3PMadMixMods);
    defvar source = (f32 (op (f32 (factor f32:$a, i32:$am)), (f32 (VOP3PMadMixMods f32:$b, i32:$bm)),
                             (f32 (addend f32:$c, i32:$cm))));
    let AddedComplexity = !if(!eq(extended, "a"), 2, 1) in
    def _ # extended : GCNPat<source, (!cast<Instruction>("V_" # name # "_MIX_F32") $am, $a, $bm, $b, $cm, $c)>;
  }
  def Narrowed : GCNPat<
    (f16 (fpround (HasOneUseTernaryOp<op> (f32 (VOP3PMadMixMods f32:$a, i32:$am)), (f32 (VOP3PMadMixMods f32:$b, i32:$bm)),
                                          (f32 (VOP3PMadMixMods f32:$c, i32:$cm))))),
    (!cast<Instruction>("V_" # name # "_MIXLO_F16") $am, $a, $bm, $b, $cm, $c, 0, (i32 (IMPLICIT_DEF)))>;
}

let SubtargetPredicate = HasFmaMixInsts in
defm FmaMix : Mix<fma, "FMA">;
let SubtargetPredicate = HasMadMixInsts, OtherPredicates = [NoFP32Denormals, NoFP16Denormals] in
defm MadMix : Mix<fmad, "MAD">;
