// T-Head's scalar extensions, from its specification.

// The low word of a value, sign-extended.
class PatselTHWord<ValueType xlen> : PatselSigned<xlen, 32>;

// The bits from `high` down to `low`. With `high` below `low`, or past the register, the result is unspecified.
class PatselTHExtract<ValueType xlen, SDNode shift> : PatFrag<(ops node:$a, node:$high, node:$low),
  (shift (shl $a, (sub (xlen !add(xlen.Size, -1)), $high)), (add (sub (xlen !add(xlen.Size, -1)), $high), $low))>;

// What an access with an update adds to its base.
class PatselTHStep<ValueType xlen> : PatFrag<(ops node:$k, node:$shift),
  (shl (PatselSigned<xlen, 5> $k), (PatselUnsigned<xlen, 2> $shift))>;

// An indexed access, and the one whose index is an unsigned word.
class PatselTHIndexed<ValueType xlen, string u> : PatFrag<(ops node:$base, node:$index, node:$shift),
  (PatselVendorScaled<xlen, 2> $base, (and $index, (xlen !if(!or(!empty(u), !eq(xlen.Size, 32)), -1, 0xFFFFFFFF))),
                               $shift)>;

// Two accesses in a row. The instruction's last operand only repeats its shift.
class PatselTHPairAddress<ValueType xlen, int bytes> : PatFrag<(ops node:$base, node:$k),
  (add $base, (mul (PatselUnsigned<xlen, 2> $k), !shl(bytes, 1)))>;
multiclass PatselTHLoadPair<string name, string node, ValueType xlen, int bytes, PatFrag read> {
  def : PatselMeaning<name, (ins xlen:$base, xlen:$k, xlen:$shift),
    (outs (xlen (read (PatselTHPairAddress<xlen, bytes> $base, $k):$p)), (xlen (read (add $p, bytes))))>;
  def : PatselMeaning<node, (ins xlen:$base, xlen:$offset),
    (outs (xlen (read (add $base, $offset):$p)), (xlen (read (add $p, bytes))))>;
}
multiclass PatselTHStorePair<string name, string node, ValueType xlen, int bytes, PatFrag write> {
  def : PatselMeaning<name, (ins xlen:$a, xlen:$b, xlen:$base, xlen:$k, xlen:$shift),
    (outs (write $a, (PatselTHPairAddress<xlen, bytes> $base, $k):$p), (write $b, (add $p, bytes)))>;
  def : PatselMeaning<node, (ins xlen:$a, xlen:$b, xlen:$base, xlen:$offset),
    (outs (write $a, (add $base, $offset):$p), (write $b, (add $p, bytes)))>;
}

