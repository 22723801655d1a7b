// Zba, Zbb, Zbc, Zbs, Zbkb, Zbkc and Zbkx.

// Older trees have no record for the generic carry-less products.
def PatselClmul : SDNode<"ISD::CLMUL", SDTIntBinOp>;
def PatselClmulHigh : SDNode<"ISD::CLMULH", SDTIntBinOp>;
def PatselClmulReversed : SDNode<"ISD::CLMULR", SDTIntBinOp>;

def PatselRVUnsignedWord : PatFrag<(ops node:$x), (i64 (and $x, 0xffffffff))>;

class PatselRVUnion<list<dag> parts> {
  dag Value = !foldl(!head(parts), !tail(parts), earlier, part, (or earlier, part));
}

// The low `width` bits of `$x`, and above them those of `$y`.
class PatselRVPack<ValueType type, int width>
  : PatFrag<(ops node:$x, node:$y),
            (type (or (PatselUnsigned<type, width> $x), (shl (PatselUnsigned<type, width> $y), (type width))))>;

// `$x`'s field of `width` bits at `from`, moved to `to`.
class PatselRVMove<ValueType type, int width, int from, int to>
  : PatFrag<(ops node:$x), (type (shl (PatselUnsigned<type, width> (srl $x, (type from))), (type to)))>;

// The element of `$table` that the one of `$indices` at bit `at` names, or 0 if there is none.
class PatselRVLookUp<ValueType type, int width, int at> {
  defvar first = (type (mul (PatselRVMove<type, width, at, 0> $b), width));
  defvar element = (PatselUnsigned<type, width> (srl $a, first));
  dag Value = (type (select (i1 (setult first, type.Size)), (shl element, (type at)), 0));
}

