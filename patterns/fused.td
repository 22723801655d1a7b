// Two integer operations in one instruction. An inner node with a second use would be computed twice, so it
// blocks the fold. Where several rules match, the one that saves the slower instruction wins.
include "AMDGPU.td"

// An inner `or` or `xor` of an `and` may be a bit select, which saves more.
let HasOneUse = true in
class Fusible<SDNode op> : BinaryFragment<op, !if(!or(!eq(op, or), !eq(op, xor)), [{
  return N->isDivergent() && N->getOperand(0).getOpcode() != ISD::AND && N->getOperand(1).getOpcode() != ISD::AND;
}], WhenDivergent)>;

class Fused<SDNode outer, SDNode inner, Instruction inst, int rank>
    : GCNPat<(i32 (DivergentBinFrag<outer> (Fusible<inner> i32:$a, i32:$b), i32:$c)), (inst $a, $b, $c)> {
  let AddedComplexity = rank;
}

def ShiftAdd : Fused<add, shl, V_LSHL_ADD_U32_e64, 0>;
def XorAdd : Fused<add, xor, V_XAD_U32_e64, -1>;
def Add3 : Fused<add, add, V_ADD3_U32_e64, -2>;
def AddShift : Fused<shl, add, V_ADD_LSHL_U32_e64, 0>;
def ShiftOr : Fused<or, shl, V_LSHL_OR_B32_e64, 0>;
def AndOr : Fused<or, and, V_AND_OR_B32_e64, -1>;
def Or3 : Fused<or, or, V_OR3_B32_e64, -2>;
let SubtargetPredicate = isGFX10Plus in
def Xor3 : Fused<xor, xor, V_XOR3_B32_e64, -2>;

let SubtargetPredicate = HasDLInsts in
def XnorDivergent : GCNPat<(i32 (DivergentUnaryFrag<not> (xor_oneuse i32:$a, i32:$b))), (V_XNOR_B32_e64 $a, $b)>;
def AndNotDivergent : GCNPat<(i32 (DivergentBinFrag<and> i32:$a, (not_oneuse i32:$b))), (V_BFI_B32_e64 $b, (i32 0), $a)>;
def OrNotDivergent : GCNPat<(i32 (DivergentBinFrag<or> i32:$a, (not_oneuse i32:$b))), (V_BFI_B32_e64 $b, $a, (i32 -1))>;
def PopulationAdd : GCNPat<(DivergentBinFrag<add> (i32 (HasOneUseUnaryOp<ctpop> i32:$a)), i32:$b),
                           (V_BCNT_U32_B32_e64 $a, $b)> { let AddedComplexity = 1; }

foreach count = 1...4 in
  let AddedComplexity = count in
  def ShiftAddUniform # count : GCNPat<(UniformBinFrag<add> (shl_oneuse i32:$a, (i32 count)), i32:$b),
                                       (!cast<Instruction>("S_LSHL" # count # "_ADD_U32") $a, $b)>;

foreach type = [i32, i64] in {
  foreach row = [["and", "ANDN2"], ["or", "ORN2"]] in
    def "" # row[1] # Uniform_ # type
        : GCNPat<(type (UniformBinFrag<!cast<SDNode>(row[0])> type:$a, (not_oneuse type:$b))),
                 (!cast<Instruction>("S_" # row[1] # "_B" # type.Size) $a, $b)>;
  foreach row = [["and", "NAND"], ["or", "NOR"], ["xor", "XNOR"]] in
    def "" # row[1] # Uniform_ # type
        : GCNPat<(type (UniformUnaryFrag<not> (!cast<PatFrag>(row[0] # "_oneuse") type:$a, type:$b))),
                 (!cast<Instruction>("S_" # row[1] # "_B" # type.Size) $a, $b)> { let AddedComplexity = 1; }
}

// A condition is added or subtracted as a carry. Of two extended conditions, the zero-extended one is.
foreach row = [["add", "zext", "ADDC"], ["add", "sext", "SUBB"], ["sub", "zext", "SUBB"], ["sub", "sext", "ADDC"]] in
  let AddedComplexity = !if(!eq(row[1], "zext"), 13, 12) in
  def Carry_ # row[0] # _ # row[1]
      : GCNPat<(i32 (DivergentBinFrag<!cast<SDNode>(row[0])> i32:$a, (DivergentUnaryFrag<!cast<SDNode>(row[1])> i1:$bit))),
               (!cast<Instruction>("V_" # row[2] # "_U32_e64") $a, (i32 0), $bit)>;
