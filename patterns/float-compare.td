// Float compares and class tests, into a lane mask. gfx12 compares uniform f32 and f16 values into SCC.
include "AMDGPU.td"

multiclass FloatCompare<PatFrags condition, string relation> {
  foreach type = [f32, f64] in
    def _ # type : GCNPat<(i1 (setcc (type (VOP3Mods type:$a, i32:$am)), (type (VOP3Mods type:$b, i32:$bm)), condition)),
                          (!cast<Instruction>("V_CMP_" # relation # "_F" # type.Size # "_e64") $am, $a, $bm, $b)>;
  foreach form = HalfForms in
    let SubtargetPredicate = form.Where in
    def _f16_ # form : GCNPat<(i1 (setcc (f16 (VOP3Mods f16:$a, i32:$am)), (f16 (VOP3Mods f16:$b, i32:$bm)), condition)),
                              (InForm<form, "CMP_" # relation # "_F16">.Op $am, $a, $bm, $b)>;
  // The added complexity outranks the rule above, whose source modifiers give that a high one.
  let SubtargetPredicate = HasSALUFloatInsts, AddedComplexity = 100 in
  foreach type = [f32, f16] in
    def Uniform # !if(!eq(type, f16), "_f16", "") : GCNPat<(i1 (UniformTernaryFrag<setcc> type:$a, type:$b, condition)),
      (!cast<Instruction>("S_CMP_" # relation # "_F" # type.Size) $a, $b)>;
}

defm Ordered : FloatCompare<COND_O, "O">;
defm Unordered : FloatCompare<COND_UO, "U">;

// A condition, its instruction, and the instruction of its opposite. "Unordered or less" is "not GE".
foreach row = [["EQ", "EQ", "LG"], ["NE", "LG", "EQ"], ["LT", "LT", "GE"],
               ["LE", "LE", "GT"], ["GT", "GT", "LE"], ["GE", "GE", "LT"]] in {
  defm Ordered # row[0] : FloatCompare<!cast<PatFrags>("COND_O" # row[0]), row[1]>;
  defm Unordered # row[0] : FloatCompare<!cast<PatFrags>("COND_U" # row[0]), "N" # row[2]>;
}

foreach type = [f32, f64] in
  def Class_ # type : GCNPat<(i1 (is_fpclass (type (VOP3ModsNonCanonicalizing type:$a, i32:$am)), (i32 timm:$mask))),
                             (!cast<Instruction>("V_CMP_CLASS_F" # type.Size # "_e64") $am, $a, (S_MOV_B32 $mask))>;

foreach form = HalfForms in
  let SubtargetPredicate = form.Where in
  def Class_f16_ # form : GCNPat<(i1 (is_fpclass (f16 (VOP3ModsNonCanonicalizing f16:$a, i32:$am)), (i32 timm:$mask))),
    !setdagop(!con((ops $am, $a), !if(!eq(form, Gfx11Half), (ops 0), (ops)), (ops (S_MOV_B32 $mask))),
              InForm<form, "CMP_CLASS_F16">.Op)>;

// A select takes the modifiers of an f32.
foreach side = ["Then", "Else"] in
foreach op = [fneg, fabs] in {
  defvar mods = !if(!eq(op, fneg), 1, 2);
  let AddedComplexity = !eq(side, "Then") in
  def Select # side # _ # op : GCNPat<
    !if(!eq(side, "Then"),
        (f32 (DivergentTernaryFrag<select> i1:$mask, (op f32:$a), (f32 (VOP3ModsNonCanonicalizing f32:$b, i32:$bm)))),
        (f32 (DivergentTernaryFrag<select> i1:$mask, f32:$b, (op f32:$a)))),
    !if(!eq(side, "Then"), (V_CNDMASK_B32_e64 $bm, $b, mods, $a, $mask), (V_CNDMASK_B32_e64 mods, $a, 0, $b, $mask))>;
}
