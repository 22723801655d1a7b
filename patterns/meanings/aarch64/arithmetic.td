// Sums, logical operations, products and quotients. LLVM has a pseudo `rr` for two plain registers.

// An instruction on $a and a second operand. If `flags` is given, it sets them to that, of $a, $b and the result $r.
// The `or` is only there to carry the name $b.
class PatselA64Binary<string name, ValueType type, dag operands, SDPatternOperator operator, dag second, dag flags>
  : PatselMeaning<name, !con((ins type:$a), operands),
                  !if(!empty(flags), (operator $a, second),
                      (outs (operator $a, (or second, 0):$b):$r, (set PatselA64NZCV, flags)))>;

multiclass PatselA64Sums<string stem, SDNode operator, dag flags = (ins)> {
  foreach type = [i32, i64] in {
    defvar name = stem # PatselA64Width<type>.Letter;
    def : PatselA64Binary<name # "rr", type, (ins type:$m), operator, (type $m), flags>;
    def : PatselA64Binary<name # "ri", type, (ins i32:$k, i32:$shift), operator,
                          (PatselA64Immediate $k, $shift), flags>;
    def : PatselA64Binary<name # "rs", type, (ins type:$m, type:$shift), operator,
                          (PatselA64Unrotated $m, (PatselResize<type, i32> $shift)), flags>;
    def : PatselA64Binary<name # "rx", type, (ins i32:$m, i32:$how), operator,
                          (PatselA64ExtendedWord<type> $m, $how), flags>;
  }
  // Its encoding fixes the size of the extension at 64 bits.
  def : PatselA64Binary<stem # "Xrx64", i64, (ins i64:$m, i32:$how), operator,
                        (PatselA64Extended $m, (or $how, 0x18)), flags>;
}
defm : PatselA64Sums<"ADD", add>;
defm : PatselA64Sums<"SUB", sub>;
defm : PatselA64Sums<"ADDS", add, (PatselA64AddFlags $a, $b)>;
defm : PatselA64Sums<"SUBS", sub, (PatselA64SubFlags $a, $b)>;

// `inverted` names the instruction that takes the complement of its second operand.
multiclass PatselA64Logic<string stem, string inverted, SDNode operator, dag flags = (ins)> {
  foreach type = [i32, i64] in {
    defvar letter = PatselA64Width<type>.Letter;
    defvar shifted = (PatselA64Shifted $m, $shift);
    def : PatselA64Binary<stem # letter # "rr", type, (ins type:$m), operator, (type $m), flags>;
    def : PatselA64Binary<stem # letter # "rs", type, (ins type:$m, i32:$shift), operator, shifted, flags>;
    def : PatselA64Binary<inverted # letter # "rr", type, (ins type:$m), operator, (not $m), flags>;
    def : PatselA64Binary<inverted # letter # "rs", type, (ins type:$m, i32:$shift), operator, (not shifted), flags>;
  }
  def : PatselA64Binary<stem # "Wri", i32, (ins i32:$k), operator,
                        (trunc (PatselA64BitMask (zext (and $k, 0xfff)))), flags>;
  def : PatselA64Binary<stem # "Xri", i64, (ins i64:$k), operator, (PatselA64BitMask $k), flags>;
}
defm : PatselA64Logic<"AND", "BIC", and>;
defm : PatselA64Logic<"ORR", "ORN", or>;
defm : PatselA64Logic<"EOR", "EON", xor>;
defm : PatselA64Logic<"ANDS", "BICS", and, (PatselA64ResultFlags $r)>;