foreach xlen = PatselXLens in {
  defvar width = xlen.Size;

  foreach n = [1, 2, 3] in
    defm : PatselRVBinary<["SH" # n # "ADD"], xlen, (add (shl $a, (xlen n)), $b)>;
  def : PatselMeaning<"riscv_shl_add", (ins xlen:$a, xlen:$n, xlen:$b), (add (shl $a, $n), $b)>;

  defm : PatselRVBinary<["ANDN"], xlen, (and $a, (not $b))>;
  defm : PatselRVBinary<["ORN"], xlen, (or $a, (not $b))>;
  defm : PatselRVBinary<["XNOR"], xlen, (not (xor $a, $b))>;
  defm : PatselRVBinary<["MIN"], xlen, (select (i1 (setlt $a, $b)), $a, $b)>;
  defm : PatselRVBinary<["MAX"], xlen, (select (i1 (setlt $a, $b)), $b, $a)>;
  defm : PatselRVBinary<["MINU"], xlen, (select (i1 (setult $a, $b)), $a, $b)>;
  defm : PatselRVBinary<["MAXU"], xlen, (select (i1 (setult $a, $b)), $b, $a)>;
  defm : PatselRVBinary<["ROL"], xlen, (rotl $a, (PatselRVAmount<xlen> $b))>;
  defm : PatselRVBinary<["ROR", "RORI"], xlen, (rotr $a, (PatselRVAmount<xlen> $b))>;
  defm : PatselRVUnary<["CLZ"], xlen, (xlen (ctlz $a))>;
  defm : PatselRVUnary<["CTZ"], xlen, (xlen (cttz $a))>;
  defm : PatselRVUnary<["CPOP"], xlen, (xlen (ctpop $a))>;
  defm : PatselRVUnary<["SEXT_B"], xlen, (PatselSigned<xlen, 8> $a)>;
  defm : PatselRVUnary<["SEXT_H"], xlen, (PatselSigned<xlen, 16> $a)>;
  defm : PatselRVUnary<["ZEXT_H_RV" # width], xlen, (PatselUnsigned<xlen, 16> $a)>;
  defm : PatselRVUnary<["REV8_RV" # width], xlen, (bswap $a)>;
  defm : PatselRVUnary<["BREV8", "riscv_brev8"], xlen, (bswap (bitreverse $a))>;
  defm : PatselRVUnary<["ORC_B", "riscv_orc_b"], xlen, PatselRVUnion<!foreach(at, !range(0, width, 8),
    (xlen (select (i1 (seteq (PatselRVMove<xlen, 8, at, 0> $a), 0)), 0, (shl 255, (xlen at)))))>.Value>;

  foreach i = ["", "I"] in {
    defvar index = !if(!empty(i), (PatselRVAmount<xlen> $b), (PatselRVShamt<xlen> $b));
    defvar bit_b = (shl (xlen 1), index);
    defm : PatselRVBinary<["BCLR" # i], xlen, (and $a, (not bit_b))>;
    defm : PatselRVBinary<["BSET" # i], xlen, (or $a, bit_b)>;
    defm : PatselRVBinary<["BINV" # i], xlen, (xor $a, bit_b)>;
    defm : PatselRVBinary<["BEXT" # i], xlen, (and (srl $a, index), 1)>;
  }

  defm : PatselRVBinary<["PACK"], xlen, (PatselRVPack<xlen, !div(width, 2)> $a, $b)>;
  defm : PatselRVBinary<["PACKH"], xlen, (PatselRVPack<xlen, 8> $a, $b)>;

  defm : PatselRVBinary<["CLMUL", "riscv_clmul", "int_riscv_clmul"], xlen, (PatselClmul $a, $b)>;
  defm : PatselRVBinary<["CLMULH", "riscv_clmulh", "int_riscv_clmulh"], xlen, (PatselClmulHigh $a, $b)>;
  defm : PatselRVBinary<["CLMULR", "riscv_clmulr", "int_riscv_clmulr"], xlen, (PatselClmulReversed $a, $b)>;

  foreach size = [4, 8] in
    defm : PatselRVBinary<["XPERM" # size, "int_riscv_xperm" # size], xlen,
      PatselRVUnion<!foreach(at, !range(0, width, size), PatselRVLookUp<xlen, size, at>.Value)>.Value>;
}

// zip puts the low half in the even bits and the high half in the odd ones.
class PatselRVZipped<int index> {
  int Place = !add(!mul(!and(index, 15), 2), !srl(index, 4));
}
defm : PatselRVUnary<["ZIP_RV32", "riscv_zip"], i32,
  PatselRVUnion<!foreach(n, !range(32), (PatselRVMove<i32, 1, n, PatselRVZipped<n>.Place> $a))>.Value>;
defm : PatselRVUnary<["UNZIP_RV32", "riscv_unzip"], i32,
  PatselRVUnion<!foreach(n, !range(32), (PatselRVMove<i32, 1, PatselRVZipped<n>.Place, n> $a))>.Value>;

defm : PatselRVBinary<["ADD_UW"], i64, (add (PatselRVUnsignedWord $a), $b)>;
foreach n = [1, 2, 3] in
  defm : PatselRVBinary<["SH" # n # "ADD_UW"], i64, (add (shl (PatselRVUnsignedWord $a), (i64 n)), $b)>;
defm : PatselRVBinary<["SLLI_UW"], i64, (shl (PatselRVUnsignedWord $a), (PatselRVAmount<i64> $b))>;

defm : PatselRVBinary<["ROLW", "riscv_rolw"], i64, (PatselRVWordShift<rotl> $a, $b)>;
defm : PatselRVBinary<["RORW", "RORIW", "riscv_rorw"], i64, (PatselRVWordShift<rotr> $a, $b)>;
defm : PatselRVUnary<["CLZW", "riscv_clzw"], i64, (i64 (zext (i32 (ctlz (PatselRVLow $a)))))>;
defm : PatselRVUnary<["CTZW", "riscv_ctzw"], i64, (i64 (zext (i32 (cttz (PatselRVLow $a)))))>;
defm : PatselRVUnary<["CPOPW"], i64, (i64 (zext (i32 (ctpop (PatselRVLow $a)))))>;
defm : PatselRVBinary<["PACKW"], i64, (PatselRVOnWords<PatselRVPack<i32, 16>> $a, $b)>;

// The lowering makes this node only of a sign-extended word. Of any other value it is poison.
defm : PatselRVUnary<["riscv_absw", "riscv_negw_max"], i64,
  (select (i1 (seteq $a, (PatselRVWord (PatselRVLow $a)))),
          (PatselRVWord (abs (PatselRVLow $a))), (shl $a, (i64 64)))>;
