// RV32I and RV64I, and Zicond.

// The conditions that a branch tests, in the order in which LLVM's select pseudos number them.
defvar PatselRVConditions = [SETEQ, SETNE, SETLT, SETGE, SETULT, SETUGE];
defvar PatselRVBranches = ["BEQ", "BNE", "BLT", "BGE", "BLTU", "BGEU"];

// An operation on two registers, and the same with an immediate that `cut` cuts to its field.
multiclass PatselRVPair<string name, string immediate, ValueType xlen, SDPatternOperator op, PatFrag cut> {
  defm : PatselRVBinary<[name], xlen, (op $a, $b)>;
  defm : PatselRVBinary<[immediate], xlen, (op $a, (cut $b))>;
}

class PatselRVTest<ValueType xlen, CondCode condition>
  : PatFrag<(ops node:$x, node:$y), (xlen (zext (i1 (setcc $x, $y, condition))))>;

multiclass PatselRVLoad<string name, ValueType xlen, PatFrag access> {
  def : PatselMeaning<name, (ins xlen:$base, xlen:$offset),
                      (xlen (access (PatselRVAddress<xlen> $base, $offset)))>, WithOrdering<"monotonic">;
}
multiclass PatselRVStore<string name, ValueType xlen, PatFrag access> {
  def : PatselMeaning<name, (ins xlen:$value, xlen:$base, xlen:$offset),
                      (access $value, (PatselRVAddress<xlen> $base, $offset))>, WithOrdering<"monotonic">;
}

// LLVM's select of two values of this type, and the pseudo for each class of registers, which becomes a branch.
multiclass PatselRVSelect<list<string> classes, ValueType xlen, ValueType type, string compared = "GPR"> {
  foreach condition = PatselRVConditions in
    def : PatselMeaning<"riscv_selectcc", (ins xlen:$a, xlen:$b, condition, type:$then, type:$else),
                        (select (i1 (setcc $a, $b, condition)), $then, $else)>;
  defvar holds = !foldl((i1 (trunc (xlen undef))), !range(PatselRVConditions), otherwise, n,
    (i1 (select (i1 (seteq $condition, n)), (setcc $a, $b, PatselRVConditions[n]), otherwise)));
  foreach name = classes in
    def : PatselMeaning<"Select_" # name # "_Using_CC_" # compared,
                        (ins xlen:$a, xlen:$b, xlen:$condition, type:$then, type:$else),
                        (select holds, $then, $else)>;
}

// Twenty bits, placed at bit 12 of a word.
defvar PatselRVUpper32 = (i32 (shl $a, (i32 12)));
defvar PatselRVUpper64 = (PatselRVWord (shl (PatselRVLow $a), (i32 12)));

