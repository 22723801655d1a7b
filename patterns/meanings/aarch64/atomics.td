// Ordered loads and stores, and atomic updates. LDAR never passes an earlier STLR, so those two are sequentially
// consistent, as is an update that both acquires and releases. LDAPR may pass one, so it only acquires.

multiclass PatselA64Atomics<string size, ValueType stored, ValueType type> {
  defvar place = (ins i64:$p);
  defvar near = PatselA64Unscaled;
  defvar acquire = PatselA64Read<stored, type, zext, "acquire">;
  defvar release = PatselA64Write<stored, type, "seq_cst">;
  def : PatselMeaning<"LDAR" # size, place, (PatselA64Read<stored, type, zext, "seq_cst"> $p)>;
  def : PatselMeaning<"LDAPR" # size, place, (acquire $p)>;
  def : PatselMeaning<"LDAPUR" # !if(!eq(size, "W"), "", size) # "i", near.Operands, (acquire near.Address)>;
  def : PatselMeaning<"STLR" # size, (ins type:$v, i64:$p), (release $v, $p)>;
  def : PatselMeaning<"STLUR" # size # "i", !con((ins type:$v), near.Operands), (release $v, near.Address)>;

  // An update gives the old value, zero-extended.
  defvar widened = PatselResize<stored, type>;
  defvar v = (PatselResize<type, stored> $v);
  defvar expected = (PatselResize<type, stored> $expected);
  foreach order = [["", ""], ["A", "acquire"], ["L", "release"], ["AL", "seq_cst"]] in {
    foreach row = [["SWP", "swap"], ["LDADD", "load_add"], ["LDCLR", "load_and"], ["LDEOR", "load_xor"],
                   ["LDSET", "load_or"], ["LDSMAX", "load_max"], ["LDSMIN", "load_min"],
                   ["LDUMAX", "load_umax"], ["LDUMIN", "load_umin"]] in
      def : PatselMeaning<row[0] # order[0] # size, (ins type:$v, i64:$p),
                          (widened (PatselAtomicUpdate<!cast<SDNode>("atomic_" # row[1]), stored, order[1]>
                                       $p, !if(!eq(row[0], "LDCLR"), (not v), v)))>;
    def : PatselMeaning<"CAS" # order[0] # size, (ins type:$expected, type:$v, i64:$p),
                        (widened (PatselCompareExchange<stored, order[1]> $p, expected, v))>;
  }
  // A pseudo for a loop of LDAXR and STLXR. Its second result is a scratch register.
  def : PatselMeaning<"CMP_SWAP_" # stored.Size, (ins i64:$p, type:$expected, type:$v),
                      (outs (widened (PatselCompareExchange<stored, "seq_cst"> $p, expected, v)), (i32 undef))>;
}
defm : PatselA64Atomics<"B", i8, i32>;
defm : PatselA64Atomics<"H", i16, i32>;
defm : PatselA64Atomics<"W", i32, i32>;
defm : PatselA64Atomics<"X", i64, i64>;
