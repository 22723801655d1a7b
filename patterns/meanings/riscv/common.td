// What the parts of RISC-V's meanings share.
#ifndef PATSEL_MEANINGS_RISCV_COMMON_TD
#define PATSEL_MEANINGS_RISCV_COMMON_TD

include "meanings/common.td"

defvar PatselXLens = [i32, i64];

// Each of these names is an instruction, a node or an intrinsic that computes `body` of `$a`, or of `$a` and `$b`.
multiclass PatselRVUnary<list<string> names, ValueType xlen, dag body> {
  foreach name = names in
    def : PatselMeaning<name, (ins xlen:$a), body>;
}
multiclass PatselRVBinary<list<string> names, ValueType xlen, dag body> {
  foreach name = names in
    def : PatselMeaning<name, (ins xlen:$a, xlen:$b), body>;
}

// RV64's `w` instructions compute on the low words, and sign-extend the result.
def PatselRVLow : PatFrag<(ops node:$x), (i32 (trunc (i64 $x)))>;
def PatselRVWord : PatFrag<(ops node:$x), (i64 (sext (i32 $x)))>;

// A shift amount or a bit's index, of which the hardware reads only enough bits to count to the width.
class PatselRVAmount<ValueType type> : PatFrag<(ops node:$x), (type (and $x, (type !sub(type.Size, 1))))>;

// The same as an immediate. The field has six bits, and RV32 reserves the top one, so that gives poison.
class PatselRVShamt<ValueType type>
  : PatFrag<(ops node:$x), !if(!eq(type.Size, 64), (type (and $x, 63)),
                               (type (or (and $x, 31), (shl 0, (type (and $x, 32))))))>;

// A base register plus a 12-bit offset.
class PatselRVAddress<ValueType xlen>
  : PatFrag<(ops node:$base, node:$offset), (xlen (add $base, (PatselSigned<xlen, 12> $offset)))>;

#endif
