// The second operands of arithmetic and logical instructions, and the ComplexPatterns that match them.
// Where a contract is poison, it promises that the C++ gives no such outputs.

// 12 bits, shifted left by 0 or 12.
def PatselA64Immediate : PatselA64Step<"IMMEDIATE", [iAny, i32, i32]>;
// A register, and a shift with its kind in bits 7 and 6: LSL, LSR, ASR or ROR.
def PatselA64Shifted : PatselA64Step<"SHIFTED", [iAny, iAny, i32]>;
// A register, and an extension in bits 5 to 3 with a left shift of at most 4 below it.
def PatselA64Extended : PatselA64Step<"EXTENDED", [i64, i64, i32]>;

// Arithmetic has no ROR.
def PatselA64Unrotated : PatFrag<(ops node:$x, node:$shift),
  (PatselA64Only (setne (PatselA64Field<6, 2> $shift), 3), (PatselA64Shifted $x, $shift))>;

def : Meaning<(PatselA64Extended i64:$x, i32:$how),
              (PatselA64Only (setule (and $how, 7):$amount, 4),
                 (shl PatselA64Choice<(PatselA64Field<3, 3> $how),
                                      [(and $x, 0xff), (and $x, 0xffff), (and $x, 0xffffffff), (i64 $x),
                                       (PatselSigned<i64, 8> $x), (PatselSigned<i64, 16> $x),
                                       (PatselSigned<i64, 32> $x), (i64 $x)]>.Picked,
                      $amount))>;

// The extension of a W register. UXTX and SXTX would read the other half of its X register too.
class PatselA64ExtendedWord<ValueType type> : PatFrag<(ops node:$x, node:$how),
  !if(!eq(type.Size, 32),
      (i32 (trunc (PatselA64Extended (zext $x), $how))),
      (PatselA64Only (setne (PatselA64Field<3, 2> $how), 3), (PatselA64Extended (zext $x), $how)))>;

foreach type = [i32, i64] in {
  def : Meaning<(type (PatselA64Immediate i32:$k, i32:$shift)),
                (PatselA64Only (and (i1 (setult $k, 4096)), (or (i1 (seteq $shift, 0)), (seteq $shift, 12))),
                               (PatselResize<i32, type> (select (i1 (seteq $shift, 0)), $k, (shl $k, (i32 12)))))>;
  def : Meaning<(PatselA64Shifted type:$x, i32:$shift),
                (PatselA64Only (setult (and $shift, 63):$n, type.Size),
                   PatselA64Choice<(PatselA64Field<6, 2> $shift),
                                   [(shl $x, $n), (srl $x, $n), (sra $x, $n), (rotr $x, $n)]>.Picked)>;

  defvar constant = (ins (i32 imm:$k), (i32 imm:$shift));
  def : PatselMeaning<"addsub_shifted_imm" # type.Size, constant, (type (PatselA64Immediate $k, $shift))>;
  // Not 0, since adding and subtracting that leave different carries.
  def : PatselMeaning<"neg_addsub_shifted_imm" # type.Size, constant,
                      (PatselA64Only (setne $k, 0), (sub 0, (type (PatselA64Immediate $k, $shift))))>;

  defvar shifted = (ins type:$x, (i32 imm:$shift));
  def : PatselMeaning<"arith_shifted_reg" # type.Size, shifted, (PatselA64Unrotated $x, $shift)>;
  def : PatselMeaning<"logical_shifted_reg" # type.Size, shifted, (PatselA64Shifted $x, $shift)>;

  foreach name = !if(!eq(type.Size, 32), ["_i32"], ["_i64", "to64_i64"]) in
    def : PatselMeaning<"arith_extended_reg32" # name, (ins i32:$x, (i32 imm:$how)),
                        (PatselA64ExtendedWord<type> $x, $how)>;
}
def : PatselMeaning<"arith_uxtx", (ins i64:$x, (i32 imm:$how)),
                    (PatselA64Only (seteq (PatselA64Field<3, 3> $how), 3), (PatselA64Extended $x, $how))>;

// A logical immediate N:immr:imms is a run of ones in an element of 2 to 64 bits, repeated and rotated.
def PatselA64BitMask : PatselA64Step<"BIT_MASK", [i64, i64]>;
// The low `size` bits of a value twice, unless its element is larger.
def PatselA64Doubled : PatselA64Step<"DOUBLED", [i64, i64, i64, i64]>;

def : Meaning<(PatselA64Doubled i64:$x, i64:$element, i64:$size),
              (select (i1 (setugt $element, $size)), $x, (or $x, (shl $x, $size)))>;
def : Meaning<(PatselA64BitMask i64:$k),
              (PatselA64Only
                 // The highest set bit of N:NOT(imms) gives the element's size, and those below it the run's.
                 (setne (and $k, (sub (srl 0x8000000000000000,
                                           (i64 (ctlz (or (and (srl $k, (i32 6)), 64), (and (not $k), 63))))):$element,
                                      1):$low):$last, $low),
                 (rotr !foldl((sub (shl 2, $last), 1), [2, 4, 8, 16, 32], ones, size,
                              (PatselA64Doubled ones, $element, size)),
                       (PatselA64Field<6, 6> $k)))>;
