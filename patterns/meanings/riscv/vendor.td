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

foreach name = ["simm5", "simm5nonzero"] in def : SignedField<5>, FieldOf<name>;
foreach name = ["uimm5nonzero", "uimm5gt3"] in def : UnsignedField<5>, FieldOf<name>;
def : SignedField<16>, FieldOf<"simm16nonzero">;
def : UnsignedField<16>, FieldOf<"uimm16nonzero">;
def : SignedField<26>, FieldOf<"simm26">;
def : UnsignedField<2>, FieldOf<"uimm2">;
def : UnsignedField<3>, FieldOf<"uimm3">;

// The selects that become branches on an immediate, which the fields above cut.
defm : PatselRVSelect<["GPR"], i32, i32, "SImm5_CV">;
foreach kind = ["SImm5", "UImm5", "SImm16", "UImm16"] in
  defm : PatselRVSelect<["GPRNoX0"], i32, i32, kind # "NonZero_QC">;

foreach xlen = PatselXLens in
foreach size = [[3, 2], [7, 3]] in
  def : PatselMeaning<"AddrRegRegScale" # !head(size),
    (ins xlen:$base, xlen:$index, PatselVendorFits<xlen, "isUInt<" # !head(!tail(size)) # ">">:$shift),
    (add $base, (shl $index, $shift))>;

include "meanings/riscv/xcv.td"
include "meanings/riscv/xthead.td"
include "meanings/riscv/xqci.td"
