// Bit select: the bits of y where x has a one, and those of z elsewhere. It has no scalar form.
include "AMDGPU.td"

def Bfi64Halves : OutPatFrag<(ops node:$x, node:$y, node:$z),
  (REG_SEQUENCE VReg_64, (V_BFI_B32_e64 (LowHalf $x), (LowHalf $y), (LowHalf $z)), sub0,
                         (V_BFI_B32_e64 (HighHalf $x), (HighHalf $y), (HighHalf $z)), sub1)>;

def Bfi : GCNPat<(DivergentBinFrag<or> (and i32:$y, i32:$x), (and i32:$z, (not i32:$x))), (V_BFI_B32_e64 $x, $y, $z)>;
def Bfi64 : GCNPat<(DivergentBinFrag<or> (and i64:$y, i64:$x), (and i64:$z, (not i64:$x))), (Bfi64Halves $x, $y, $z)>;
foreach type = [i16, v2i16] in
  def Bfi_ # type : GCNPat<(DivergentBinFrag<xor> type:$z, (and type:$x, (xor type:$y, type:$z))), (V_BFI_B32_e64 $x, $y, $z)>;
def BfiNode : GCNPat<(AMDGPUbfi i32:$x, i32:$y, i32:$z), (V_BFI_B32_e64 $x, $y, $z)>;

let PredicateCodeUsesOperands = true in
def opposite_masks : PatFrag<(ops node:$y, node:$mask, node:$z, node:$rest),
                             (or (and_oneuse $y, $mask), (and_oneuse $z, $rest)), [{
  return N->isDivergent() && cast<ConstantSDNode>(Operands[1])->getSExtValue()
                                 == ~cast<ConstantSDNode>(Operands[3])->getSExtValue();
}]>;
def BfiConstant : GCNPat<(opposite_masks i32:$y, (i32 imm:$mask), i32:$z, (i32 imm)),
                         (V_BFI_B32_e64 (S_MOV_B32 imm:$mask), $y, $z)>;

// Each byte of the result is one of the eight in `$high` and `$low`, or a constant.
def Permute : GCNPat<(AMDGPUperm i32:$high, i32:$low, i32:$picks), (V_PERM_B32_e64 $high, $low, $picks)>;
