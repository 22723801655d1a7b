// Qualcomm's extensions for RV32, from their definitions in the RISC-V Unified Database.

def PatselQCFive : PatselUnsigned<i32, 5>;
def PatselQCSigned : PatselSigned<i32, 5>;

// Xqcia.

def : PatselMeaning<"QC_ADDSAT", (ins i32:$a, i32:$b), (saddsat $a, $b)>;
def : PatselMeaning<"QC_ADDUSAT", (ins i32:$a, i32:$b), (uaddsat $a, $b)>;
def : PatselMeaning<"QC_SUBSAT", (ins i32:$a, i32:$b), (ssubsat $a, $b)>;
def : PatselMeaning<"QC_SUBUSAT", (ins i32:$a, i32:$b), (usubsat $a, $b)>;
def : PatselMeaning<"QC_SHLSAT", (ins i32:$a, i32:$n),
  (i32 (trunc (smax (smin (shl (i64 (sext $a)), (PatselQCFive $n)), 0x7FFFFFFF), -2147483648)))>;
def : PatselMeaning<"QC_SHLUSAT", (ins i32:$a, i32:$n),
  (i32 (trunc (umin (shl (i64 (zext $a)), (PatselQCFive $n)), 0xFFFFFFFF)))>;

// Xqciac.

def : PatselMeaning<"QC_SHLADD", (ins i32:$a, i32:$b, i32:$n), (add (shl $a, (PatselQCFive $n)), $b)>;
def : PatselMeaning<"QC_C_MULIADD", (ins i32:$sum, i32:$a, i32:$k), (add $sum, (mul $a, (PatselQCFive $k)))>;
// The lowering builds the node only with a constant that fits.
foreach name = ["QC_MULIADD", "qc_muliadd"] in
  def : PatselMeaning<name, (ins i32:$sum, i32:$a, i32:$k), (add $sum, (mul $a, (PatselSigned<i32, 12> $k)))>;

// Xqcibm. A width is from 1 to 32, and is encoded less 1.

def PatselQCSpare : PatFrag<(ops node:$width), (PatselQCFive (sub 32, $width))>;
def PatselQCMask : PatFrag<(ops node:$width), (srl (i32 -1), (PatselQCSpare $width))>;
def PatselQCInsert : PatFrag<(ops node:$into, node:$a, node:$width, node:$low),
  (PatselVendorInsert $into, $a, (PatselQCMask $width), (PatselQCFive $low))>;
// In a register, the width is bits 21 to 16 and may be 0, and the position is the low bits.
def PatselQCInsertAt : PatFrag<(ops node:$into, node:$a, node:$field),
  (PatselVendorInsert $into, $a, (i32 (trunc (not (shl (i64 -1), (and (srl $field, (i32 16)), 63))))),
                      (PatselQCFive $field))>;

def : PatselMeaning<"QC_EXTU", (ins i32:$a, i32:$width, i32:$low),
                    (and (srl $a, (PatselQCFive $low)), (PatselQCMask $width))>;
def : PatselMeaning<"QC_EXT", (ins i32:$a, i32:$width, i32:$low),
                    (sra (shl (srl $a, (PatselQCFive $low)), (PatselQCSpare $width)), (PatselQCSpare $width))>;
foreach name = ["QC_INSB", "qc_insb"] in
  def : PatselMeaning<name, (ins i32:$into, i32:$a, i32:$width, i32:$low), (PatselQCInsert $into, $a, $width, $low)>;
def : PatselMeaning<"QC_INSBI", (ins i32:$into, i32:$k, i32:$width, i32:$low),
                    (PatselQCInsert $into, (PatselQCSigned $k), $width, $low)>;
def : PatselMeaning<"QC_INSBR", (ins i32:$into, i32:$a, i32:$field), (PatselQCInsertAt $into, $a, $field)>;
def : PatselMeaning<"QC_INSBRI", (ins i32:$into, i32:$field, i32:$k),
                    (PatselQCInsertAt $into, (PatselSigned<i32, 11> $k), $field)>;
def : PatselMeaning<"QC_C_EXTU", (ins i32:$a, i32:$width), (and $a, (PatselQCMask $width))>;
def : PatselMeaning<"QC_C_BEXTI", (ins i32:$a, i32:$n), (and (srl $a, (PatselQCFive $n)), 1)>;
def : PatselMeaning<"QC_C_BSETI", (ins i32:$a, i32:$n), (or $a, (shl (i32 1), (PatselQCFive $n)))>;
def : PatselMeaning<"QC_CLO", (ins i32:$a), (i32 (ctlz (not $a)))>;
def : PatselMeaning<"QC_CTO", (ins i32:$a), (i32 (cttz (not $a)))>;
def : PatselMeaning<"QC_BREV32", (ins i32:$a), (bitreverse $a)>;

// Xqcibi, Xqcicm and Xqcicli. An immediate is unsigned if the compare is.

