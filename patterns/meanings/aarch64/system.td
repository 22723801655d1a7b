// Calls, and the intrinsics that stand for one instruction. Only their operands are compared.

defm : PatselEffect<"AArch64call", ["BL", "BLR", "BLRNoIP"], (ins i64:$callee)>;
defm : PatselEffect<"AArch64tcret",
                    ["TCRETURNdi", "TCRETURNri", "TCRETURNriBTI", "TCRETURNrix16x17", "TCRETURNrix17", "TCRETURNrinotx16"],
                    (ins i64:$callee, i32:$popped)>;
defm : PatselEffect<"AArch64retglue", ["RET_ReallyLR"], (ins)>;
defm : PatselEffect<"AArch64retflag", ["RET_ReallyLR"], (ins)>;  // Its name before LLVM 17.
defm : PatselEffect<"AArch64callseq_start", ["ADJCALLSTACKDOWN"], (ins i32:$size, i32:$extra)>;
defm : PatselEffect<"AArch64callseq_end", ["ADJCALLSTACKUP"], (ins i32:$size, i32:$extra)>;
defm : PatselEffect<"AArch64tlsdesc_callseq", ["TLSDESC_CALLSEQ"], (ins i64:$symbol)>;
defm : PatselEffect<"AArch64tlsdesc_auth_callseq", ["TLSDESC_AUTH_CALLSEQ"], (ins i64:$symbol)>;
defm : PatselEffect<"AArch64LOADgot", ["LOADgot"], (ins i64:$symbol)>;

defm : PatselEffect<"int_aarch64_gmi", ["GMI"], (ins i64:$p, i64:$excluded)>;
defm : PatselEffect<"int_aarch64_subp", ["SUBP"], (ins i64:$p, i64:$q)>;
defm : PatselEffect<"int_ptrauth_sign_generic", ["PACGA"], (ins i64:$value, i64:$modifier)>;
foreach register = ["FPCR", "FPSR"] in
  defm : PatselEffect<"int_aarch64_get_" # !tolower(register), ["MRS_" # register], (ins)>;
foreach register = ["FPCR", "FPSR", "FPMR"] in
  defm : PatselEffect<"int_aarch64_set_" # !tolower(register), ["MSR_" # register], (ins i64:$value)>;

// An instruction whose one operand is a field of `width` bits.
multiclass PatselA64Numbered<string intrinsic, string instruction, int width> {
  defvar effect = RecordNamed<"int_aarch64_" # intrinsic>;
  def : Uninterpreted<(effect i32:$number)>;
  def : PatselMeaning<instruction, (ins i32:$number), (effect (PatselUnsigned<i32, width> $number))>;
}
defm : PatselA64Numbered<"hint", "HINT", 7>;
defm : PatselA64Numbered<"dmb", "DMB", 4>;
defm : PatselA64Numbered<"dsb", "DSB", 4>;
defm : PatselA64Numbered<"isb", "ISB", 4>;
defm : PatselA64Numbered<"break", "BRK", 16>;
defm : PatselA64Numbered<"hlt", "HLT", 16>;

// Keys 0 to 3 are IA, IB, DA and DB. A form with a Z has the modifier 0.
defvar PatselA64Sign = RecordNamed<"int_ptrauth_sign">;
def : Uninterpreted<(PatselA64Sign i64:$p, i32:$key, i64:$modifier)>;
foreach key = 0...3 in {
  defvar kind = !substr("ID", !srl(key, 1), 1);
  defvar letter = !substr("AB", !and(key, 1), 1);
  def : PatselMeaning<"PAC" # kind # letter, (ins i64:$p, i64:$modifier), (PatselA64Sign $p, key, $modifier)>;
  def : PatselMeaning<"PAC" # kind # "Z" # letter, (ins i64:$p), (PatselA64Sign $p, key, 0)>;
}
