// gfx12's sparse matrix multiply. It adds to its result, and `src2` says which elements of A are there.

// In a source's modifiers, bit 0 is neg_lo and bit 1 neg_hi. On integers, neg_lo says that they are signed.
// Bit 3 is always set.

// Which byte or half of `src2` holds the indices.
foreach size = [8, 16] in {
  def IndexKey # size # "bit" : Operand<i32>;
  def SWMMACIndex # size : ComplexPattern<untyped, 2, "SelectSWMMACIndex" # size>;

  defvar pattern = !cast<ComplexPattern>("SWMMACIndex" # size);
  foreach key = !range(1, !div(32, size)) in
    def pattern # _Part # key : ComplexAlternative<(srl i32:$x, (i32 !mul(key, size))), (pattern $x, key)>;
  foreach type = [i16, i32] in
    def pattern # _Plain_ # type : ComplexAlternative<(type type:$x), (pattern $x, 0)>;
}

foreach size = [32, 64, 128, 256] in
  def VRegSrc_ # size : RegisterOperand<!cast<RegisterClass>(!if(!eq(size, 32), "VGPR_32", "VReg_" # size))>;

// The types of the result, A and B, as one lane holds them. With no key, `src2` is read whole.
class SparseShape<string name, int wave, list<ValueType> types, int key> {
  string Name = name;
  string Opcode = "V_SWMMAC_" # name # "_w" # wave # "_twoaddr";
  Predicate Wave = !cast<Predicate>("isWave" # wave);
  ValueType Sum = types[0];
  ValueType A = types[1];
  ValueType B = types[2];
  int Key = key;
  bit Integers = !ge(!find(name, "_IU"), 0);
  // The 8-bit floats take no modifiers.
  bit Halves = !ge(!find(name, "F16"), 0);
}

defvar SparseShapes = [
  SparseShape<"F32_16X16X32_F16", 32, [v8f32, v8f16, v16f16], 16>,
  SparseShape<"F32_16X16X32_F16", 64, [v4f32, v4f16, v8f16], 8>,
  SparseShape<"F32_16X16X32_BF16", 32, [v8f32, v8i16, v16i16], 16>,
  SparseShape<"F32_16X16X32_BF16", 64, [v4f32, v4i16, v8i16], 8>,
  SparseShape<"F16_16X16X32_F16", 32, [v8f16, v8f16, v16f16], 16>,
  SparseShape<"F16_16X16X32_F16", 64, [v4f16, v4f16, v8f16], 8>,
  SparseShape<"BF16_16X16X32_BF16", 32, [v8i16, v8i16, v16i16], 16>,
  SparseShape<"BF16_16X16X32_BF16", 64, [v4i16, v4i16, v8i16], 8>,
  SparseShape<"I32_16X16X32_IU8", 32, [v8i32, v2i32, v4i32], 16>,
  SparseShape<"I32_16X16X32_IU8", 64, [v4i32, i32, v2i32], 8>,
  SparseShape<"I32_16X16X32_IU4", 32, [v8i32, i32, v2i32], 16>,
  SparseShape<"I32_16X16X32_IU4", 64, [v4i32, i32, i32], 16>,
  SparseShape<"I32_16X16X64_IU4", 32, [v8i32, v2i32, v4i32], 0>,
  SparseShape<"I32_16X16X64_IU4", 64, [v4i32, i32, v2i32], 16>,
] # !listflatten(!foreach(types, ["FP8_FP8", "FP8_BF8", "BF8_FP8", "BF8_BF8"], [
  SparseShape<"F32_16X16X32_" # types, 32, [v8f32, v2i32, v4i32], 16>,
  SparseShape<"F32_16X16X32_" # types, 64, [v4f32, i32, v2i32], 8>,
]));

class SparseFactor<SparseShape shape, int index, ValueType type> {
  dag List = !con(!if(!or(shape.Halves, shape.Integers), !dag(ins, [PackedF16InputMods], ["src" # index # "_modifiers"]), (ins)),
                  !dag(ins, [!cast<RegisterOperand>("VRegSrc_" # type.Size)], ["src" # index]));
}

foreach shape = SparseShapes in {
  defvar sum = !cast<RegisterOperand>("VRegSrc_" # shape.Sum.Size);
  defvar key = !cond(!eq(shape.Key, 8) : (ins IndexKey8bit:$index_key_8bit),
                     !eq(shape.Key, 16) : (ins IndexKey16bit:$index_key_16bit), true : (ins));
  defvar signs = !cond(shape.Halves : (ins neg_lo0:$neg_lo, neg_hi0:$neg_hi),
                       shape.Integers : (ins Clamp0:$clamp, neg_lo0:$neg_lo), true : (ins));
  let SubtargetPredicate = isGFX12Plus, WaveSizePredicate = shape.Wave,
      Constraints = "@earlyclobber $vdst, $vdst = $srcTiedDef" in
  def "" # shape.Opcode
      : VALU<(outs sum:$vdst), [], !con(SparseFactor<shape, 0, shape.A>.List, SparseFactor<shape, 1, shape.B>.List,
                                        (ins sum:$srcTiedDef, VRegSrc_32:$src2), key, signs)>;
}