multiclass PatselQCConditional<string name, CondCode cc, PatFrag short, PatFrag long> {
  def : PatselMeaning<"QC_B" # name # "I", (ins i32:$a, i32:$k, bb:$to), (brcc cc, $a, (short $k), $to)>;
  def : PatselMeaning<"QC_E_B" # name # "I", (ins i32:$a, i32:$k, bb:$to), (brcc cc, $a, (long $k), $to)>;
  def : PatselMeaning<"QC_MV" # name, (ins i32:$old, i32:$a, i32:$b, i32:$new), (selectcc $a, $b, $new, $old, cc)>;
  def : PatselMeaning<"QC_MV" # name # "I", (ins i32:$old, i32:$a, i32:$k, i32:$new),
                      (selectcc $a, (short $k), $new, $old, cc)>;
  def : PatselMeaning<"QC_LI" # name, (ins i32:$old, i32:$a, i32:$b, i32:$new),
                      (selectcc $a, $b, (PatselQCSigned $new), $old, cc)>;
  def : PatselMeaning<"QC_LI" # name # "I", (ins i32:$old, i32:$a, i32:$k, i32:$new),
                      (selectcc $a, (short $k), (PatselQCSigned $new), $old, cc)>;
}
foreach name = ["EQ", "NE", "LT", "GE"] in
  defm : PatselQCConditional<name, !cast<CondCode>("SET" # name), PatselQCSigned, PatselSigned<i32, 16>>;
foreach name = ["LT", "GE"] in
  defm : PatselQCConditional<name # "U", !cast<CondCode>("SETU" # name), PatselQCFive, PatselUnsigned<i32, 16>>;
def : PatselMeaning<"QC_C_MVEQZ", (ins i32:$old, i32:$new), (selectcc $old, 0, $new, $old, SETEQ)>;

// Xqcics. Each `I` before the condition makes a result an immediate, and one after it the value compared with.

foreach name = ["EQ", "NE"] in
foreach cc = [!cast<CondCode>("SET" # name)] in {
  def : PatselMeaning<"QC_SELECT" # name # "I", (ins i32:$a, i32:$k, i32:$x, i32:$y),
                      (selectcc $a, (PatselQCSigned $k), $x, $y, cc)>;
  def : PatselMeaning<"QC_SELECTI" # name, (ins i32:$a, i32:$b, i32:$x, i32:$y),
                      (selectcc $a, $b, $x, (PatselQCSigned $y), cc)>;
  def : PatselMeaning<"QC_SELECTI" # name # "I", (ins i32:$a, i32:$k, i32:$x, i32:$y),
                      (selectcc $a, (PatselQCSigned $k), $x, (PatselQCSigned $y), cc)>;
  def : PatselMeaning<"QC_SELECTII" # name, (ins i32:$a, i32:$b, i32:$x, i32:$y),
                      (selectcc $a, $b, (PatselQCSigned $x), (PatselQCSigned $y), cc)>;
}

// Xqcili and Xqcilia.

def : PatselMeaning<"QC_LI", (ins i32:$k), (PatselSigned<i32, 20> $k)>;
foreach name = ["QC_E_LI", "qc_e_li"] in def : PatselMeaning<name, (ins i32:$k), (i32 $k)>;

multiclass PatselQCLong<string name, SDNode op> {
  def : PatselMeaning<"QC_E_" # name # "AI", (ins i32:$a, i32:$k), (op $a, $k)>;
  def : PatselMeaning<"QC_E_" # name # "I", (ins i32:$a, i32:$k), (op $a, (PatselSigned<i32, 26> $k))>;
}
defm : PatselQCLong<"ADD", add>;
defm : PatselQCLong<"AND", and>;
defm : PatselQCLong<"OR", or>;
defm : PatselQCLong<"XOR", xor>;

// Xqcilo and Xqcisls.

def : PatselMeaning<"AddrRegImm26", (ins i32:$base, PatselVendorFits<i32, "isInt<26>">:$k), (add $base, $k)>;
foreach size = PatselVendorSizes<i32>.All in {
  def : PatselMeaning<"QC_E_L" # size.Letters, (ins i32:$base, i32:$k),
                      (i32 (size.Load (add $base, (PatselSigned<i32, 26> $k))))>;
  def : PatselMeaning<"QC_LR" # size.Letters, (ins i32:$base, i32:$index, i32:$n),
                      (i32 (size.Load (PatselVendorScaled<i32, 3> $base, $index, $n)))>;
}
foreach size = PatselVendorSizes<i32>.Signed in {
  def : PatselMeaning<"QC_E_S" # size.Letters, (ins i32:$a, i32:$base, i32:$k),
                      (size.Store $a, (add $base, (PatselSigned<i32, 26> $k)))>;
  def : PatselMeaning<"QC_SR" # size.Letters, (ins i32:$a, i32:$base, i32:$index, i32:$n),
                      (size.Store $a, (PatselVendorScaled<i32, 3> $base, $index, $n))>;
}

// Xqciint.

defm : PatselEffect<"riscv_mileaveret_glue", ["QC_C_MILEAVERET"], (ins)>;