foreach type = [i32, i64] in {
  defvar letter = PatselA64Width<type>.Letter;
  defvar two = (ins type:$a, type:$b);
  defvar three = (ins type:$a, type:$b, type:$c);

  def : PatselMeaning<"AArch64add_flag", two, (outs (add $a, $b), (PatselA64AddFlags $a, $b))>;
  def : PatselMeaning<"AArch64sub_flag", two, (outs (sub $a, $b), (PatselA64SubFlags $a, $b))>;
  def : PatselMeaning<"AArch64and_flag", two, (outs (and $a, $b):$r, (PatselA64ResultFlags $r))>;

  // A subtraction adds the complement, so its carry is set when nothing is borrowed.
  foreach name = ["ADC", "SBC"] in {
    defvar b = !if(!eq(name, "ADC"), (type $b), (not $b));
    defvar sum = (add (add $a, b), (zext PatselA64Carry));
    def : PatselMeaning<name # letter # "r", two, sum>;
    def : PatselMeaning<name # "S" # letter # "r", two,
                        (outs sum, (set PatselA64NZCV, (PatselA64SumFlags $a, b, PatselA64Carry)))>;

    defvar carry = (PatselA64Bit<29> $flags);
    defvar operands = !con(two, (ins i32:$flags));
    def : PatselMeaning<"AArch64" # !tolower(name), operands, (add (add $a, b), (zext carry))>;
    def : PatselMeaning<"AArch64" # !tolower(name) # "_flag", operands,
                        (outs (add (add $a, b), (zext carry)), (PatselA64SumFlags $a, b, carry))>;
  }

  def : PatselMeaning<"MADD" # letter # "rrr", three, (add $c, (mul $a, $b))>;
  def : PatselMeaning<"MSUB" # letter # "rrr", three, (sub $c, (mul $a, $b))>;

  // A division by 0 gives 0, and one that overflows wraps. The intrinsics are these divisions.
  foreach name = ["UDIV" # letter # "r", "int_aarch64_udiv"] in
    def : PatselMeaning<name, two, (select (i1 (seteq $b, 0)), 0, (udiv $a, $b))>;
  foreach name = ["SDIV" # letter # "r", "int_aarch64_sdiv"] in
    def : PatselMeaning<name, two,
                        (select (i1 (seteq $b, 0)), 0,
                                (select (and (i1 (seteq $b, -1)), (seteq $a, (shl 1, (i32 !sub(type.Size, 1))))),
                                        $a, (sdiv $a, $b)))>;

  def : PatselMeaning<"ABS" # letter # "r", (ins type:$a), (abs $a)>;
  foreach name = ["SMAX", "SMIN", "UMAX", "UMIN"] in {
    defvar operator = !cast<SDNode>(!tolower(name));
    def : PatselMeaning<name # letter # "rr", two, (operator $a, $b)>;
    def : PatselMeaning<name # letter # "ri", two,
                        (operator $a, !if(!eq(!substr(name, 0, 1), "S"), (PatselSigned<type, 8> $b), (and $b, 0xff)))>;
  }
}

foreach sign = ["S", "U"] in {
  defvar extend = !if(!eq(sign, "S"), sext, zext);
  defvar product = (mul (extend $a), (extend $b));
  def : PatselMeaning<sign # "MADDLrrr", (ins i32:$a, i32:$b, i64:$c), (add $c, product)>;
  def : PatselMeaning<sign # "MSUBLrrr", (ins i32:$a, i32:$b, i64:$c), (sub $c, product)>;
}
def : PatselMeaning<"SMULHrr", (ins i64:$a, i64:$b), (mulhs $a, $b)>;
def : PatselMeaning<"UMULHrr", (ins i64:$a, i64:$b), (mulhu $a, $b)>;

// Checked pointer arithmetic, with its check of the top byte switched off.
def : PatselMeaning<"ADDPT_shift", (ins i64:$p, i64:$m, i64:$n), (add $p, (shl $m, (and $n, 7)))>;
def : PatselMeaning<"SUBPT_shift", (ins i64:$p, i64:$m, i64:$n), (sub $p, (shl $m, (and $n, 7)))>;
def : PatselMeaning<"MADDPT", (ins i64:$a, i64:$b, i64:$p), (add $p, (mul $a, $b))>;
def : PatselMeaning<"MSUBPT", (ins i64:$a, i64:$b, i64:$p), (sub $p, (mul $a, $b))>;
