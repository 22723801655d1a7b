// Loads and stores of the flat, global, constant and private spaces. They may have any alignment.
include "shared/modes.td"

multiclass FlatMemory<AddressMode mode> {
  foreach type = MemoryTypes in {
    def Load_ # type : LoadRule<mode, InSpace<mode, "load">.Op, type, InFamily<mode, "LOAD_" # Width<type>.Loaded>.Op>;
    def Store_ # type : StoreRule<mode, InSpace<mode, "store">.Op, type, InFamily<mode, "STORE_" # Width<type>.Name>.Op>;
  }

  foreach each = Extensions in
    def _ # each.Name # _ # each.Type
        : LoadRule<mode, InSpace<mode, each.Name>.Op, each.Type, InFamily<mode, "LOAD_" # each.Vector>.Op>;

  foreach type = [i16, i32] in
    def StoreByte_ # type : StoreRule<mode, InSpace<mode, "truncstorei8">.Op, type, InFamily<mode, "STORE_BYTE">.Op>;
  def StoreShort : StoreRule<mode, InSpace<mode, "truncstorei16">.Op, i32, InFamily<mode, "STORE_SHORT">.Op>;
  def StoreHighByte : StoreRule<mode, InSpace<mode, "truncstorei8_hi16">.Op, i32, InFamily<mode, "STORE_BYTE_D16_HI">.Op>;
  def StoreHighShort
      : StoreRule<mode, InSpace<mode, "truncstorei16_hi16">.Op, i32, InFamily<mode, "STORE_SHORT_D16_HI">.Op>;

  foreach half = [["lo", "_D16"], ["hi", "_D16_HI"]] in
  foreach row = [["load", "SHORT"], ["az_extloadi8", "UBYTE"], ["sextloadi8", "SBYTE"]] in
  foreach type = [v2i16, v2f16] in
    def _ # row[0] # _ # half[0] # _ # type
        : HalfLoadRule<mode, InSpace<mode, row[0] # "_d16_" # half[0]>.Op, type,
                       InFamily<mode, "LOAD_" # row[1] # half[1]>.Op, (ops (i32 0))>;
}

foreach mode = [Flat, Global, GlobalScalarBase, Scratch, ScratchScalarBase] in
  defm "" # mode : FlatMemory<mode>;
