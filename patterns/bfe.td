// Bit-field extract. The instruction reads five bits of its width, so a width of 32 acts as 0.
// Each form that is defined at a width of 32 needs a guard that excludes it.
include "AMDGPU.td"

def BfeMaskBelow32 : ImmLeaf<i32, [{ return isMask_32(Imm) && Imm != -1; }]>;
def BfeMaskWidth : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(llvm::popcount(N->getZExtValue()), SDLoc(N), MVT::i32);
}]>;

// (x >> offset) & mask
def BfeMask : GCNPat<(DivergentBinFrag<and> (srl i32:$x, i32:$offset), BfeMaskBelow32:$mask),
                     (V_BFE_U32_e64 $x, $offset, (i32 (BfeMaskWidth $mask)))>;

// x & ((1 << w) - 1) and x & ~(-1 << w). These shifts are poison at 32.
// Both operands of an `and` may be masks, so the rules are given an order.
let AddedComplexity = 3 in
def BfeOneShifted : GCNPat<(DivergentBinFrag<and> i32:$x, (add_oneuse (shl_oneuse 1, i32:$w), -1)),
                           (V_BFE_U32_e64 $x, (i32 0), $w)>;
let AddedComplexity = 2 in
def BfeOneShiftedSub : GCNPat<(DivergentBinFrag<and> i32:$x, (sub_oneuse (shl_oneuse 1, i32:$w), 1)),
                              (V_BFE_U32_e64 $x, (i32 0), $w)>;
let AddedComplexity = 4 in
def BfeOnesShiftedLeft : GCNPat<(DivergentBinFrag<and> i32:$x, (not_oneuse (shl_oneuse -1, i32:$w))),
                                (V_BFE_U32_e64 $x, (i32 0), $w)>;

def BfeWidthBelow32 : PatLeaf<(i32 VGPR_32:$w), [{
  return CurDAG->computeKnownBits(Op).countMaxActiveBits() <= 5;
}]>;

// x & (-1 >> (32 - w))
def BfeOnesShiftedRight : GCNPat<(DivergentBinFrag<and> i32:$x, (srl_oneuse -1, (sub 32, BfeWidthBelow32:$w))),
                                 (V_BFE_U32_e64 $x, (i32 0), $w)>;

// (x << (32 - w)) >> (32 - w)
class BfeShiftPair<SDPatternOperator right, Instruction extract> : GCNPat<
  (DivergentBinFrag<right> (shl_oneuse i32:$x, (sub 32, BfeWidthBelow32:$w)), (sub 32, BfeWidthBelow32:$w)),
  (extract $x, (i32 0), $w)>;
def BfeShiftPairUnsigned : BfeShiftPair<srl, V_BFE_U32_e64>;
def BfeShiftPairSigned : BfeShiftPair<sra, V_BFE_I32_e64>;

def BfeUnsignedNode : GCNPat<(AMDGPUbfe_u32 i32:$x, i32:$offset, i32:$w), (V_BFE_U32_e64 $x, $offset, $w)>;
def BfeSignedNode : GCNPat<(AMDGPUbfe_i32 i32:$x, i32:$offset, i32:$w), (V_BFE_I32_e64 $x, $offset, $w)>;

// The scalar instruction has the offset and the width in one operand, and reads seven bits of the width.
class BfeUniform<SDNode op, Instruction extract> : GCNPat<(UniformTernaryFrag<op> i32:$x, i32:$offset, i32:$w),
  (extract $x, (S_PACK_LL_B32_B16 $offset, (S_AND_B32 $w, (i32 31))))>;
def BfeUnsignedUniform : BfeUniform<AMDGPUbfe_u32, S_BFE_U32>;
def BfeSignedUniform : BfeUniform<AMDGPUbfe_i32, S_BFE_I32>;

def sext_byte : PatFrag<(ops node:$a), (sext_inreg $a, i8)>;
def BfeByteOffset : ImmLeaf<i32, [{ return Imm >= 0 && Imm <= 24; }]>;

// For a constant field, that operand is one literal.
def BfeField : SDNodeXForm<and, [{
  const unsigned First = isa<ConstantSDNode>(N->getOperand(0)) ? 1 : 0;
  const uint32_t Mask = N->getConstantOperandVal(1 - First), Offset = N->getOperand(First)->getConstantOperandVal(1);
  return CurDAG->getTargetConstant(llvm::popcount(Mask) << 16 | (Offset & 31), SDLoc(N), MVT::i32);
}]>;
def BfeMaskUniform : GCNPat<(UniformBinFrag<and>:$whole (srl_oneuse i32:$x, (i32 imm)), BfeMaskBelow32),
                            (S_BFE_U32 $x, (i32 (BfeField $whole)))>;
foreach offset = [8, 16] in
  def BfeSignedByteUniform # offset : GCNPat<(UniformUnaryFrag<sext_byte> (srl_oneuse i32:$x, (i32 offset))),
                                             (S_BFE_I32 $x, (i32 !or(0x80000, offset)))>;
def BfeSignedByte : GCNPat<(DivergentUnaryFrag<sext_byte> (srl_oneuse i32:$x, BfeByteOffset:$offset)),
                           (V_BFE_I32_e64 $x, imm:$offset, (i32 8))>;
