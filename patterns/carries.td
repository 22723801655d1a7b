// 64-bit sums, and 32-bit ones with a carry. A scalar carry is in SCC, and a vector one is a lane mask.
include "AMDGPU.td"

multiclass Either<SDPatternOperator op, ValueType type, Instruction scalar, Instruction vector> {
  def Uniform : GCNPat<(UniformBinFrag<op> type:$a, type:$b), (scalar $a, $b)>;
  def Divergent : GCNPat<(DivergentBinFrag<op> type:$a, type:$b), (vector $a, $b)>;
}

defm Add64 : Either<add, i64, S_ADD_U64_PSEUDO, V_ADD_U64_PSEUDO>;
defm Sub64 : Either<sub, i64, S_SUB_U64_PSEUDO, V_SUB_U64_PSEUDO>;
defm PointerAdd64 : Either<ptradd, i64, S_ADD_U64_PSEUDO, V_ADD_U64_PSEUDO>;

// The carry is glue, which keeps the two instructions next to each other.
defm AddLow : Either<addc, i32, S_ADD_U32, V_ADD_CO_U32_e32>;
defm AddHigh : Either<adde, i32, S_ADDC_U32, V_ADDC_U32_e32>;
defm SubLow : Either<subc, i32, S_SUB_U32, V_SUB_CO_U32_e32>;
defm SubHigh : Either<sube, i32, S_SUBB_U32, V_SUBB_U32_e32>;

// The carry is a second result.
defm AddCarryOut : Either<uaddo, i32, S_ADD_U32, V_ADD_CO_U32_e64>;
defm SubCarryOut : Either<usubo, i32, S_SUB_U32, V_SUB_CO_U32_e64>;

multiclass CarryIn<SDPatternOperator op, Instruction scalar, Instruction vector> {
  def Uniform : GCNPat<(UniformTernaryFrag<op> i32:$a, i32:$b, SCC), (scalar $a, $b)>;
  def Divergent : GCNPat<(DivergentTernaryFrag<op> i32:$a, i32:$b, i1:$carry), (vector $a, $b, $carry)>;
}

defm AddCarryIn : CarryIn<uaddo_carry, S_ADDC_U32, V_ADDC_U32_e64>;
defm SubCarryIn : CarryIn<usubo_carry, S_SUBB_U32, V_SUBB_U32_e64>;

// Both halves of a product. Only a rule's last instruction yields results, so a pseudo splits the pair.
class BothHalves<SDPatternOperator op, RegisterClass pair, Instruction low, Instruction high>
    : GCNPat<(op i32:$a, i32:$b), (SPLIT_B64_PSEUDO (i64 (REG_SEQUENCE pair, (low $a, $b), sub0, (high $a, $b), sub1)))>;

foreach row = [["u", "U32"], ["s", "I32"]] in {
  defvar op = !cast<SDNode>(row[0] # "mullohi");
  def Product # row[1] # Uniform
      : BothHalves<UniformBinFrag<op>, SReg_64, S_MUL_I32, !cast<Instruction>("S_MUL_HI_" # row[1])>;
  def Product # row[1] # Divergent
      : BothHalves<DivergentBinFrag<op>, VReg_64, V_MUL_LO_U32_e64, !cast<Instruction>("V_MUL_HI_" # row[1] # "_e64")>;
}