foreach xlen = PatselXLens in {
  defvar is64 = !eq(xlen.Size, 64);
  defvar low12 = PatselSigned<xlen, 12>;

  def : PatselMeaning<"X0", (ins), (xlen 0)>;

  defm : PatselRVPair<"ADD", "ADDI", xlen, add, low12>;
  defm : PatselRVPair<"AND", "ANDI", xlen, and, low12>;
  defm : PatselRVPair<"OR", "ORI", xlen, or, low12>;
  defm : PatselRVPair<"XOR", "XORI", xlen, xor, low12>;
  defm : PatselRVPair<"SLT", "SLTI", xlen, PatselRVTest<xlen, SETLT>, low12>;
  defm : PatselRVPair<"SLTU", "SLTIU", xlen, PatselRVTest<xlen, SETULT>, low12>;
  defm : PatselRVBinary<["SUB"], xlen, (sub $a, $b)>;
  foreach i = ["", "I"] in {
    defvar amount = !if(!empty(i), (PatselRVAmount<xlen> $b), (PatselRVShamt<xlen> $b));
    defm : PatselRVBinary<["SLL" # i], xlen, (shl $a, amount)>;
    defm : PatselRVBinary<["SRL" # i], xlen, (srl $a, amount)>;
    defm : PatselRVBinary<["SRA" # i], xlen, (sra $a, amount)>;
  }

  defm : PatselRVBinary<["CZERO_EQZ", "riscv_czero_eqz"], xlen, (select (i1 (seteq $b, 0)), 0, $a)>;
  defm : PatselRVBinary<["CZERO_NEZ", "riscv_czero_nez"], xlen, (select (i1 (setne $b, 0)), 0, $a)>;

  // A symbol as an operand stands for the bits that the linker puts in that field.
  defvar upper = !if(is64, PatselRVUpper64, PatselRVUpper32);
  defm : PatselRVUnary<["LUI", "riscv_hi"], xlen, upper>;
  defm : PatselRVBinary<["riscv_add_lo"], xlen, (add $a, (low12 $b))>;
  defm : PatselRVBinary<["PseudoMovAddr"], xlen, (add upper, (low12 $b))>;
  defm : PatselRVUnary<["PseudoLLA", "riscv_lla"], xlen, (xlen $a)>;
  // The symbol only marks the sum for the linker.
  foreach name = ["PseudoAddTPRel", "riscv_add_tprel"] in
    def : PatselMeaning<name, (ins xlen:$a, xlen:$b, xlen:$symbol), (add $a, $b)>;

  // These take the execution environment to carry out a misaligned access, as Linux does.
  // An aligned one is atomic, and LLVM selects no other atomic access.
  defm : PatselRVLoad<"LB", xlen, sextloadi8>;
  defm : PatselRVLoad<"LBU", xlen, zextloadi8>;
  defm : PatselRVLoad<"LH", xlen, sextloadi16>;
  defm : PatselRVLoad<"LHU", xlen, zextloadi16>;
  defm : PatselRVLoad<"LW", xlen, !if(is64, sextloadi32, load)>;
  defm : PatselRVStore<"SB", xlen, truncstorei8>;
  defm : PatselRVStore<"SH", xlen, truncstorei16>;
  defm : PatselRVStore<"SW", xlen, !if(is64, truncstorei32, store)>;

  foreach n = !range(PatselRVConditions) in {
    defvar condition = PatselRVConditions[n];
    def : PatselMeaning<PatselRVBranches[n], (ins xlen:$a, xlen:$b, bb:$to), (brcc condition, $a, $b, $to)>;
    def : PatselMeaning<"riscv_brcc", (ins xlen:$a, xlen:$b, condition, bb:$to),
                        (brcc condition, $a, $b, $to)>;
  }

  defm : PatselRVSelect<["GPR"], xlen, xlen>;
  defm : PatselRVSelect<["FPR16", "FPR16INX"], xlen, f16>;
  defm : PatselRVSelect<["FPR32", "FPR32INX"], xlen, f32>;
  defm : PatselRVSelect<["FPR64", !if(is64, "FPR64INX", "FPR64IN32X")], xlen, f64>;

  // jalr clears the lowest bit of its target, which no instruction's address has set.
  foreach name = ["PseudoBRIND", "PseudoBRINDNonX7", "PseudoBRINDX7"] in
    def : PatselMeaning<name, (ins xlen:$base, xlen:$offset), (brind (PatselRVAddress<xlen> $base, $offset))>;
  def : PatselMeaning<"riscv_sw_guarded_brind", (ins xlen:$to), (brind $to)>;
}
def : PatselMeaning<"PseudoBR", (ins bb:$to), (br $to)>;

defm : PatselRVLoad<"LWU", i64, zextloadi32>;
defm : PatselRVLoad<"LD", i64, load>;
defm : PatselRVStore<"SD", i64, store>;

class PatselRVOnWords<SDPatternOperator op>
  : PatFrag<(ops node:$x, node:$y), (PatselRVWord (op (PatselRVLow $x), (PatselRVLow $y)))>;
class PatselRVWordShift<SDPatternOperator op>
  : PatFrag<(ops node:$x, node:$y), (PatselRVWord (op (PatselRVLow $x), (PatselRVAmount<i32> (PatselRVLow $y))))>;

defm : PatselRVPair<"ADDW", "ADDIW", i64, PatselRVOnWords<add>, PatselSigned<i64, 12>>;
defm : PatselRVBinary<["SUBW"], i64, (PatselRVOnWords<sub> $a, $b)>;
defm : PatselRVBinary<["SLLW", "SLLIW", "riscv_sllw"], i64, (PatselRVWordShift<shl> $a, $b)>;
defm : PatselRVBinary<["SRLW", "SRLIW", "riscv_srlw"], i64, (PatselRVWordShift<srl> $a, $b)>;
defm : PatselRVBinary<["SRAW", "SRAIW", "riscv_sraw"], i64, (PatselRVWordShift<sra> $a, $b)>;
