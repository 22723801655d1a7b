// Shifts, bit fields, counts, reversals, checksums and constants.

// Bits 0 to $s of a value, rotated right by $r: they are moved to the top, and `down` brings them back.
class PatselA64BitField<ValueType type, SDNode down> : PatFrag<(ops node:$x, node:$r, node:$s),
  (down (shl $x, (and (not $s), !sub(type.Size, 1))), (and (add $r, (not $s)), !sub(type.Size, 1)))>;

// The pieces of 8 or 16 bits that `mask` picks trade places with those above them.
class PatselA64Swapped<int size, int mask>
  : PatFrag<(ops node:$x), (or (shl (and $x, mask), (i32 size)), (and (srl $x, (i32 size)), mask))>;

// The bits below the sign that equal it.
def PatselA64SignCount : PatFrag<(ops node:$x), (sub (ctlz (select (i1 (setlt $x, 0)), (not $x), $x)), 1)>;

foreach type = [i32, i64] in {
  defvar letter = PatselA64Width<type>.Letter;
  defvar last = !sub(type.Size, 1);
  defvar one = (ins type:$a);
  defvar two = (ins type:$a, type:$b);

  def : PatselMeaning<"LSLV" # letter # "r", two, (shl $a, (and $b, last))>;
  def : PatselMeaning<"LSRV" # letter # "r", two, (srl $a, (and $b, last))>;
  def : PatselMeaning<"ASRV" # letter # "r", two, (sra $a, (and $b, last))>;
  def : PatselMeaning<"RORV" # letter # "r", two, (rotr $a, (and $b, last))>;
  foreach name = ["EXTR" # letter # "rri", "AArch64Extr"] in
    def : PatselMeaning<name, !con(two, (ins i64:$n)), (fshr $a, $b, (PatselResize<i64, type> $n))>;

  defvar bounds = (ins type:$a, i64:$r, i64:$s);
  defvar unsigned = PatselA64BitField<type, srl>;
  def : PatselMeaning<"UBFM" # letter # "ri", bounds, (unsigned $a, $r, $s)>;
  def : PatselMeaning<"SBFM" # letter # "ri", bounds, (PatselA64BitField<type, sra> $a, $r, $s)>;
  def : PatselMeaning<"BFM" # letter # "ri", !con((ins type:$old), bounds),
                      (or (and $old, (not (unsigned -1, $r, $s))), (unsigned $a, $r, $s))>;

  def : PatselMeaning<"CLZ" # letter # "r", one, (type (ctlz $a))>;
  def : PatselMeaning<"CTZ" # letter # "r", one, (type (cttz $a))>;
  def : PatselMeaning<"CNT" # letter # "r", one, (type (ctpop $a))>;
  def : PatselMeaning<"CLS" # letter # "r", one, (type (PatselA64SignCount $a))>;
  def : PatselMeaning<"RBIT" # letter # "r", one, (bitreverse $a)>;
  def : PatselMeaning<"REV" # letter # "r", one, (bswap $a)>;
  foreach name = ["REV16" # letter # "r", "AArch64rev16"] in
    def : PatselMeaning<name, one, (PatselA64Swapped<8, !srl(0x00ff00ff00ff00ff, !sub(64, type.Size))> $a)>;

  // The encoder divides the shift by 16.
  defvar wide = (ins i32:$k, i32:$shift);
  defvar shift = (and $shift, 48);
  defvar placed = (shl (PatselResize<i32, type> (and $k, 0xffff)), shift);
  def : PatselMeaning<"MOVZ" # letter # "i", wide, placed>;
  def : PatselMeaning<"MOVN" # letter # "i", wide, (not placed)>;
  def : PatselMeaning<"MOVK" # letter # "i", !con((ins type:$old), wide),
                      (or (and $old, (not (shl 0xffff, shift))), placed)>;
  // A later pass expands this pseudo into those.
  def : PatselMeaning<"MOVi" # type.Size # "imm", one, (type $a)>;
}
def : PatselMeaning<"REV32Xr", (ins i64:$a),
                    (PatselA64Swapped<16, 0x0000ffff0000ffff> (PatselA64Swapped<8, 0x00ff00ff00ff00ff> $a))>;

def : PatselMeaning<"int_aarch64_cls", (ins i32:$a), (i32 (PatselA64SignCount $a))>;
def : PatselMeaning<"int_aarch64_cls64", (ins i64:$a), (i32 (trunc (i64 (PatselA64SignCount $a))))>;
def : PatselMeaning<"AArch64AssertZExtBool", (ins i32:$a), (i32 $a)>;
// The integer takes the place of the address's top 16 bits.
def : PatselMeaning<"int_ptrauth_blend", (ins i64:$address, i64:$integer),
                    (or (and $address, 0xffffffffffff), (shl $integer, (i32 48)))>;

// One bit of a division by a polynomial, with the highest power in bit 0, and then eight such bits.
def PatselA64CrcBit : PatselA64Step<"CRC_BIT", [i64, i64, i64]>;
def PatselA64CrcByte : PatselA64Step<"CRC_BYTE", [i64, i64, i64]>;
def : Meaning<(PatselA64CrcBit i64:$x, i64:$divisor), (xor (srl $x, (i32 1)), (select (i1 (trunc $x)), $divisor, 0))>;
def : Meaning<(PatselA64CrcByte i64:$x, i64:$divisor),
              !foldl((i64 $x), !range(8), rest, _, (PatselA64CrcBit rest, $divisor))>;

multiclass PatselA64Crc<string size, ValueType type, int bytes> {
  defvar data = (and (PatselResize<type, i64> $data), !srl(-1, !sub(64, !mul(8, bytes))));
  foreach kind = ["", "C"] in
  foreach name = ["CRC32" # kind # size # "rr", "int_aarch64_crc32" # !tolower(kind # size)] in
    def : PatselMeaning<name, (ins i32:$sum, type:$data),
                        (i32 (trunc !foldl((xor (i64 (zext $sum)), data), !range(bytes), rest, _,
                                           (PatselA64CrcByte rest, !if(!empty(kind), 0xedb88320, 0x82f63b78)))))>;
}
defm : PatselA64Crc<"B", i32, 1>;
defm : PatselA64Crc<"H", i32, 2>;
defm : PatselA64Crc<"W", i32, 4>;
defm : PatselA64Crc<"X", i64, 8>;
