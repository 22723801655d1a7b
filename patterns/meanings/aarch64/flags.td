// NZCV, with the flags in bits 31 to 28 as MRS reads them. LLVM's nodes pass it as an i32.

defvar PatselA64NZCV = RecordNamed<"NZCV">;
defvar PatselA64Flags = (i32 PatselA64NZCV);
defvar PatselA64Carry = (PatselA64Bit<29> PatselA64Flags);

class PatselA64Flag<int number> : PatFrag<(ops node:$truth), (shl (i32 (zext (PatselA64Truth $truth))), (i32 number))>;

// N and Z of a result, with C and V clear.
def PatselA64ResultFlags : PatselA64Step<"RESULT_FLAGS", [i32, iAny]>;
// The flags of a + b + carry.
def PatselA64SumFlags : PatselA64Step<"SUM_FLAGS", [i32, iAny, iAny, i1]>;

foreach type = [i32, i64] in {
  def : Meaning<(PatselA64ResultFlags type:$r),
                (or (PatselA64Flag<31> (setlt $r, 0)), (PatselA64Flag<30> (seteq $r, 0)))>;
  def : Meaning<(PatselA64SumFlags type:$a, type:$b, i1:$carry),
                (or (PatselA64ResultFlags (add (add $a, $b), (zext $carry)):$sum),
                    (or (PatselA64Flag<29> (setlt (or (and $a, $b), (and (or $a, $b), (not $sum))), 0)),
                        (PatselA64Flag<28> (setlt (and (xor $a, $sum), (xor $b, $sum)), 0))))>;
}

def PatselA64AddFlags : PatFrag<(ops node:$a, node:$b), (PatselA64SumFlags $a, $b, (i1 0))>;
def PatselA64SubFlags : PatFrag<(ops node:$a, node:$b), (PatselA64SumFlags $a, (not $b), (i1 -1))>;

// Whether a condition holds of the flags. Its low bit inverts it, but 15 holds always, as 14 does.
def PatselA64Holds : PatselA64Step<"HOLDS", [i1, i32, i32]>;

defvar PatselA64N = (PatselA64Bit<31> $flags);
defvar PatselA64Z = (PatselA64Bit<30> $flags);
defvar PatselA64C = (PatselA64Bit<29> $flags);
defvar PatselA64V = (PatselA64Bit<28> $flags);
def : Meaning<(PatselA64Holds i32:$code, i32:$flags),
              (xor (PatselA64Bit<0> $code),
                   PatselA64Choice<(PatselA64Field<1, 3> $code),
                                   [PatselA64Z, PatselA64C, PatselA64N, PatselA64V,
                                    (and PatselA64C, (not PatselA64Z)),
                                    (not (xor PatselA64N, PatselA64V)),
                                    (not (or (xor PatselA64N, PatselA64V), PatselA64Z)),
                                    (not (PatselA64Bit<0> $code))]>.Picked)>;

// The same for a node. The lowering builds none with AL or NV, which have no inverse.
def PatselA64NodeHolds : PatFrag<(ops node:$code, node:$flags),
                                 (PatselA64Only (setult $code, 14), (PatselA64Holds $code, $flags))>;
