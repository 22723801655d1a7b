// f16 arithmetic, alone and in pairs.
include "shared/floats.td"

foreach form = HalfForms in
let SubtargetPredicate = form.Where in {
  foreach row = [["ffloor", "FLOOR"], ["fceil", "CEIL"], ["ftrunc", "TRUNC"], ["froundeven", "RNDNE"],
                 ["frint", "RNDNE"], ["fnearbyint", "RNDNE"]] in
    def "" # form # _ # row[0] : FloatUnary<!cast<SDNode>(row[0]), f16, InForm<form, row[1] # "_F16">.Op>;
  foreach row = [["fadd", "ADD"], ["fsub", "SUB"], ["fmul", "MUL"], ["fminnum", "MIN"], ["fmaxnum", "MAX"]] in
    def "" # form # _ # row[0] : FloatBinary<!cast<SDNode>(row[0]), f16, InForm<form, row[1] # "_F16">.Op>;
  def "" # form # _fma : FloatTernary<fma, f16, InForm<form, "FMA_F16_gfx9">.Op>;

  let OtherPredicates = [IgnoresSignallingNaNs] in
  foreach row = [["fminimumnum", "MIN"], ["fmaximumnum", "MAX"]] in
    def "" # form # _ # row[0] : FloatBinary<!cast<SDNode>(row[0]), f16, InForm<form, row[1] # "_F16">.Op>;
  let OtherPredicates = [QuietsNaNs] in
  def "" # form # _fcanonicalize : GCNPat<(f16 (fcanonicalize (f16 (VOP3Mods f16:$a, i32:$am)))),
                                          (InForm<form, "MUL_F16">.Op 0, (i32 0x3c00), $am, $a)>;
  let SubtargetPredicate = !if(!eq(form, Gfx9Half), form.Where, isGFX11Only), OtherPredicates = [IEEEModeDisabled] in
  def "" # form # _fcanonicalizeBySelect : GCNPat<(f16 (fcanonicalize f16:$a)),
    (V_CNDMASK_B32_e64 0, (f16 (InForm<form, "MUL_F16">.Op 0, (i32 0x3c00), 0, $a)), 0, (i32 -1),
                       (InForm<form, "CMP_U_F16">.Op 0, $a, 0, $a))>;
}

class PairBinary<SDPatternOperator op, Instruction inst>
    : GCNPat<(v2f16 (op (v2f16 (VOP3PMods v2f16:$a, i32:$am)), (v2f16 (VOP3PMods v2f16:$b, i32:$bm)))),
             (inst $am, $a, $bm, $b)>;

foreach row = [["fadd", "ADD"], ["fmul", "MUL"], ["fminnum", "MIN"], ["fmaxnum", "MAX"]] in
  def Pair_ # row[0] : PairBinary<!cast<SDNode>(row[0]), !cast<Instruction>("V_PK_" # row[1] # "_F16")>;
def Pair_fsub : GCNPat<(v2f16 (fsub (v2f16 (VOP3PMods v2f16:$a, i32:$am)), v2f16:$b)), (V_PK_ADD_F16 $am, $a, 11, $b)>;
def Pair_fma : GCNPat<(v2f16 (fma (v2f16 (VOP3PMods v2f16:$a, i32:$am)), (v2f16 (VOP3PMods v2f16:$b, i32:$bm)),
                                  (v2f16 (VOP3PMods v2f16:$c, i32:$cm)))),
                      (V_PK_FMA_F16 $am, $a, $bm, $b, $cm, $c)>;
let OtherPredicates = [QuietsNaNs] in
def Pair_fcanonicalize : GCNPat<(v2f16 (fcanonicalize (v2f16 (VOP3PMods v2f16:$a, i32:$am)))),
                                (V_PK_MUL_F16 0, (i32 0x3c00), $am, $a)>;

let OtherPredicates = [IgnoresSignallingNaNs] in {
  def Pair_fminimumnum : PairBinary<fminimumnum, V_PK_MIN_F16>;
  def Pair_fmaximumnum : PairBinary<fmaximumnum, V_PK_MAX_F16>;
}

let SubtargetPredicate = isGFX12Plus in {
  def Fake16_fminimum : FloatBinary<fminimum, f16, V_MINIMUM_F16_fake16_e64>;
  def Fake16_fmaximum : FloatBinary<fmaximum, f16, V_MAXIMUM_F16_fake16_e64>;
  def Pair_fminimum : PairBinary<fminimum, V_PK_MINIMUM_F16>;
  def Pair_fmaximum : PairBinary<fmaximum, V_PK_MAXIMUM_F16>;
}
