// Immediates' fields, guards on users, and the contracts of the ComplexPatterns for addresses and integers.

foreach name = ["simm12", "simm12_lo"] in
  def : SignedField<12>, FieldOf<name>;
def : UnsignedField<5>, FieldOf<"uimm5">;
def : UnsignedField<6>, FieldOf<"uimmlog2xlen">;
def : UnsignedField<20>, FieldOf<"uimm20_lui">;
foreach name = ["bare_symbol", "call_symbol", "tprel_add_symbol"] in
  def : SignedField<64>, FieldOf<name>;

def : UsersGuard<"hasAllBUsers", 8>;
def : UsersGuard<"hasAllHUsers", 16>;
def : UsersGuard<"hasAllWUsers", 32>;

// It searches for the shortest code that makes a constant.
def : UnreadFunction<"generateInstSeq">;

class PatselRVOffset<ValueType xlen> : ImmLeaf<xlen, [{ return isInt<12>(Imm); }]>;

// An amount that agrees with `$a` in the bits that a shift of this width reads.
class PatselRVSameAmount<ValueType xlen, int width> {
  dag Value = (xlen (or (and $a, !sub(width, 1)), (and (xlen undef), !sub(0, width))));
}

foreach xlen = PatselXLens in {
  def : PatselMeaning<"AddrRegImm", (ins xlen:$base, PatselRVOffset<xlen>:$offset),
                      (PatselRVAddress<xlen> $base, $offset)>;

  defm : PatselRVUnary<["shiftMaskXLen"], xlen, PatselRVSameAmount<xlen, xlen.Size>.Value>;
  foreach width = [32, 64] in
    defm : PatselRVUnary<["shiftMask" # width], xlen, PatselRVSameAmount<xlen, width>.Value>;

  defm : PatselRVUnary<["sexti16"], xlen, (PatselSigned<xlen, 16> $a)>;
  defm : PatselRVUnary<["zexti16"], xlen, (PatselUnsigned<xlen, 16> $a)>;
  defm : PatselRVUnary<["zexti8"], xlen, (PatselUnsigned<xlen, 8> $a)>;

  defm : PatselRVUnary<["riscv_seteq"], xlen, (PatselRVTest<xlen, SETEQ> $a, 0)>;
  defm : PatselRVUnary<["riscv_setne"], xlen, (PatselRVTest<xlen, SETNE> $a, 0)>;

  foreach n = [1, 2, 3] in
    defm : PatselRVUnary<["sh" # n # "add_op"], xlen, (shl $a, (xlen n))>;
  defm : PatselRVUnary<["invLogicImm"], xlen, (not $a)>;
}

defm : PatselRVUnary<["sexti32"], i64, (PatselRVWord (PatselRVLow $a))>;
defm : PatselRVUnary<["zexti32", "zExtImm32"], i64, (PatselRVUnsignedWord $a)>;
defm : PatselRVUnary<["negImm"], i64, (sub 0, $a)>;
foreach n = [1, 2, 3] in
  defm : PatselRVUnary<["sh" # n # "add_uw_op"], i64, (shl (PatselRVUnsignedWord $a), (i64 n))>;
