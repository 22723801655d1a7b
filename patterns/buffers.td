// The raw and struct buffer intrinsics. What a descriptor reaches isn't modelled, so the proofs check
// only that each operand gets to its place.
include "shared/modes.td"
include "shared/updates.td"

// Bit 31 asks for a volatile access, which the selected instruction has no bit for.
def not_volatile : TImmLeaf<i32, [{ return Imm >= 0; }]>;

// `given` is the intrinsic's operands between its descriptor and its scalar offset.
class BufferMode<string layout, string form, dag given, dag vaddr, string encoding, Predicate subtarget> {
  string Stem = "int_amdgcn_" # layout # "_buffer_";
  string Form = encoding # "_" # form;
  Predicate Subtarget = subtarget;
  // A constant offset needs no register, so that form comes first.
  int Rank = !if(!or(!eq(form, "OFFSET"), !eq(form, "IDXEN")), 10, 0);
  dag Address = !con((ops v4i32:$descriptor), given, (ops (i32 (BUFSOffset i32:$scalar)), not_volatile:$bits));
  dag Operands = !con(vaddr, (ops $descriptor, $scalar, $offset));
}

class BufferRule<BufferMode mode, dag source, dag result> : GCNPat<source, result> {
  let SubtargetPredicate = mode.Subtarget;
  let AddedComplexity = mode.Rank;
}

// The instruction with its data, its address and then `rest`.
class BufferResult<BufferMode mode, string name, string suffix, dag data, dag rest> {
  dag Tree = !setdagop(!con(data, mode.Operands, rest), !cast<Instruction>("BUFFER_" # name # mode.Form # suffix));
}

// Only a used result gets the returning instruction and GLC. A compare-and-swap returns in `part` of its data.
multiclass BufferUpdate<BufferMode mode, string op, ValueType type, string name,
                        dag given = (ops type:$value), dag data = (ops $value), list<SubRegIndex> part = []> {
  defvar intrinsic = !cast<SDPatternOperator>(mode.Stem # "atomic_" # op);
  defvar operands = !con(given, mode.Address);
  defvar returning = BufferResult<mode, name, "_RTN", data, (ops (extract_cpol_set_glc $bits))>.Tree;
  def _ # op # _ # type : BufferRule<mode, (type !setdagop(operands, intrinsic)),
    !foldl(returning, part, whole, index, (EXTRACT_SUBREG (!cast<ValueType>("v2" # type) whole), index))>;

  let AddedComplexity = !add(mode.Rank, 1) in
  def _ # op # _noret_ # type : BufferRule<mode, (type !setdagop(operands, Unused<intrinsic, !size(operands)>)),
    BufferResult<mode, name, "", data, (ops (extract_cpol_clear_glc $bits))>.Tree>;
}

multiclass BufferAccesses<BufferMode mode> {
  defvar policy = (ops (extract_cpol $bits), (extract_swz $bits));
  foreach type = MemoryTypes in {
    def Load_ # type : BufferRule<mode, (type !setdagop(mode.Address, !cast<SDPatternOperator>(mode.Stem # "load"))),
                                  BufferResult<mode, "LOAD_" # Width<type>.Loaded, "", (ops), policy>.Tree>;
    def Store_ # type
        : BufferRule<mode, !setdagop(!con((ops type:$value), mode.Address), !cast<SDPatternOperator>(mode.Stem # "store")),
                     BufferResult<mode, "STORE_" # Width<type>.Name, "_exact", (ops $value), policy>.Tree>;
  }

  foreach type = [i32, i64] in {
    foreach each = Updates in
      defm "" : BufferUpdate<mode, each.Intrinsic, type, UpdateName<each.Intrinsic, type>.Name>;
    defm "" : BufferUpdate<mode, "cmpswap", type, UpdateName<"cmpswap", type>.Name, (ops type:$value, type:$expected),
                           (ops (!cast<OutPatFrag>("SwapPair_" # type) $value, $expected)),
                           [!if(!eq(type, i32), sub0, sub0_sub1)]>;
  }

  let OtherPredicates = [HasAtomicFaddRtnInsts] in
  defm "" : BufferUpdate<mode, "fadd", f32, "ATOMIC_ADD_F32">;
  let OtherPredicates = [HasAtomicFMinFMaxF32GlobalInsts] in
  foreach op = ["fmin", "fmax"] in
    defm "" : BufferUpdate<mode, op, f32, UpdateName<op, f32>.Name>;
}

multiclass Buffers<string encoding, Predicate subtarget, ImmLeaf fits> {
  defvar split = (i32 (BufferOffset i32:$lane, i32:$offset));
  defvar both = (i64 (REG_SEQUENCE VReg_64, $index, sub0, $lane, sub1));
  defm RawConstant : BufferAccesses<BufferMode<"raw", "OFFSET", (ops fits:$offset), (ops), encoding, subtarget>>;
  defm Raw : BufferAccesses<BufferMode<"raw", "OFFEN", (ops split), (ops $lane), encoding, subtarget>>;
  defm StructConstant
      : BufferAccesses<BufferMode<"struct", "IDXEN", (ops i32:$index, fits:$offset), (ops $index), encoding, subtarget>>;
  defm Struct : BufferAccesses<BufferMode<"struct", "BOTHEN", (ops i32:$index, split), (ops both), encoding, subtarget>>;
}

def BufferOffset12 : ImmLeaf<i32, [{ return isUInt<12>(Imm); }]>;
def BufferOffset23 : ImmLeaf<i32, [{ return isUInt<23>(Imm); }]>;

defm Buffer : Buffers<"", HasUnrestrictedSOffset, BufferOffset12>;
defm Gfx12Buffer : Buffers<"_VBUFFER", HasRestrictedSOffset, BufferOffset23>;
