// The scalar extensions of OpenHW (XCV), T-Head and Qualcomm (Xqci), and what they share.

// A size of access, with its letters in an instruction's name. A load with `U` is zero-extended.
class PatselVendorSize<string letters, SDPatternOperator read, SDPatternOperator write> {
  string Letters = letters;
  SDPatternOperator Load = read;
  SDPatternOperator Store = write;
}
class PatselVendorSizes<ValueType xlen> {
  list<PatselVendorSize> Signed = !listconcat(
    [PatselVendorSize<"B", sextloadi8, truncstorei8>, PatselVendorSize<"H", sextloadi16, truncstorei16>],
    !if(!eq(xlen.Size, 32), [PatselVendorSize<"W", load, store>],
        [PatselVendorSize<"W", sextloadi32, truncstorei32>, PatselVendorSize<"D", load, store>]));
  list<PatselVendorSize> All = !listconcat(Signed,
    [PatselVendorSize<"BU", zextloadi8, ?>, PatselVendorSize<"HU", zextloadi16, ?>],
    !if(!eq(xlen.Size, 32), []<PatselVendorSize>, [PatselVendorSize<"WU", zextloadi32, ?>]));
}

// A base plus an index that is shifted by a field of this width.
class PatselVendorScaled<ValueType xlen, int width> : PatFrag<(ops node:$base, node:$index, node:$shift),
  (add $base, (shl $index, (PatselUnsigned<xlen, width> $shift)))>;

// `into`, with the bits of `mask`, shifted left, taken from the low bits of `x`.
def PatselVendorInsert : PatFrag<(ops node:$into, node:$x, node:$mask, node:$shift),
  (or (and $into, (not (shl $mask, $shift))), (shl (and $x, $mask), $shift))>;

// What a ComplexPattern promises of an immediate.
class PatselVendorFits<ValueType xlen, string test> : ImmLeaf<xlen, "return " # test # "(Imm);">;

foreach xlen = PatselXLens in
foreach size = [[3, 2], [7, 3]] in
  def : PatselMeaning<"AddrRegRegScale" # !head(size),
    (ins xlen:$base, xlen:$index, PatselVendorFits<xlen, "isUInt<" # !head(!tail(size)) # ">">:$shift),
    (add $base, (shl $index, $shift))>;

include "meanings/riscv/xcv.td"
include "meanings/riscv/xthead.td"
include "meanings/riscv/xqci.td"
