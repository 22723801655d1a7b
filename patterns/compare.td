// Integer compares and selects. A divergent condition is a lane mask, and a uniform one is in SCC.
// The matcher turns either into the other where a user needs it.
include "AMDGPU.td"

multiclass Compare<CondCode condition, string relation> {
  foreach type = [i32, i64] in
    def _ # type : GCNPat<(i1 (setcc type:$a, type:$b, condition)),
                          (!cast<Instruction>("V_CMP_" # relation # type.Size # "_e64") $a, $b)>;
  foreach form = HalfForms in
    let SubtargetPredicate = form.Where in
    def _i16_ # form : GCNPat<(i1 (setcc i16:$a, i16:$b, condition)), (InForm<form, "CMP_" # relation # "16">.Op $a, $b)>;

  // The scalar ALU says LG for NE, and tests 64-bit values only for equality.
  foreach type = !if(!or(!eq(condition, SETEQ), !eq(condition, SETNE)), [i32, i64], [i32]) in
    def Uniform_ # type : GCNPat<(i1 (UniformTernaryFrag<setcc> type:$a, type:$b, condition)),
                                 (!cast<Instruction>("S_CMP_" # !subst("NE", "LG", relation) # type.Size) $a, $b)>;
}

defm Equal : Compare<SETEQ, "EQ_U">;
defm NotEqual : Compare<SETNE, "NE_U">;
foreach relation = ["LT", "LE", "GT", "GE"] in {
  defm Signed # relation : Compare<!cast<CondCode>("SET" # relation), relation # "_I">;
  defm Unsigned # relation : Compare<!cast<CondCode>("SETU" # relation), relation # "_U">;
}

// The instruction takes the false arm first.
def SelectByMask : OutPatFrag<(ops node:$mask, node:$a, node:$b), (V_CNDMASK_B32_e64 0, $b, 0, $a, $mask)>;

foreach type = [i16, f16, i32, f32, v2i16, v2f16] in
  def Select_ # type : GCNPat<(select i1:$mask, type:$a, type:$b), (SelectByMask $mask, $a, $b)>;

foreach type = [i64, f64, v2i32, v2f32] in
  def Select_ # type : GCNPat<(select i1:$mask, type:$a, type:$b),
    (REG_SEQUENCE VReg_64, (SelectByMask $mask, (LowHalf $a), (LowHalf $b)), sub0,
                           (SelectByMask $mask, (HighHalf $a), (HighHalf $b)), sub1)>;

foreach type = [i16, f16, i32, f32, v2i16, v2f16, i64, f64, v2i32, v2f32] in
  def SelectUniform_ # type : GCNPat<(type (UniformTernaryFrag<select> SCC, type:$a, type:$b)),
                                     (!cast<Instruction>(!if(!eq(type.Size, 64), "S_CSELECT_B64", "S_CSELECT_B32")) $a, $b)>;

let WaveSizePredicate = isWave64 in
def SelectMask : GCNPat<(i1 (select i1:$mask, i1:$a, i1:$b)), (S_OR_B64 (S_AND_B64 $a, $mask), (S_ANDN2_B64 $b, $mask))>;
let WaveSizePredicate = isWave32 in
def SelectMask32 : GCNPat<(i1 (select i1:$mask, i1:$a, i1:$b)), (S_OR_B32 (S_AND_B32 $a, $mask), (S_ANDN2_B32 $b, $mask))>;
