// Loads and stores of the local and region spaces. The data share drops the low bits of a misaligned
// address, so each rule asks for the alignment that its instruction needs.
include "shared/modes.td"

multiclass SharedAccess<AddressMode mode, ValueType type> {
  defvar bytes = !if(!eq(type.Size, 96), 16, !div(type.Size, 8));
  def Load_ # type : LoadRule<mode, AlignedLoad<InSpace<mode, "load">.Op, bytes>, type,
                              InFamily<mode, !if(!eq(bytes, 2), "READ_U", "READ_B") # type.Size>.Op>;
  def Store_ # type : StoreRule<mode, AlignedStore<InSpace<mode, "store">.Op, bytes>, type,
                                InFamily<mode, "WRITE_B" # type.Size>.Op>;
}

foreach type = MemoryTypes in
  defm Local : SharedAccess<Local, type>;
let SubtargetPredicate = HasGDS in
foreach type = [i32, f32, i64] in
  defm Region : SharedAccess<Region, type>;

foreach each = Extensions in
  def Local_ # each.Name # _ # each.Type : LoadRule<Local, AlignedLoad<InSpace<Local, each.Name>.Op, each.Bytes>,
                                                    each.Type, InFamily<Local, "READ_" # each.Short>.Op>;

foreach type = [i16, i32] in
  def LocalStoreByte_ # type : StoreRule<Local, truncstorei8_local, type, DS_WRITE_B8_gfx9>;
def LocalStoreShort : StoreRule<Local, AlignedStore<truncstorei16_local, 2>, i32, DS_WRITE_B16_gfx9>;
def LocalStoreHighByte : StoreRule<Local, truncstorei8_hi16_local, i32, DS_WRITE_B8_D16_HI>;
def LocalStoreHighShort : StoreRule<Local, AlignedStore<truncstorei16_hi16_local, 2>, i32, DS_WRITE_B16_D16_HI>;

class AlignedHalfLoad<SDPatternOperator op> : BinaryFragment<op>, Aligned<2> { let IsLoad = true; }

foreach half = [["lo", "_D16"], ["hi", "_D16_HI"]] in
foreach type = [v2i16, v2f16] in {
  def Local_load_ # half[0] # _ # type : HalfLoadRule<Local, AlignedHalfLoad<InSpace<Local, "load_d16_" # half[0]>.Op>,
                                                      type, !cast<Instruction>("DS_READ_U16" # half[1]), (ops)>;
  foreach row = [["az_extloadi8", "U8"], ["sextloadi8", "I8"]] in
    def Local_ # row[0] # _ # half[0] # _ # type
        : HalfLoadRule<Local, InSpace<Local, row[0] # "_d16_" # half[0]>.Op, type,
                       !cast<Instruction>("DS_READ_" # row[1] # half[1]), (ops)>;
}

// With half the alignment, a value goes as two halves. The rules above win where both match.
multiclass LocalHalves<ValueType type, ComplexPattern split, ValueType half, SubRegIndex low, SubRegIndex high> {
  defvar bytes = !div(half.Size, 8);
  defvar address = (i32 (split i32:$base, i32:$first, i32:$second));
  let AddedComplexity = -4 in {
    def LoadHalves_ # type : GCNPat<(type (AlignedLoad<load_local, bytes> address)),
      (InFamily<Local, "READ2_B" # half.Size>.Op $base, $first, $second, (i1 0))>;
    def StoreHalves_ # type : GCNPat<(AlignedStore<store_local, bytes> type:$value, address),
      (InFamily<Local, "WRITE2_B" # half.Size>.Op $base, (half (EXTRACT_SUBREG $value, low)),
                                                  (half (EXTRACT_SUBREG $value, high)), $first, $second, (i1 0))>;
  }
}

foreach type = [i64, f64, v2i32, v2f32] in
  defm Local : LocalHalves<type, DS64Bit4ByteAligned, i32, sub0, sub1>;
foreach type = [v4i32, v4f32, v2i64, v2f64] in
  defm Local : LocalHalves<type, DS128Bit8ByteAligned, i64, sub0_sub1, sub2_sub3>;
