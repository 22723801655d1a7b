// Atomics. Each must be aligned to its size. An update whose result is unused gets the instruction
// that returns nothing. Fences, waits and cache bits for the ordering are a later pass's to add.
include "shared/modes.td"
include "shared/updates.td"

// llvm-tblgen refuses a fragment whose only test of an atomic is its alignment, so this repeats the type.
class AlignedAtomic<SDPatternOperator op, ValueType stored, int count>
    : PatFrag<Nodes<count>.List, !setdagop(Nodes<count>.List, op)>, Aligned<!div(stored.Size, 8)> {
  let IsAtomic = true;
  let MemoryVT = stored;
}

multiclass AtomicAccesses<AddressMode mode> {
  defvar shared = !eq(mode.Family, "DS");
  foreach type = [i16, i32, i64] in {
    defvar read = !if(shared, !if(!eq(type, i16), "READ_U", "READ_B") # type.Size, "LOAD_" # Width<type>.Loaded);
    def AtomicLoad_ # type
        : LoadRule<mode, AlignedAtomic<InSpace<mode, "atomic_load_nonext_" # type.Size>.Op, type, 1>, type,
                   InFamily<mode, read>.Op>;
  }

  foreach each = Extensions in
    def _ # each.Atomic # _ # each.Type
        : LoadRule<mode, AlignedAtomic<InSpace<mode, each.Atomic>.Op, each.Stored, 1>, each.Type,
                   InFamily<mode, !if(shared, "READ_" # each.Short, "LOAD_" # each.Vector)>.Op>;

  // The type in memory, and that of the value.
  foreach row = [[i8, i16], [i8, i32], [i16, i16], [i16, i32], [i32, i32], [i64, i64]] in {
    defvar size = row[0].Size;
    defvar write = !cond(shared : "WRITE_B" # size, !eq(size, 8) : "STORE_BYTE", true : "STORE_" # Width<row[0]>.Name);
    def AtomicStore # size # _ # row[1]
        : StoreRule<mode, AlignedAtomic<InSpace<mode, "atomic_store_" # size>.Op, row[0], 2>, row[1],
                    InFamily<mode, write>.Op>;
  }
}

// No other thread sees private memory, so the legalizer makes its atomics plain.
foreach mode = [Flat, Global, GlobalScalarBase, Local] in
  defm "" # mode : AtomicAccesses<mode>;

// `given` is the node's operands after its pointer, and `data` the instruction's data operands.
class UpdateRule<AddressMode mode, string stem, ValueType type, bit used, Instruction inst,
                 dag given = (ops type:$value), dag data = (ops $value)>
    : GCNPat<(type !setdagop(!con((ops mode.Address), given),
                             AlignedAtomic<InSpace<mode, stem, !if(used, "_", "_noret_") # type>.Op, type,
                                           !add(1, !size(given))>)),
             !setdagop(!con(mode.Before, data, mode.After), inst)> {
  let AddedComplexity = !add(mode.Rank, !not(used));
}

multiclass FlatUpdate<AddressMode mode, string stem, ValueType type, string name,
                      dag given = (ops type:$value), dag data = (ops $value)> {
  def _ # stem # _ # type : UpdateRule<mode, stem, type, true, InFamily<mode, name, "_RTN">.Op, given, data>;
  def _ # stem # _noret_ # type : UpdateRule<mode, stem, type, false, InFamily<mode, name>.Op, given, data>;
}

def AtomicAddSuitsMode : Predicate<!strconcat("Subtarget->hasMemoryAtomicFaddF32DenormalSupport() || ",
                                              NoFP32Denormals.CondString)>;

def : Advice<["atomic_load_fadd"],
             "before gfx11, a global f32 atomic add flushes denormals, and so needs the mode `flush_f32`">;

multiclass FlatUpdates<AddressMode mode, Predicate addF32, Predicate minMaxF32, Predicate minMaxF64> {
  foreach type = [i32, i64] in {
    foreach each = Updates in
      defm "" : FlatUpdate<mode, each.Node, type, UpdateName<each.Intrinsic, type>.Name>;

    // The generic node, and the one that LLVM lowers it to.
    defvar swap = UpdateName<"cmpswap", type>.Name;
    defm "" : FlatUpdate<mode, "atomic_cmp_swap", type, swap, (ops type:$expected, type:$value),
                         (ops (!cast<OutPatFrag>("SwapPair_" # type) $value, $expected))>;
    defm "" : FlatUpdate<mode, "AMDGPUatomic_cmp_swap", type, swap, (ops !cast<ValueType>("v2" # type):$value)>;
  }

  // Before gfx11, this add flushes denormals in every mode.
  let SubtargetPredicate = addF32, OtherPredicates = [AtomicAddSuitsMode] in
  defm "" : FlatUpdate<mode, "atomic_load_fadd", f32, "ATOMIC_ADD_F32">;
  let SubtargetPredicate = HasFlatBufferGlobalAtomicFaddF64Inst in
  defm "" : FlatUpdate<mode, "atomic_load_fadd", f64, "ATOMIC_ADD_F64">;
  foreach op = ["min", "max"] in {
    let SubtargetPredicate = minMaxF32 in
    defm "" : FlatUpdate<mode, "atomic_load_f" # op, f32, "ATOMIC_F" # !toupper(op)>;
    let SubtargetPredicate = minMaxF64 in
    defm "" : FlatUpdate<mode, "atomic_load_f" # op, f64, "ATOMIC_" # !toupper(op) # "_F64">;
  }
}

defm Flat : FlatUpdates<Flat, HasFlatAtomicFaddF32Inst, HasAtomicFMinFMaxF32FlatInsts, HasAtomicFMinFMaxF64FlatInsts>;
foreach mode = [Global, GlobalScalarBase] in
  defm "" # mode : FlatUpdates<mode, HasAtomicFaddRtnInsts, HasAtomicFMinFMaxF32GlobalInsts,
                               HasAtomicFMinFMaxF64GlobalInsts>;

multiclass SharedUpdate<AddressMode mode, string stem, ValueType type, string op, string letter,
                        dag given = (ops type:$value), dag data = (ops $value)> {
  def _ # stem # _ # type
      : UpdateRule<mode, stem, type, true, InFamily<mode, op # "_RTN_" # letter # type.Size>.Op, given, data>;
  // An exchange always returns.
  if !ne(op, "WRXCHG") then
  def _ # stem # _noret_ # type
      : UpdateRule<mode, stem, type, false, InFamily<mode, op # "_" # letter # type.Size>.Op, given, data>;
}

multiclass SharedUpdates<AddressMode mode, ValueType integer, ValueType float> {
  foreach each = Updates in
    defm "" : SharedUpdate<mode, each.Node, integer, each.Shared, each.Letter>;
  foreach op = ["min", "max"] in
    defm "" : SharedUpdate<mode, "atomic_load_f" # op, float, !toupper(op), "F">;

  defvar given = (ops integer:$expected, integer:$value);
  let SubtargetPredicate = isGFX9GFX10 in
  defm "" : SharedUpdate<mode, "atomic_cmp_swap", integer, "CMPST", "B", given, (ops $expected, $value)>;
  let SubtargetPredicate = isGFX11Plus in
  defm Gfx11 : SharedUpdate<mode, "atomic_cmp_swap", integer, "CMPSTORE", "B", given, (ops $value, $expected)>;
}

defm Local : SharedUpdates<Local, i32, f32>;
defm Local : SharedUpdates<Local, i64, f64>;
defm Local : SharedUpdate<Local, "atomic_load_fadd", f32, "ADD", "F">;
let SubtargetPredicate = HasLdsAtomicAddF64 in {
  def Local_atomic_load_fadd_f64 : UpdateRule<Local, "atomic_load_fadd", f64, true, DS_ADD_RTN_F64>;
  def Local_atomic_load_fadd_noret_f64 : UpdateRule<Local, "atomic_load_fadd", f64, false, DS_ADD_F64>;
}

let OtherPredicates = [HasGDS] in {
  defm Region : SharedUpdates<Region, i32, f32>;
  defm Region : SharedUpdate<Region, "atomic_load_fadd", f32, "ADD", "F">;
}
