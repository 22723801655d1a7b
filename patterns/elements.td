// Vector elements at constant indices. Each is a subregister.
include "AMDGPU.td"

multiclass Element<ValueType element, ValueType vector, int index, SubRegIndex part> {
  def Extract_ # vector # _ # index : GCNPat<(element (extractelt vector:$v, index)), (EXTRACT_SUBREG $v, part)>;
  def Insert_ # vector # _ # index : GCNPat<(insertelt vector:$v, element:$e, index), (INSERT_SUBREG $v, $e, part)>;
}

foreach element = [i32, f32] in
foreach count = [2, 3, 4, 8, 16] in
foreach index = !range(count) in
  defm "" : Element<element, !cast<ValueType>("v" # count # element), index, !cast<SubRegIndex>("sub" # index)>;

foreach element = [i64, f64] in {
  defm "" : Element<element, !cast<ValueType>("v2" # element), 0, sub0_sub1>;
  defm "" : Element<element, !cast<ValueType>("v2" # element), 1, sub2_sub3>;
}

// (build_vector $e0, $e1, ...) into a register tuple of the bank that its divergence allows.
multiclass BuildVector<ValueType element, int count, string bank, code guard> {
  defvar names = !foreach(i, !range(count), "e" # i);
  defvar operands = !dag(ops, !listsplat(node, count), names);
  def Fragment : PatFrag<operands, !setdagop(operands, build_vector), guard>;
  def "" : GCNPat<
    (!cast<ValueType>("v" # count # element) !dag(!cast<PatFrag>(NAME # "Fragment"), !listsplat(element, count), names)),
    !foldl((REG_SEQUENCE !cast<RegisterClass>(bank # !mul(32, count))), !range(count), sequence, i,
           !con(sequence, !dag(REG_SEQUENCE, [element], [names[i]]), (REG_SEQUENCE !cast<SubRegIndex>("sub" # i))))>;
}

foreach element = [i32, f32] in
foreach count = [2, 3, 4] in {
  defm BuildUniform_v # count # element : BuildVector<element, count, "SReg_", WhenUniform>;
  defm BuildDivergent_v # count # element : BuildVector<element, count, "VReg_", WhenDivergent>;
}
