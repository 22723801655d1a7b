// Ordered loads and stores, and atomic updates. LDAR never passes an earlier STLR, so those two are sequentially
// consistent, as is an update that both acquires and releases. LDAPR may pass one, so it only acquires.

// All of these fault at a misaligned address.
class PatselA64Aligned<PatFrag access, ValueType stored> : PatFrag<access.Operands, !setdagop(access.Operands, access)> {
  let IsAtomic = true;
  let MinAlignment = !srl(stored.Size, 3);
}
class PatselA64OrderedRead<ValueType stored, ValueType type, string ordering>
  : PatFrag<(ops node:$p), (PatselResize<stored, type> (PatselA64Aligned<PatselAtomicLoad<stored, ordering>, stored> $p))>;
class PatselA64CompareExchange<ValueType stored, string ordering>
  : PatselA64Aligned<PatselCompareExchange<stored, ordering>, stored>;

multiclass PatselA64Atomics<string size, ValueType stored, ValueType type> {
  defvar place = (ins i64:$p);
  defvar near = PatselA64Unscaled;
  defvar acquire = PatselA64OrderedRead<stored, type, "acquire">;
  defvar release = PatselA64Aligned<PatselAtomicStore<stored, "seq_cst">, stored>;
  defvar v = (PatselResize<type, stored> $v);
  def : PatselMeaning<"LDAR" # size, place, (PatselA64OrderedRead<stored, type, "seq_cst"> $p)>;
  def : PatselMeaning<"LDAPR" # size, place, (acquire $p)>;
  def : PatselMeaning<"LDAPUR" # !if(!eq(size, "W"), "", size) # "i", near.Operands, (acquire near.Address)>;
  def : PatselMeaning<"STLR" # size, (ins type:$v, i64:$p), (release v, $p)>;
  def : PatselMeaning<"STLUR" # size # "i", !con((ins type:$v), near.Operands), (release v, near.Address)>;

  // An update gives the old value, zero-extended.
  defvar widened = PatselResize<stored, type>;
  defvar expected = (PatselResize<type, stored> $expected);
  foreach order = [["", ""], ["A", "acquire"], ["L", "release"], ["AL", "seq_cst"]] in {
    foreach row = [["SWP", "swap"], ["LDADD", "load_add"], ["LDCLR", "load_and"], ["LDEOR", "load_xor"],
                   ["LDSET", "load_or"], ["LDSMAX", "load_max"], ["LDSMIN", "load_min"],
                   ["LDUMAX", "load_umax"], ["LDUMIN", "load_umin"]] in
      def : PatselMeaning<row[0] # order[0] # size, (ins type:$v, i64:$p),
                          (widened (PatselA64Aligned<PatselAtomicUpdate<!cast<SDNode>("atomic_" # row[1]), stored, order[1]>, stored>
                                       $p, !if(!eq(row[0], "LDCLR"), (not v), v)))>;
    def : PatselMeaning<"CAS" # order[0] # size, (ins type:$expected, type:$v, i64:$p),
                        (widened (PatselA64CompareExchange<stored, order[1]> $p, expected, v))>;
  }
  // A pseudo for a loop of LDAXR and STLXR. Its second result is a scratch register.
  def : PatselMeaning<"CMP_SWAP_" # stored.Size, (ins i64:$p, type:$expected, type:$v),
                      (outs (widened (PatselA64CompareExchange<stored, "seq_cst"> $p, expected, v)), (i32 undef))>;
}
defm : PatselA64Atomics<"B", i8, i32>;
defm : PatselA64Atomics<"H", i16, i32>;
defm : PatselA64Atomics<"W", i32, i32>;
defm : PatselA64Atomics<"X", i64, i64>;
