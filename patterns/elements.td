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
foreach count = [2, 3, 4, 8, 16] in {
  defm BuildUniform_v # count # element : BuildVector<element, count, "SReg_", WhenUniform>;
  defm BuildDivergent_v # count # element : BuildVector<element, count, "VReg_", WhenDivergent>;
}

class BuildPairs<ValueType element, SDPatternOperator op, RegisterClass quad>
    : GCNPat<(!cast<ValueType>("v2" # element) (op element:$a, element:$b)), (REG_SEQUENCE quad, $a, sub0_sub1, $b, sub2_sub3)>;
foreach element = [i64, f64] in {
  def BuildUniform_v2 # element : BuildPairs<element, UniformBinFrag<build_vector>, SReg_128>;
  def BuildDivergent_v2 # element : BuildPairs<element, DivergentBinFrag<build_vector>, VReg_128>;
}

// The halves of a word. The upper half of a 16-bit value's register may hold anything.
foreach element = [i16, f16] in {
  defvar pair = !cast<ValueType>("v2" # element);
  defvar upperA = (element (extractelt pair:$a, (i32 1)));
  defvar upperB = (element (extractelt pair:$b, (i32 1)));
  def Extract_ # pair # _0 : GCNPat<(element (extractelt pair:$a, 0)), (COPY $a)>;
  def ExtractUniform_ # pair # _1 : GCNPat<(element (UniformBinFrag<extractelt> pair:$a, 1)), (S_LSHR_B32 $a, (i32 16))>;
  def ExtractDivergent_ # pair # _1 : GCNPat<(element (DivergentBinFrag<extractelt> pair:$a, 1)),
                                             (V_LSHRREV_B32_e64 (i32 16), $a)>;

  defvar uniform = UniformBinFrag<build_vector>;
  defvar divergent = DivergentBinFrag<build_vector>;
  def PackUniform_ # pair : GCNPat<(pair (uniform element:$a, element:$b)), (S_PACK_LL_B32_B16 $a, $b)>;
  def PackUniformLH_ # pair : GCNPat<(pair (uniform element:$a, upperB)), (S_PACK_LH_B32_B16 $a, $b)>;
  def PackUniformHH_ # pair : GCNPat<(pair (uniform upperA, upperB)), (S_PACK_HH_B32_B16 $a, $b)>;
  def PackDivergent_ # pair : GCNPat<(pair (divergent element:$a, element:$b)),
                                     (V_PERM_B32_e64 $b, $a, (S_MOV_B32 (i32 0x05040100)))>;
  def PackDivergentLH_ # pair : GCNPat<(pair (divergent element:$a, upperB)),
                                       (V_BFI_B32_e64 (S_MOV_B32 (i32 0xffff)), $a, $b)>;
  def PackDivergentHL_ # pair : GCNPat<(pair (divergent upperA, element:$b)), (V_ALIGNBIT_B32_e64 $b, $a, (i32 16))>;
  def PackDivergentHH_ # pair : GCNPat<(pair (divergent upperA, upperB)),
                                       (V_PERM_B32_e64 $b, $a, (S_MOV_B32 (i32 0x07060302)))>;
  def InsertUniform_ # pair # _0 : GCNPat<(UniformTernaryFrag<insertelt> pair:$v, element:$e, (i32 0)), (S_PACK_LH_B32_B16 $e, $v)>;
  def InsertUniform_ # pair # _1 : GCNPat<(UniformTernaryFrag<insertelt> pair:$v, element:$e, (i32 1)), (S_PACK_LL_B32_B16 $v, $e)>;
  def InsertDivergent_ # pair # _0 : GCNPat<(DivergentTernaryFrag<insertelt> pair:$v, element:$e, (i32 0)),
                                            (V_BFI_B32_e64 (S_MOV_B32 (i32 0xffff)), $e, $v)>;
  def InsertDivergent_ # pair # _1 : GCNPat<(DivergentTernaryFrag<insertelt> pair:$v, element:$e, (i32 1)),
                                            (V_PERM_B32_e64 $e, $v, (S_MOV_B32 (i32 0x05040100)))>;
  let AddedComplexity = 20 in
  def PackLow_ # pair : GCNPat<(pair (build_vector element:$a, (element (undef_or_poison)))), (COPY $a)>;
}

class Twice<SDNode constant, string value> : SDNodeXForm<constant,
  "return CurDAG->getTargetConstant(uint32_t(" # value # ".getZExtValue() * 0x10001), SDLoc(N), MVT::i32);">;
let AddedComplexity = 20 in {
  def SplatConstant_v2i16 : GCNPat<(v2i16 (build_vector (i16 imm:$c), (i16 imm:$c))),
                                   (S_MOV_B32 (i32 (Twice<imm, "N->getAPIntValue()"> $c)))>;
  def SplatConstant_v2f16 : GCNPat<(v2f16 (build_vector (f16 fpimm:$c), (f16 fpimm:$c))),
                                   (S_MOV_B32 (i32 (Twice<fpimm, "N->getValueAPF().bitcastToAPInt()"> $c)))>;
}
