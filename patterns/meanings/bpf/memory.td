// The LD, LDX, ST and STX classes. RFC 9669 gives no orderings, so those are Linux's: an update that
// fetches is fully ordered, and any other access is atomic but relaxed.

def PatselBpfOffset : ImmLeaf<i64, [{ return isInt<16>(Imm); }]>;
foreach name = ["ADDRri", "FIri"] in
  def : PatselMeaning<name, (ins i64:$base, PatselBpfOffset:$offset), (add $base, $offset)>;

// An access at $base plus $offset, which a meaning that uses this must name.
defvar PatselBpfPlace = (ins i64:$base, i16:$offset);
defvar PatselBpfAddress = (i64 (add i64:$base, (i64 (sext i16:$offset))));
def : PatselMeaning<"FI_ri", PatselBpfPlace, PatselBpfAddress>;

class PatselBpfLoad<string name, ValueType stored, ValueType type, string ordering = "", SDNode extend = zext>
  : PatselMeaning<name, PatselBpfPlace,
                  (PatselResize<stored, type, extend> (PatselAtomicLoad<stored, ordering> PatselBpfAddress))>;
class PatselBpfStore<string name, ValueType stored, ValueType type, string ordering = "", dag value = (type $v)>
  : PatselMeaning<name, !con((ins type:$v), PatselBpfPlace),
                  (PatselAtomicStore<stored, ordering> (PatselResize<type, stored> value), PatselBpfAddress)>;

multiclass PatselBpfTransfers<string size, ValueType stored> {
  def : PatselBpfLoad<"LD" # size, stored, i64>;
  def : PatselBpfStore<"ST" # size, stored, i64>;
  def : PatselBpfStore<"ST" # size # "_imm", stored, i64, "", (PatselSigned<i64, 32> $v)>;
  if !eq(stored.Size, 64) then {
    def : PatselBpfLoad<"LDDACQ", stored, i64, "acquire">;
    def : PatselBpfStore<"STDREL", stored, i64, "release">;
  } else {
    def : PatselBpfLoad<"LD" # size # "SX", stored, i64, "", sext>;
    def : PatselBpfLoad<"LD" # size # "32", stored, i32>;
    def : PatselBpfLoad<"LD" # size # "ACQ32", stored, i32, "acquire">;
    def : PatselBpfStore<"ST" # size # "32", stored, i32>;
    def : PatselBpfStore<"ST" # size # "REL32", stored, i32, "release">;
  }
}
defm : PatselBpfTransfers<"B", i8>;
defm : PatselBpfTransfers<"H", i16>;
defm : PatselBpfTransfers<"W", i32>;
defm : PatselBpfTransfers<"D", i64>;

// Without FETCH, the register keeps the operand. LLVM still calls it a result.
class PatselBpfNoFetch<string name, SDNode update, ValueType stored, ValueType type>
  : PatselMeaning<name, !con(PatselBpfPlace, (ins type:$v)),
                  (or $v, (and (PatselResize<stored, type>
                                   (PatselAtomicUpdate<update, stored, ""> PatselBpfAddress,
                                                                        (PatselResize<type, stored> $v))), 0))>;
class PatselBpfFetch<string name, SDNode update, ValueType type>
  : PatselMeaning<name, !con(PatselBpfPlace, (ins type:$v)),
                  (PatselAtomicUpdate<update, type, "seq_cst"> PatselBpfAddress, $v)>;

multiclass PatselBpfAtomics<string size, ValueType type, string accumulator> {
  foreach name = ["ADD", "AND", "OR", "XOR"] in {
    defvar update = !cast<SDNode>("atomic_load_" # !tolower(name));
    def : PatselBpfNoFetch<"X" # name # size, update, type, type>;
    def : PatselBpfFetch<"XF" # name # size, update, type>;
  }
  def : PatselBpfFetch<"XCHG" # size, atomic_swap, type>;
  defvar held = RecordNamed<accumulator>;
  def : PatselMeaning<"CMPXCHG" # size, !con(PatselBpfPlace, (ins type:$v)),
                      (set held, (PatselCompareExchange<type> PatselBpfAddress, held, $v))>;
}
defm : PatselBpfAtomics<"W32", i32, "W0">;
defm : PatselBpfAtomics<"D", i64, "R0">;
def : PatselBpfNoFetch<"XADDW", atomic_load_add, i32, i64>;

// The legacy loads read the packet of the context in R6, in a way that the platform defines.
foreach row = [["B", "byte"], ["H", "half"], ["W", "word"]] in {
  defvar packet = RecordNamed<"int_bpf_load_" # row[1]>;
  def : Uninterpreted<(packet i64:$context, i64:$at)>;
  // Some versions of LLVM list R6 as an operand too.
  foreach listed = [false, true] in {
    defvar operands = !if(listed, (ins i64:$context, i64:$at), (ins i64:$at));
    defvar context = !if(listed, (i64 $context), (i64 RecordNamed<"R6">));
    def : PatselMeaning<"LD_IND_" # row[0], operands, (set RecordNamed<"R0">, (packet context, $at))>;
    def : PatselMeaning<"LD_ABS_" # row[0], operands,
                        (set RecordNamed<"R0">, (packet context, (PatselSigned<i64, 32> $at)))>;
  }
}

defm : PatselEffect<"BPFmemcpy", ["MEMCPY"], (ins i64:$to, i64:$from, i64:$size, i64:$alignment)>;
