// Conditional selects and compares, and branches.

defvar PatselA64Passes = (PatselA64Holds $code, PatselA64Flags);
defvar PatselA64NodePasses = (PatselA64NodeHolds $code, $flags);

// `otherwise` is what it makes of $b if the condition fails.
multiclass PatselA64Select<string name, ValueType type, dag otherwise> {
  def : PatselMeaning<name # PatselA64Width<type>.Letter # "r", (ins type:$a, type:$b, i32:$code),
                      (select PatselA64Passes, $a, otherwise)>;
  def : PatselMeaning<"AArch64" # !tolower(name), (ins type:$a, type:$b, i32:$code, i32:$flags),
                      (select PatselA64NodePasses, $a, otherwise)>;
}

// If the condition fails, the flags become the four bits of $nzcv.
multiclass PatselA64Compare<string name, ValueType type, PatFrag compare> {
  defvar operands = (ins type:$a, type:$b, i32:$nzcv, i32:$code);
  defvar given = (shl $nzcv, (i32 28));
  foreach form = ["r", "i"] in
    def : PatselMeaning<name # PatselA64Width<type>.Letter # form, operands,
                        (set PatselA64NZCV,
                             (select PatselA64Passes, (compare $a, !if(!eq(form, "i"), (and $b, 31), (type $b))), given))>;
  def : PatselMeaning<"AArch64" # !tolower(name), !con(operands, (ins i32:$flags)),
                      (select PatselA64NodePasses, (compare $a, $b), given)>;
}

foreach type = [i32, i64] in {
  defm : PatselA64Select<"CSEL", type, (type $b)>;
  defm : PatselA64Select<"CSINC", type, (add $b, 1)>;
  defm : PatselA64Select<"CSINV", type, (not $b)>;
  defm : PatselA64Select<"CSNEG", type, (sub 0, $b)>;
  defm : PatselA64Compare<"CCMP", type, PatselA64SubFlags>;
  defm : PatselA64Compare<"CCMN", type, PatselA64AddFlags>;

  defvar letter = PatselA64Width<type>.Letter;
  foreach name = ["Z", "NZ"] in {
    defvar test = !if(!eq(name, "Z"), seteq, setne);
    foreach each = ["CB" # name # letter, "AArch64cb" # !tolower(name)] in
      def : PatselMeaning<each, (ins type:$a, bb:$to), (brcond (i1 (test $a, 0)), $to)>;

    // The field has five bits, and the X form tests the upper half.
    defvar operands = (ins type:$a, i64:$n, bb:$to);
    def : PatselMeaning<"TB" # name # letter, operands,
                        (brcond (i1 (test (and (srl $a, (or (and $n, 31), !sub(type.Size, 32))), 1), 0)), $to)>;
    def : PatselMeaning<"AArch64tb" # !tolower(name), operands, (brcond (i1 (test (and (srl $a, $n), 1), 0)), $to)>;
  }

  // A pseudo for the compare-and-branch with this condition, which may be any but MI, PL, VS, VC, AL and NV.
  defvar is_comparison = (i1 (trunc (srl (i32 0x3f0f), $code)));
  foreach name = ["CB" # letter # "Prr", "AArch64CB"] in
    def : PatselMeaning<name, (ins i32:$code, type:$a, type:$b, bb:$to),
                        (brcond (PatselA64Only is_comparison, (PatselA64Holds $code, (PatselA64SubFlags $a, $b))), $to)>;
}

def : PatselMeaning<"B", (ins bb:$to), (br $to)>;
def : PatselMeaning<"BR", (ins i64:$to), (brind $to)>;
foreach name = ["Bcc", "BCcc"] in
  def : PatselMeaning<name, (ins i32:$code, bb:$to), (brcond PatselA64Passes, $to)>;
def : PatselMeaning<"AArch64brcond", (ins bb:$to, i32:$code, i32:$flags), (brcond PatselA64NodePasses, $to)>;
