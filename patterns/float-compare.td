// Float compares and class tests, into a lane mask. gfx12 compares uniform f32 values into SCC.
include "AMDGPU.td"

multiclass FloatCompare<PatFrags condition, string relation> {
  foreach type = [f32, f64] in
    def _ # type : GCNPat<(i1 (setcc (type (VOP3Mods type:$a, i32:$am)), (type (VOP3Mods type:$b, i32:$bm)), condition)),
                          (!cast<Instruction>("V_CMP_" # relation # "_F" # type.Size # "_e64") $am, $a, $bm, $b)>;
  // The added complexity outranks the rule above, whose source modifiers give that a high one.
  let SubtargetPredicate = HasSALUFloatInsts, AddedComplexity = 100 in
  def Uniform : GCNPat<(i1 (UniformTernaryFrag<setcc> f32:$a, f32:$b, condition)),
                       (!cast<Instruction>("S_CMP_" # relation # "_F32") $a, $b)>;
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
