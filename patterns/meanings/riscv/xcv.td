// OpenHW's scalar extensions for RV32, from the CV32E40P's manual. The intrinsics are those of its C builtins.

def PatselCVFive : PatselUnsigned<i32, 5>;
def PatselCVLength : PatFrag<(ops node:$range), (PatselCVFive (srl $range, (i32 5)))>;

// XCVbitmanip. A field starts at bit `low`, has `n` + 1 bits, and ends at bit 31 at the latest.

def PatselCVMask : PatFrag<(ops node:$n), (srl (i32 -1), (i32 (sub 31, $n)))>;
def PatselCVAbove : PatFrag<(ops node:$n, node:$low), (i32 (sub 31, (umin (add $n, $low), 31)))>;
class PatselCVExtract<SDNode shift> : PatFrag<(ops node:$a, node:$n, node:$low),
  (shift (shl $a, (PatselCVAbove $n, $low)), (add (PatselCVAbove $n, $low), $low))>;
class PatselCVFill<int fill> : PatFrag<(ops node:$a, node:$n, node:$low),
  (PatselVendorInsert $a, (i32 fill), (PatselCVMask $n), $low)>;

// The field is two immediates, or the low ten bits of a register.
multiclass PatselCVField<string name, string intrinsic, PatFrag op> {
  def : PatselMeaning<"CV_" # name, (ins i32:$a, i32:$n, i32:$low), (op $a, (PatselCVFive $n), (PatselCVFive $low))>;
  foreach each = ["CV_" # name # "R", "int_riscv_cv_bitmanip_" # intrinsic] in
    def : PatselMeaning<each, (ins i32:$a, i32:$range), (op $a, (PatselCVLength $range), (PatselCVFive $range))>;
}
defm : PatselCVField<"EXTRACT", "extract", PatselCVExtract<sra>>;
defm : PatselCVField<"EXTRACTU", "extractu", PatselCVExtract<srl>>;
defm : PatselCVField<"BCLR", "bclr", PatselCVFill<0>>;
defm : PatselCVField<"BSET", "bset", PatselCVFill<-1>>;

def PatselCVInsert : PatFrag<(ops node:$into, node:$a, node:$range),
  (PatselVendorInsert $into, $a, (PatselCVMask (PatselCVLength $range)), (PatselCVFive $range))>;
def : PatselMeaning<"CV_INSERT", (ins i32:$into, i32:$a, i32:$n, i32:$low),
                    (PatselVendorInsert $into, $a, (PatselCVMask (PatselCVFive $n)), (PatselCVFive $low))>;
def : PatselMeaning<"CV_INSERTR", (ins i32:$into, i32:$a, i32:$range), (PatselCVInsert $into, $a, $range)>;
def : PatselMeaning<"int_riscv_cv_bitmanip_insert", (ins i32:$a, i32:$range, i32:$into),
                    (PatselCVInsert $into, $a, $range)>;

// Reverses groups of `radix` + 1 bits, of which the first is at the top. A radix of 3 counts as 0.
class PatselCVSwapEnds<int low, int distance, int middle> : PatFrag<(ops node:$x),
  (or (or (shl (and $x, low), (i32 distance)), (and (srl $x, (i32 distance)), low)), (and $x, middle))>;
def PatselCVGroups : PatFrag<(ops node:$reversed, node:$radix),
  (select (i1 (seteq $radix, 1)), (PatselCVSwapEnds<0x55555555, 1, 0> $reversed),
    (select (i1 (seteq $radix, 2)), (PatselCVSwapEnds<0x09249249, 2, 0x12492492> $reversed), $reversed))>;
def PatselCVReverse : PatFrag<(ops node:$a, node:$radix, node:$shift),
  (PatselCVGroups (bitreverse (shl $a, (PatselCVFive $shift))), (PatselUnsigned<i32, 2> $radix))>;
def : PatselMeaning<"CV_BITREV", (ins i32:$a, i32:$radix, i32:$shift), (PatselCVReverse $a, $radix, $shift)>;
def : PatselMeaning<"int_riscv_cv_bitmanip_bitrev", (ins i32:$a, i32:$shift, i32:$radix),
                    (PatselCVReverse $a, $radix, $shift)>;

def : PatselMeaning<"CV_FF1", (ins i32:$a), (i32 (cttz $a))>;
def : PatselMeaning<"CV_FL1", (ins i32:$a), (select (i1 (seteq $a, 0)), (i32 32), (sub 31, (ctlz $a)))>;
foreach name = ["CV_CLB", "int_riscv_cv_bitmanip_clb"] in
  def : PatselMeaning<name, (ins i32:$a),
                      (select (i1 (seteq $a, 0)), (i32 0), (sub (ctlz (xor $a, (sra $a, (i32 31)))), 1))>;
def : PatselMeaning<"CV_CNT", (ins i32:$a), (i32 (ctpop $a))>;
def : PatselMeaning<"CV_ROR", (ins i32:$a, i32:$b), (rotr $a, (PatselCVFive $b))>;

// XCValu.

def : PatselMeaning<"CV_ABS", (ins i32:$a), (abs $a)>;
// LLVM 19 and 20 have the manual's earlier names.
foreach name = ["CV_SLE", "CV_SLET"] in {
  def : PatselMeaning<name, (ins i32:$a, i32:$b), (i32 (zext (i1 (setle $a, $b))))>;
  def : PatselMeaning<name # "U", (ins i32:$a, i32:$b), (i32 (zext (i1 (setule $a, $b))))>;
}
def : PatselMeaning<"CV_MIN", (ins i32:$a, i32:$b), (smin $a, $b)>;
def : PatselMeaning<"CV_MINU", (ins i32:$a, i32:$b), (umin $a, $b)>;
def : PatselMeaning<"CV_MAX", (ins i32:$a, i32:$b), (smax $a, $b)>;
def : PatselMeaning<"CV_MAXU", (ins i32:$a, i32:$b), (umax $a, $b)>;
def : PatselMeaning<"CV_EXTHS", (ins i32:$a), (PatselSigned<i32, 16> $a)>;
def : PatselMeaning<"CV_EXTHZ", (ins i32:$a), (PatselUnsigned<i32, 16> $a)>;
def : PatselMeaning<"CV_EXTBS", (ins i32:$a), (PatselSigned<i32, 8> $a)>;
def : PatselMeaning<"CV_EXTBZ", (ins i32:$a), (PatselUnsigned<i32, 8> $a)>;

// The upper bound is 2^(n-1) - 1, or 0 if `n` is; or it is a register without its sign bit.
multiclass PatselCVClip<string name, string intrinsic, PatFrag op> {
  def : PatselMeaning<"CV_" # name, (ins i32:$a, i32:$n),
                      (op $a, (srl (sub (shl (i32 1), (PatselCVFive $n)), 1), (i32 1)))>;
  foreach each = ["CV_" # name # "R", "int_riscv_cv_alu_" # intrinsic] in
    def : PatselMeaning<each, (ins i32:$a, i32:$most), (op $a, (PatselUnsigned<i32, 31> $most))>;
}
defm : PatselCVClip<"CLIP", "clip", PatFrag<(ops node:$a, node:$most), (smax (smin $a, $most), (not $most))>>;
defm : PatselCVClip<"CLIPU", "clipu", PatFrag<(ops node:$a, node:$most), (smax (smin $a, $most), 0)>>;

// Shifts right. With `R`, it first adds half of the last place.
class PatselCVNormalized<bit isSigned, string round> : PatFrag<(ops node:$x, node:$n),
  (!if(isSigned, sra, srl) (add $x, (srl (shl (i32 !if(!empty(round), 0, 1)), (PatselCVFive $n)), (i32 1))),
                           (PatselCVFive $n))>;

multiclass PatselCVSum<string name, string intrinsic, SDNode op, bit isSigned> {
  foreach r = ["", "R"] in
  foreach each = ["CV_" # name # r # "N", "CV_" # name # r # "NR", "int_riscv_cv_alu_" # intrinsic # r # "N"] in
    def : PatselMeaning<each, (ins i32:$a, i32:$b, i32:$n), (PatselCVNormalized<isSigned, r> (op $a, $b), $n)>;
}
defm : PatselCVSum<"ADD", "add", add, 1>;
defm : PatselCVSum<"ADDU", "addu", add, 0>;
defm : PatselCVSum<"SUB", "sub", sub, 1>;
defm : PatselCVSum<"SUBU", "subu", sub, 0>;

// XCVmac. An instruction takes its accumulator first, and an intrinsic after the factors.

def : PatselMeaning<"CV_MAC", (ins i32:$sum, i32:$a, i32:$b), (add $sum, (mul $a, $b))>;
def : PatselMeaning<"CV_MSU", (ins i32:$sum, i32:$a, i32:$b), (sub $sum, (mul $a, $b))>;
def : PatselMeaning<"int_riscv_cv_mac_mac", (ins i32:$a, i32:$b, i32:$sum), (add $sum, (mul $a, $b))>;
def : PatselMeaning<"int_riscv_cv_mac_msu", (ins i32:$a, i32:$b, i32:$sum), (sub $sum, (mul $a, $b))>;

class PatselCVHalf<SDNode shift> : PatFrag<(ops node:$x), (shift $x, (i32 16))>;
multiclass PatselCVProduct<string name, string intrinsic, PatFrag half, bit isSigned> {
  foreach r = ["", "R"] in {
    foreach each = ["CV_MUL" # name # r # "N", "int_riscv_cv_mac_mul" # intrinsic # r # "N"] in
      def : PatselMeaning<each, (ins i32:$a, i32:$b, i32:$n),
                          (PatselCVNormalized<isSigned, r> (mul (half $a), (half $b)), $n)>;
    def : PatselMeaning<"CV_MAC" # name # r # "N", (ins i32:$sum, i32:$a, i32:$b, i32:$n),
                        (PatselCVNormalized<isSigned, r> (add $sum, (mul (half $a), (half $b))), $n)>;
    def : PatselMeaning<"int_riscv_cv_mac_mac" # intrinsic # r # "N", (ins i32:$a, i32:$b, i32:$sum, i32:$n),
                        (PatselCVNormalized<isSigned, r> (add $sum, (mul (half $a), (half $b))), $n)>;
  }
}
defm : PatselCVProduct<"S", "s", PatselSigned<i32, 16>, 1>;
defm : PatselCVProduct<"U", "u", PatselUnsigned<i32, 16>, 0>;
defm : PatselCVProduct<"HHS", "hhs", PatselCVHalf<sra>, 1>;
defm : PatselCVProduct<"HHU", "hhu", PatselCVHalf<srl>, 0>;

// XCVbi.

def : PatselMeaning<"CV_BEQIMM", (ins i32:$a, i32:$k, bb:$to), (brcc SETEQ, $a, (PatselSigned<i32, 5> $k), $to)>;
def : PatselMeaning<"CV_BNEIMM", (ins i32:$a, i32:$k, bb:$to), (brcc SETNE, $a, (PatselSigned<i32, 5> $k), $to)>;

// XCVmem and XCVelw. With `_inc`, the base is the address, and is then advanced.

def : PatselMeaning<"CVrr", (ins i32:$base, i32:$offset), (add $base, $offset)>;
foreach size = PatselVendorSizes<i32>.All in {
  def : PatselMeaning<"CV_L" # size.Letters # "_rr", (ins i32:$base, i32:$k), (i32 (size.Load (add $base, $k)))>;
  def : PatselMeaning<"CV_L" # size.Letters # "_rr_inc", (ins i32:$base, i32:$k),
                      (outs (i32 (size.Load $base)), (add $base, $k))>;
  def : PatselMeaning<"CV_L" # size.Letters # "_ri_inc", (ins i32:$base, i32:$k),
                      (outs (i32 (size.Load $base)), (add $base, (PatselSigned<i32, 12> $k)))>;
}
foreach size = PatselVendorSizes<i32>.Signed in {
  def : PatselMeaning<"CV_S" # size.Letters # "_rr", (ins i32:$a, i32:$base, i32:$k), (size.Store $a, (add $base, $k))>;
  def : PatselMeaning<"CV_S" # size.Letters # "_rr_inc", (ins i32:$a, i32:$base, i32:$k),
                      (outs (size.Store $a, $base), (add $base, $k))>;
  def : PatselMeaning<"CV_S" # size.Letters # "_ri_inc", (ins i32:$a, i32:$base, i32:$k),
                      (outs (size.Store $a, $base), (add $base, (PatselSigned<i32, 12> $k)))>;
}

// An event load may also put the core to sleep, so only its address is compared.
def : Uninterpreted<(i32 (RecordNamed<"int_riscv_cv_elw_elw"> i32:$address))>;
def : PatselMeaning<"CV_ELW", (ins i32:$base, i32:$k),
                    (i32 (RecordNamed<"int_riscv_cv_elw_elw"> (PatselRVAddress<i32> $base, $k)))>;
