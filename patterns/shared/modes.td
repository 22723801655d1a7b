// The ways to address memory, from which the rules for loads, stores and atomics are built.
#ifndef PATSEL_MODES_TD
#define PATSEL_MODES_TD

include "AMDGPU.td"

// The operands of a load are `Operands`. A store or an atomic has its data between `Before` and `After`.
// Where modes reach the same space, the one with the higher rank wins.
class AddressMode<string space, string family, string form, int rank, dag address, dag before, dag after> {
  string Space = space;
  string Family = family;
  string Form = form;
  int Rank = rank;
  dag Address = address;
  dag Before = before;
  dag After = after;
  dag Operands = !con(before, after);
}

def Flat : AddressMode<"flat", "FLAT", "", 0, (i64 (FlatOffset i64:$base, i32:$offset)), (ops $base), (ops $offset)>;
def Global : AddressMode<"global", "GLOBAL", "", 2, (i64 (GlobalOffset i64:$base, i32:$offset)),
                         (ops $base), (ops $offset)>;
def GlobalScalarBase : AddressMode<"global", "GLOBAL", "_SADDR", 4, (i64 (GlobalSAddr i64:$base, i32:$lane, i32:$offset)),
                                   (ops $lane), (ops $base, $offset)> {
  let Operands = (ops $base, $lane, $offset);
}
def Scratch : AddressMode<"private", "SCRATCH", "", 0, (i32 (ScratchOffset i32:$base, i32:$offset)),
                          (ops), (ops $base, $offset)>;
def ScratchScalarBase : AddressMode<"private", "SCRATCH", "_SADDR", 2, (i32 (ScratchSAddr i32:$base, i32:$offset)),
                                    (ops), (ops $base, $offset)>;

class SharedMode<string space, string form, int region>
    : AddressMode<space, "DS", form, 0, (i32 (DS1Addr1Offset i32:$base, i32:$offset)),
                  (ops $base), (ops $offset, (i1 region))>;
def Local : SharedMode<"local", "_gfx9", 0>;
def Region : SharedMode<"region", "", 1>;

// The fragment of a mode's space, such as load_global.
class InSpace<AddressMode mode, string stem, string suffix = ""> {
  PatFrags Op = !cast<PatFrags>(stem # "_" # mode.Space # suffix);
}

// The instruction of a mode's family, such as GLOBAL_LOAD_DWORD_SADDR.
class InFamily<AddressMode mode, string name, string suffix = ""> {
  Instruction Op = !cast<Instruction>(mode.Family # "_" # name # mode.Form # suffix);
}

class LoadRule<AddressMode mode, SDPatternOperator op, ValueType type, Instruction inst>
    : GCNPat<(type (op mode.Address)), !setdagop(mode.Operands, inst)> {
  let AddedComplexity = mode.Rank;
}

class StoreRule<AddressMode mode, SDPatternOperator op, ValueType type, Instruction inst>
    : GCNPat<(op type:$value, mode.Address), !setdagop(!con(mode.Before, (ops $value), mode.After), inst)> {
  let AddedComplexity = mode.Rank;
}

// A load into one half of `$pair`. `policy` is what stands between the address and that operand.
let OtherPredicates = [D16PreservesUnusedBits] in
class HalfLoadRule<AddressMode mode, SDPatternOperator op, ValueType type, Instruction inst, dag policy>
    : GCNPat<(type (op mode.Address, type:$pair)), !setdagop(!con(mode.Operands, policy, (ops $pair)), inst)> {
  let AddedComplexity = mode.Rank;
}

class AlignedLoad<SDPatternOperator op, int bytes> : UnaryFragment<op>, Aligned<bytes> { let IsLoad = true; }
class AlignedStore<SDPatternOperator op, int bytes> : BinaryFragment<op>, Aligned<bytes> { let IsStore = true; }

// What may be loaded or stored whole.
defvar MemoryTypes = [i16, f16, i32, f32, v2i16, v2f16, i64, f64, v2i32, v2f32, v3i32, v3f32,
                      v4i32, v4f32, v2i64, v2f64];

// The name of a size outside the data share. A load of 16 bits has a "U" before it.
class Width<ValueType type> {
  string Name = !cond(!eq(type.Size, 16) : "SHORT", !eq(type.Size, 32) : "DWORD", true : "DWORDX" # !div(type.Size, 32));
  string Loaded = !if(!eq(type.Size, 16), "USHORT", Name);
}

// A value of `type` from `size` bits in memory. An unspecified extension fills with zeros.
class Extension<string kind, int size, ValueType type> {
  string Name = !if(!eq(kind, "a"), "", kind) # "extloadi" # size;
  string Atomic = "atomic_load_" # kind # "ext_" # size;
  ValueType Type = type;
  ValueType Stored = !cast<ValueType>("i" # size);
  int Bytes = !div(size, 8);
  string Vector = !if(!eq(kind, "s"), "S", "U") # !if(!eq(size, 8), "BYTE", "SHORT");
  string Short = !if(!eq(kind, "s"), "I", "U") # size;
}

defvar Extensions = !listflatten(!foreach(kind, ["a", "z", "s"],
    [Extension<kind, 8, i16>, Extension<kind, 8, i32>, Extension<kind, 16, i32>]));

#endif