foreach xlen = PatselXLens in {
  // XTHeadBa, XTHeadBb and XTHeadBs.
  def : PatselMeaning<"TH_ADDSL", (ins xlen:$a, xlen:$b, xlen:$n), (PatselVendorScaled<xlen, 2> $a, $b, $n)>;
  def : PatselMeaning<"TH_SRRI", (ins xlen:$a, xlen:$n), (rotr $a, (and $n, !add(xlen.Size, -1)))>;
  def : PatselMeaning<"TH_EXT", (ins xlen:$a, xlen:$high, xlen:$low),
                      (PatselTHExtract<xlen, sra> $a, (and $high, 63), (and $low, 63))>;
  def : PatselMeaning<"TH_EXTU", (ins xlen:$a, xlen:$high, xlen:$low),
                      (PatselTHExtract<xlen, srl> $a, (and $high, 63), (and $low, 63))>;
  def : PatselMeaning<"TH_FF0", (ins xlen:$a), (xlen (ctlz (not $a)))>;
  def : PatselMeaning<"TH_FF1", (ins xlen:$a), (xlen (ctlz $a))>;
  def : PatselMeaning<"TH_REV", (ins xlen:$a), (bswap $a)>;
  def : PatselMeaning<"TH_TSTNBZ", (ins xlen:$a),
    !foldl((xlen 0), !if(!eq(xlen.Size, 32), [0, 8, 16, 24], [0, 8, 16, 24, 32, 40, 48, 56]), rest, n,
           (or rest, (select (i1 (seteq (and $a, !shl(255, n)), 0)), (xlen !shl(255, n)), (xlen 0))))>;
  def : PatselMeaning<"TH_TST", (ins xlen:$a, xlen:$n), (and (srl $a, (and $n, 63)), 1)>;

  // XTHeadCondMov and XTHeadMac.
  def : PatselMeaning<"TH_MVEQZ", (ins xlen:$old, xlen:$a, xlen:$test), (select (i1 (seteq $test, 0)), $a, $old)>;
  def : PatselMeaning<"TH_MVNEZ", (ins xlen:$old, xlen:$a, xlen:$test), (select (i1 (setne $test, 0)), $a, $old)>;
  foreach op = [add, sub] in
  foreach name = [!if(!eq(op.Opcode, "ISD::ADD"), "TH_MULA", "TH_MULS")] in {
    def : PatselMeaning<name, (ins xlen:$sum, xlen:$a, xlen:$b), (op $sum, (mul $a, $b))>;
    def : PatselMeaning<name # "H", (ins xlen:$sum, xlen:$a, xlen:$b),
      (PatselTHWord<xlen> (op $sum, (mul (PatselSigned<xlen, 16> $a), (PatselSigned<xlen, 16> $b))))>;
  }

  // XTHeadMemIdx. `IA` updates the base after the access, and `IB` before it.
  def : PatselMeaning<"simm5shl2",
    (ins PatselVendorFits<xlen, "isInt<5>">:$k, PatselVendorFits<xlen, "isUInt<2>">:$shift), (shl $k, $shift)>;
  foreach size = PatselVendorSizes<xlen>.All in {
    foreach u = ["", "U"] in
      def : PatselMeaning<"TH_L" # u # "R" # size.Letters, (ins xlen:$base, xlen:$index, xlen:$n),
                          (xlen (size.Load (PatselTHIndexed<xlen, u> $base, $index, $n)))>;
    def : PatselMeaning<"TH_L" # size.Letters # "IA", (ins xlen:$base, xlen:$k, xlen:$n),
                        (outs (xlen (size.Load $base)), (add $base, (PatselTHStep<xlen> $k, $n)))>;
    def : PatselMeaning<"TH_L" # size.Letters # "IB", (ins xlen:$base, xlen:$k, xlen:$n),
                        (outs (xlen (size.Load (add $base, (PatselTHStep<xlen> $k, $n)):$p)), (xlen $p))>;
  }
  foreach size = PatselVendorSizes<xlen>.Signed in {
    foreach u = ["", "U"] in
      def : PatselMeaning<"TH_S" # u # "R" # size.Letters, (ins xlen:$a, xlen:$base, xlen:$index, xlen:$n),
                          (size.Store $a, (PatselTHIndexed<xlen, u> $base, $index, $n))>;
    def : PatselMeaning<"TH_S" # size.Letters # "IA", (ins xlen:$a, xlen:$base, xlen:$k, xlen:$n),
                        (outs (size.Store $a, $base), (add $base, (PatselTHStep<xlen> $k, $n)))>;
    def : PatselMeaning<"TH_S" # size.Letters # "IB", (ins xlen:$a, xlen:$base, xlen:$k, xlen:$n),
                        (outs (size.Store $a, (add $base, (PatselTHStep<xlen> $k, $n)):$p), (xlen $p))>;
  }

  // XTHeadFMemIdx.
  foreach t = [f32, f64] in
  foreach u = ["", "U"] in
  foreach name = [u # !if(!eq(t.Size, 32), "RW", "RD")] in {
    def : PatselMeaning<"TH_FL" # name, (ins xlen:$base, xlen:$index, xlen:$n),
                        (t (load (PatselTHIndexed<xlen, u> $base, $index, $n)))>;
    def : PatselMeaning<"TH_FS" # name, (ins t:$a, xlen:$base, xlen:$index, xlen:$n),
                        (store $a, (PatselTHIndexed<xlen, u> $base, $index, $n))>, IgnoresNaNBox;
  }
}

// RV64 only.
def : PatselMeaning<"TH_SRRIW", (ins i64:$a, i64:$n), (i64 (sext (rotr (i32 (trunc $a)), (and $n, 31))))>;
def : PatselMeaning<"TH_REVW", (ins i64:$a), (i64 (sext (bswap (i32 (trunc $a)))))>;
def : PatselMeaning<"TH_MULAW", (ins i64:$sum, i64:$a, i64:$b), (PatselTHWord<i64> (add $sum, (mul $a, $b)))>;
def : PatselMeaning<"TH_MULSW", (ins i64:$sum, i64:$a, i64:$b), (PatselTHWord<i64> (sub $sum, (mul $a, $b)))>;
def : PatselMeaning<"AddrRegZextRegScale3", (ins i64:$base, i64:$index, PatselVendorFits<i64, "isUInt<2>">:$shift),
                    (add $base, (shl (and $index, 0xFFFFFFFF), $shift))>;

// XTHeadMemPair.
defm : PatselTHLoadPair<"TH_LWD", "th_lwd", i32, 4, load>;
defm : PatselTHLoadPair<"TH_LWD", "th_lwd", i64, 4, sextloadi32>;
defm : PatselTHLoadPair<"TH_LWUD", "th_lwud", i32, 4, load>;
defm : PatselTHLoadPair<"TH_LWUD", "th_lwud", i64, 4, zextloadi32>;
defm : PatselTHLoadPair<"TH_LDD", "th_ldd", i64, 8, load>;
defm : PatselTHStorePair<"TH_SWD", "th_swd", i32, 4, store>;
defm : PatselTHStorePair<"TH_SWD", "th_swd", i64, 4, truncstorei32>;
defm : PatselTHStorePair<"TH_SDD", "th_sdd", i64, 8, store>;
