// M.

// Division never traps: a zero divisor gives all ones or the dividend, and overflow wraps.
class PatselRVOverflows<ValueType type>
  : PatFrag<(ops node:$x, node:$y),
            (and (i1 (seteq $x, (type (shl 1, (type !sub(type.Size, 1)))))), (i1 (seteq $y, -1)))>;
class PatselRVQuotient<ValueType type>
  : PatFrag<(ops node:$x, node:$y),
            (type (select (i1 (seteq $y, 0)), -1, (select (PatselRVOverflows<type> $x, $y), $x, (sdiv $x, $y))))>;
class PatselRVRemainder<ValueType type>
  : PatFrag<(ops node:$x, node:$y),
            (type (select (i1 (seteq $y, 0)), $x, (select (PatselRVOverflows<type> $x, $y), 0, (srem $x, $y))))>;
class PatselRVUnsignedQuotient<ValueType type>
  : PatFrag<(ops node:$x, node:$y), (type (select (i1 (seteq $y, 0)), -1, (udiv $x, $y)))>;
class PatselRVUnsignedRemainder<ValueType type>
  : PatFrag<(ops node:$x, node:$y), (type (select (i1 (seteq $y, 0)), $x, (urem $x, $y)))>;

foreach xlen = PatselXLens in {
  defvar wide = !if(!eq(xlen.Size, 64), i128, i64);
  defm : PatselRVBinary<["MUL"], xlen, (mul $a, $b)>;
  defm : PatselRVBinary<["MULH"], xlen, (mulhs $a, $b)>;
  defm : PatselRVBinary<["MULHU"], xlen, (mulhu $a, $b)>;
  defm : PatselRVBinary<["MULHSU", "riscv_mulhsu"], xlen,
                        (xlen (trunc (srl (mul (wide (sext $a)), (wide (zext $b))), (i32 xlen.Size))))>;
  defm : PatselRVBinary<["DIV"], xlen, (PatselRVQuotient<xlen> $a, $b)>;
  defm : PatselRVBinary<["REM"], xlen, (PatselRVRemainder<xlen> $a, $b)>;
  defm : PatselRVBinary<["DIVU"], xlen, (PatselRVUnsignedQuotient<xlen> $a, $b)>;
  defm : PatselRVBinary<["REMU"], xlen, (PatselRVUnsignedRemainder<xlen> $a, $b)>;
}

defm : PatselRVBinary<["MULW"], i64, (PatselRVOnWords<mul> $a, $b)>;
defm : PatselRVBinary<["DIVW"], i64, (PatselRVOnWords<PatselRVQuotient<i32>> $a, $b)>;
defm : PatselRVBinary<["REMW"], i64, (PatselRVOnWords<PatselRVRemainder<i32>> $a, $b)>;
defm : PatselRVBinary<["DIVUW"], i64, (PatselRVOnWords<PatselRVUnsignedQuotient<i32>> $a, $b)>;
defm : PatselRVBinary<["REMUW"], i64, (PatselRVOnWords<PatselRVUnsignedRemainder<i32>> $a, $b)>;

// Unlike the instructions, these nodes are undefined where the generic divisions are.
defm : PatselRVBinary<["riscv_divw"], i64, (PatselRVOnWords<sdiv> $a, $b)>;
defm : PatselRVBinary<["riscv_divuw"], i64, (PatselRVOnWords<udiv> $a, $b)>;
defm : PatselRVBinary<["riscv_remuw"], i64, (PatselRVOnWords<urem> $a, $b)>;
