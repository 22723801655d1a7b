// The float nodes of LLVM's RISC-V back end, as its comments describe them and its lowering builds them.

foreach f = [PatselFPHalf, PatselFPSingle, PatselFPDouble] in
foreach t = [f.Type] in {
  def : PatselMeaning<"riscv_fsgnjx", (ins t:$a, t:$b), (PatselFPSignXor<f.Integer> $a, $b)>;
  def : PatselMeaning<"riscv_fmin", (ins t:$a, t:$b), (CanonicalNaN<> (PatselFPMin $a, $b))>;
  def : PatselMeaning<"riscv_fmax", (ins t:$a, t:$b), (CanonicalNaN<> (PatselFPMax $a, $b))>;
  foreach name = ["riscv_fcvt_w_rv64", "riscv_strict_fcvt_w_rv64"] in
    def : PatselMeaning<name, (ins t:$a, i64:$rm), (PatselFPToInteger<i64, i32, 1> $a, $rm)>;
  foreach name = ["riscv_fcvt_wu_rv64", "riscv_strict_fcvt_wu_rv64"] in
    def : PatselMeaning<name, (ins t:$a, i64:$rm), (PatselFPToInteger<i64, i32, 0> $a, $rm)>;

  foreach xlen = PatselXLens in {
    def : PatselMeaning<"riscv_fcvt_x", (ins t:$a, xlen:$rm), (PatselFPToInteger<xlen, xlen, 1> $a, $rm)>;
    def : PatselMeaning<"riscv_fcvt_xu", (ins t:$a, xlen:$rm), (PatselFPToInteger<xlen, xlen, 0> $a, $rm)>;
    def : PatselMeaning<"riscv_fclass", (ins t:$a), (PatselFPClass<xlen> $a)>;
    def : PatselMeaning<"riscv_fli", (ins xlen:$index), (PatselFPConstant<xlen, f> $index)>;
    def : PatselMeaning<"riscv_fround", (ins t:$a, t:$limit, xlen:$rm), (PatselFPRoundBelow<xlen> $a, $limit, $rm)>;
  }
}

foreach xlen = PatselXLens in
foreach t = [RecordNamed<"f16">, RecordNamed<"bf16">] in {
  def : PatselMeaning<"riscv_fmv_h_x", (ins xlen:$a), (t (bitconvert (i16 (trunc $a))))>;
  def : PatselMeaning<"riscv_fmv_x_anyexth", (ins t:$a), (xlen (anyext (i16 (bitconvert $a))))>;
  def : PatselMeaning<"riscv_fmv_x_signexth", (ins t:$a), (xlen (sext (i16 (bitconvert $a))))>;
}

def : PatselMeaning<"riscv_fmv_w_x_rv64", (ins i64:$a), (f32 (bitconvert (i32 (trunc $a))))>;
def : PatselMeaning<"riscv_fmv_x_anyextw_rv64", (ins f32:$a), (i64 (anyext (i32 (bitconvert $a))))>;
def : PatselMeaning<"RISCVBuildPairF64", (ins i32:$low, i32:$high), (PatselFPJoin $low, $high)>;
def : PatselMeaning<"RISCVSplitF64", (ins f64:$a), (outs (PatselFPWord<0> $a), (PatselFPWord<1> $a))>;
