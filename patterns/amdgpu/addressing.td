// The addressing modes, which split a pointer or an offset into an instruction's operands.
// The alternatives of each are tried in the order in which they stand here.

// The shapes of an address. Each `guard` is a C++ condition on the root, N, and on the parts that the class names.
let PredicateCodeUsesOperands = true in {
  // `Base` plus a constant, `Offset`. An `or` is a sum if its operands have no bit in common.
  class OffsetSum<dag sum, string guard> : PatFrag<(ops node:$base, node:$offset), sum, [{
    const SDValue Base = Operands[0];
    const int64_t Offset = cast<ConstantSDNode>(Operands[1])->getSExtValue();
    const bool IsOr = N->getOpcode() == ISD::OR;
    return (!IsOr || CurDAG->isADDLike(SDValue(N, 0))) && (}] # guard # ");">;

  // `Base` plus a 32-bit `Index`, zero-extended.
  class IndexSum<string guard>
      : PatFrags<(ops node:$base, node:$index), [(add $base, (zext $index)), (ptradd $base, (zext $index))],
                 "const SDValue Base = Operands[0], Index = Operands[1]; return " # guard # ";">;
}

// A constant that is written first matches on either side. Only a 64-bit pointer has `ptradd`.
multiclass PlusOffset<ValueType type, dag base, ImmLeaf range, dag outputs, string guard = "true"> {
  def _Add : ComplexAlternative<(OffsetSum<(add $offset, $base), guard> base, range:$offset), outputs>;
  if !eq(type, i64) then
  def _PtrAdd : ComplexAlternative<(OffsetSum<(ptradd $base, $offset), guard> base, range:$offset), outputs>;
  def _Or : ComplexAlternative<(OffsetSum<(or $base, $offset), guard> base, range:$offset), outputs>;
}

class UniformValue<ValueType type> : PatFrag<(ops node:$a), (type $a), WhenUniform>;
class OffsetField<string value> : SDNodeXForm<imm, [{
  const APInt Offset = N->getAPIntValue().zextOrTrunc(32);
  return CurDAG->getTargetConstant(}] # value # ", SDLoc(N), MVT::i32);">;

// Local and region memory: (base, offset), or (base, first offset, second offset) in units of half the access.
def DS1Addr1Offset : ComplexPattern<iPTR, 2, "SelectDS1Addr1Offset">;
def DS64Bit4ByteAligned : ComplexPattern<iPTR, 3, "SelectDS64Bit4ByteAligned">;
def DS128Bit8ByteAligned : ComplexPattern<iPTR, 3, "SelectDS128Bit8ByteAligned">;

// gfx6 checks the bounds of the base alone.
multiclass DSAddress<ComplexPattern pattern, ImmLeaf range, dag fields, dag unmoved> {
  defm "" : PlusOffset<i32, (i32 i32:$base), range, !con((pattern $base), fields),
                       "Subtarget->hasUsableDSOffset() || CurDAG->SignBitIsZero(Base)">;
  def _Constant : ComplexAlternative<(range:$offset), !con((pattern (V_MOV_B32_e32 (i32 0))), fields)>;
  def _Base : ComplexAlternative<(i32 i32:$base), !con((pattern $base), unmoved)>;
}

// Both offsets must fit their 8 bits.
multiclass DSPairAddress<ComplexPattern pattern, int unit> {
  defvar range = ImmLeaf<i32, "return uint32_t(Imm) <= 254 * " # unit # " && (Imm & (" # unit # " - 1)) == 0;">;
  defvar first = OffsetField<"Offset.lshr(" # !logtwo(unit) # ")">;
  defvar second = OffsetField<"Offset.lshr(" # !logtwo(unit) # ") + 1">;
  defm "" : DSAddress<pattern, range, (pattern (first $offset), (second $offset)), (pattern 0, 1)>;
}

def DSOffsetRange : ImmLeaf<i32, [{ return isUInt<16>(Imm); }]>;
defm DS1Addr1Offset : DSAddress<DS1Addr1Offset, DSOffsetRange, (DS1Addr1Offset $offset), (DS1Addr1Offset 0)>;
defm DS64Bit4ByteAligned : DSPairAddress<DS64Bit4ByteAligned, 4>;
defm DS128Bit8ByteAligned : DSPairAddress<DS128Bit8ByteAligned, 8>;

// Flat, global and scratch: (base, offset). An SAddr mode needs a uniform base, and GlobalSAddr has a lane's
// offset in between.
let WantsRoot = true in {
  foreach name = ["FlatOffset", "GlobalOffset", "ScratchOffset", "ScratchSAddr"] in
    def "" # name : ComplexPattern<iPTR, 2, "Select" # name, [], [], -10>;
  def GlobalSAddr : ComplexPattern<iPTR, 3, "SelectGlobalSAddr", [], [], -10>;
}

// The signed offset field, of which a segment can use only the values that meet `usable`.
class SegmentRange<ValueType type, string usable> : ImmLeaf<type, [{
  const bool Wide = Subtarget->getGeneration() >= AMDGPUSubtarget::GFX12;
  const bool Narrow = Subtarget->getGeneration() == AMDGPUSubtarget::GFX10;
  const bool Fits = Wide ? isInt<24>(Imm) : Narrow ? isInt<12>(Imm) : isInt<13>(Imm);
  return Imm == 0 || (Subtarget->hasFlatInstOffsets() && Fits && (}] # usable # "));">;
def FlatOffsetRange : SegmentRange<i64, "!Subtarget->hasFlatSegmentOffsetBug() && (Imm >= 0 || Wide)">;
def GlobalOffsetRange : SegmentRange<i64, "true">;
def ScratchOffsetRange : SegmentRange<i32, [{
  Imm >= 0 || !(Subtarget->hasNegativeScratchOffsetBug()
                || (Subtarget->hasNegativeUnalignedScratchOffsetBug() && (Imm & 3) != 0)) }]>;

multiclass SegmentAddress<ValueType type, dag base, ImmLeaf range, dag registers, string guard = "true"> {
  defvar pattern = !getdagop<ComplexPattern>(registers);
  defm "" : PlusOffset<type, base, range, !con(registers, (pattern $offset)), guard>;
  def _Base : ComplexAlternative<base, !con(registers, (pattern 0))>;
}

// The base alone picks the memory, so the offset mustn't lead out of its window.
defm FlatOffset : SegmentAddress<i64, (i64 i64:$base), FlatOffsetRange, (FlatOffset $base),
                                 "IsOr ? Offset >= 0 : N->getFlags().hasInBounds()">;

defm GlobalOffset : SegmentAddress<i64, (i64 i64:$base), GlobalOffsetRange, (GlobalOffset $base)>;

// gfx1250 sign-extends the index.
def uniform_plus_index : IndexSum<[{
  !Base->isDivergent() && (!Subtarget->hasGFX1250Insts() || CurDAG->SignBitIsZero(Index)) }]>;
defm GlobalSAddr_Indexed : SegmentAddress<i64, (uniform_plus_index i64:$base, i32:$index), GlobalOffsetRange,
                                          (GlobalSAddr $base, $index)>;
defm GlobalSAddr : SegmentAddress<i64, (UniformValue<i64> i64:$base), GlobalOffsetRange,
                                  (GlobalSAddr $base, (V_MOV_B32_e32 (i32 0)))>;

// Before gfx12 the base can't be negative. With a negative offset, only an invalid address has one.
defvar ScratchBaseIsValid = [{
  Subtarget->hasSignedScratchOffsets() || IsOr || Offset < 0 || N->getFlags().hasNoUnsignedWrap()
  || CurDAG->SignBitIsZero(Base) }];
defm ScratchOffset : SegmentAddress<i32, (i32 i32:$base), ScratchOffsetRange, (ScratchOffset $base), ScratchBaseIsValid>;
defm ScratchSAddr
    : SegmentAddress<i32, (UniformValue<i32> i32:$base), ScratchOffsetRange, (ScratchSAddr $base), ScratchBaseIsValid>;

// Scalar loads: a base with an immediate offset, one in a register, or both.
def SMRDImm : ComplexPattern<iPTR, 2, "SelectSMRDImm">;
def SMRDSgpr : ComplexPattern<iPTR, 2, "SelectSMRDSgpr">;
def SMRDSgprImm : ComplexPattern<iPTR, 3, "SelectSMRDSgprImm">;

// The hardware drops the low two bits of each part, so they mustn't carry. Before gfx8 the field counts words.
def SMRDOffsetRange : ImmLeaf<i64, [{
  if (Subtarget->getGeneration() < AMDGPUSubtarget::VOLCANIC_ISLANDS)
    return isShiftedUInt<8, 2>(Imm);
  if (Subtarget->getGeneration() < AMDGPUSubtarget::GFX12)
    return isShiftedUInt<18, 2>(Imm);
  return isShiftedUInt<21, 2>(Imm);
}]>;
def SMRDOffsetField
    : OffsetField<"Subtarget->getGeneration() < AMDGPUSubtarget::VOLCANIC_ISLANDS ? Offset.lshr(2) : Offset">;
def sum_with_aligned_part : IndexSum<[{
  CurDAG->MaskedValueIsZero(Base, APInt(64, 3)) || CurDAG->MaskedValueIsZero(Index, APInt(32, 3)) }]>;

defm SMRDImm : PlusOffset<i64, (i64 i64:$base), SMRDOffsetRange, (SMRDImm $base, (SMRDOffsetField $offset))>;
def SMRDImm_Base : ComplexAlternative<(i64 i64:$base), (SMRDImm $base, 0)>;
def SMRDSgpr_Sum : ComplexAlternative<(sum_with_aligned_part i64:$base, i32:$index), (SMRDSgpr $base, $index)>;
defm SMRDSgprImm : PlusOffset<i64, (sum_with_aligned_part i64:$base, i32:$index), SMRDOffsetRange,
                              (SMRDSgprImm $base, $index, (SMRDOffsetField $offset))>;

// A buffer's scalar offset. On gfx12, zero is the null register.
def BUFSOffset : ComplexPattern<iPTR, 1, "SelectBUFSOffset">;
def BUFSOffset_Zero : ComplexAlternative<(i32 0), (BUFSOffset (i32 SGPR_NULL))>, Requires<[isGFX12Plus]>;
def BUFSOffset_Value : ComplexAlternative<(i32 i32:$offset), (BUFSOffset $offset)>;

// A lane's offset in a buffer, as (register, immediate). LLVM has no such record: it splits the offset
// before selection.
def BufferOffset : ComplexPattern<iPTR, 2, "SelectBufferOffset">;
def BufferOffsetRange : ImmLeaf<i32, [{
  return Subtarget->getGeneration() >= AMDGPUSubtarget::GFX12 ? isUInt<23>(Imm) : isUInt<12>(Imm);
}]>;
def : Meaning<(i32 (BufferOffset i32:$base, BufferOffsetRange:$offset)), (add $base, $offset)>;
defm BufferOffset : PlusOffset<i32, (i32 i32:$base), BufferOffsetRange, (BufferOffset $base, $offset)>;
def BufferOffset_Base : ComplexAlternative<(i32 i32:$base), (BufferOffset $base, 0)>;
