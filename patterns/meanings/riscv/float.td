// F, D, Zfh, Zfa and Zfbfmin, from the ISA's specification, with the twins that use integer registers.
include "meanings/riscv/float-unit.td"

// An instruction, and its forms in Zfinx, Zdinx and Zhinx. On RV32, a double is in a pair of registers.
multiclass PatselFPTwins<string name, dag operands, dag body> {
  defvar has_pair = !and(!ge(!find(name, "_D"), 0), !lt(!find(name, "_L"), 0));
  foreach suffix = !if(has_pair, ["", "_INX", "_IN32X"], ["", "_INX"]) in
    def : PatselMeaning<name # suffix, operands, body>;
}

// Older trees give a conversion that is always exact no `rm` operand.
multiclass PatselFPConversion<string name, ValueType xlen, ValueType from, dag body, bit isExact> {
  defm : PatselFPTwins<name, (ins from:$a, xlen:$rm), (PatselFPRounded<xlen> body, $rm)>;
  foreach _ = !if(isExact, [0], []<int>) in defm : PatselFPTwins<name, (ins from:$a), (CanonicalNaN<> body)>;
}

// A rounded operation on `$a`, `$b` and so on.
multiclass PatselFPArithmetic<string name, ValueType xlen, dag operands, dag body> {
  defm : PatselFPTwins<name, !con(operands, (ins xlen:$rm)), (PatselFPRounded<xlen> body, $rm)>;
}

multiclass PatselFPAtWidth<ValueType xlen, PatselFPFormat f, ValueType t, string s> {
  defm : PatselFPArithmetic<"FADD_" # s, xlen, (ins t:$a, t:$b), (fadd $a, $b)>;
  defm : PatselFPArithmetic<"FSUB_" # s, xlen, (ins t:$a, t:$b), (fsub $a, $b)>;
  defm : PatselFPArithmetic<"FMUL_" # s, xlen, (ins t:$a, t:$b), (fmul $a, $b)>;
  defm : PatselFPArithmetic<"FDIV_" # s, xlen, (ins t:$a, t:$b), (fdiv $a, $b)>;
  defm : PatselFPArithmetic<"FSQRT_" # s, xlen, (ins t:$a), (fsqrt $a)>;
  defm : PatselFPArithmetic<"FMADD_" # s, xlen, (ins t:$a, t:$b, t:$c), (fma $a, $b, $c)>;
  defm : PatselFPArithmetic<"FMSUB_" # s, xlen, (ins t:$a, t:$b, t:$c), (fma $a, $b, (fneg $c))>;
  defm : PatselFPArithmetic<"FNMSUB_" # s, xlen, (ins t:$a, t:$b, t:$c), (fma (fneg $a), $b, $c)>;
  defm : PatselFPArithmetic<"FNMADD_" # s, xlen, (ins t:$a, t:$b, t:$c), (fma (fneg $a), $b, (fneg $c))>;

  defm : PatselFPTwins<"FEQ_" # s, (ins t:$a, t:$b), (xlen (zext (i1 (setoeq $a, $b))))>;
  // The quiet compares differ only in their exception flags.
  foreach test = ["LT", "LE"] in {
    defvar body = (xlen (zext (i1 (setcc $a, $b, !cast<CondCode>("SETO" # test)))));
    foreach prefix = ["F", "PseudoQuietF"] in defm : PatselFPTwins<prefix # test # "_" # s, (ins t:$a, t:$b), body>;
    def : PatselMeaning<"F" # test # "Q_" # s, (ins t:$a, t:$b), body>;
  }
  defm : PatselFPTwins<"FCLASS_" # s, (ins t:$a), (PatselFPClass<xlen> $a)>;

  foreach type = !if(!eq(xlen.Size, 64), [i32, i64], [i32]) in
  foreach sign = ["", "U"] in {
    defm : PatselFPTwins<"FCVT_" # !if(!eq(type.Size, 32), "W", "L") # sign # "_" # s, (ins t:$a, xlen:$rm),
                         (PatselFPToInteger<xlen, type, !empty(sign)> $a, $rm)>;
    defm : PatselFPConversion<"FCVT_" # s # !if(!eq(type.Size, 32), "_W", "_L") # sign, xlen, xlen,
                              (t (!if(!empty(sign), sint_to_fp, uint_to_fp) (PatselFPResized<type, xlen> $a))),
                              !lt(type.Size, f.Fraction)>;
  }

  // Zfa.
  def : PatselMeaning<"FLI_" # s, (ins xlen:$index), (PatselFPConstant<xlen, f> $index)>;
  foreach name = ["FROUND_", "FROUNDNX_"] in
    def : PatselMeaning<name # s, (ins t:$a, xlen:$rm), (PatselFPRounded<xlen> (frint $a), $rm)>;
  defm : PatselFPTwins<"PseudoFROUND_" # s, (ins t:$a, t:$limit, xlen:$rm),
                       (PatselFPRoundBelow<xlen> $a, $limit, $rm)>;
}

// Loads, stores and moves take the bits as they are.
multiclass PatselFPAccesses<list<string> loads, list<string> stores, ValueType xlen, ValueType t> {
  foreach name = loads in
    def : PatselMeaning<name, (ins xlen:$base, xlen:$k), (t (load (PatselRVAddress<xlen> $base, $k)))>;
  foreach name = stores in
    def : PatselMeaning<name, (ins t:$a, xlen:$base, xlen:$k), (store $a, (PatselRVAddress<xlen> $base, $k))>,
          IgnoresNaNBox;
}
multiclass PatselFPMoves<string letter, ValueType xlen, ValueType t, ValueType integer> {
  def : PatselMeaning<"FMV_X_" # letter, (ins t:$a), (PatselFPResized<xlen, integer> (integer (bitconvert $a)))>,
        IgnoresNaNBox;
  def : PatselMeaning<"FMV_" # letter # "_X", (ins xlen:$a), (t (bitconvert (PatselFPResized<integer, xlen> $a)))>;
}

foreach f = [PatselFPHalf, PatselFPSingle, PatselFPDouble] in {
  foreach xlen = PatselXLens in defm : PatselFPAtWidth<xlen, f, f.Type, f.Letter>;
  foreach t = [f.Type] in {
    defm : PatselFPTwins<"FSGNJ_" # f.Letter, (ins t:$a, t:$b), (fcopysign $a, $b)>;
    defm : PatselFPTwins<"FSGNJN_" # f.Letter, (ins t:$a, t:$b), (fcopysign $a, (fneg $b))>;
    defm : PatselFPTwins<"FSGNJX_" # f.Letter, (ins t:$a, t:$b), (PatselFPSignXor<f.Integer> $a, $b)>;
    defm : PatselFPTwins<"FMIN_" # f.Letter, (ins t:$a, t:$b), (CanonicalNaN<> (PatselFPMin $a, $b))>;
    defm : PatselFPTwins<"FMAX_" # f.Letter, (ins t:$a, t:$b), (CanonicalNaN<> (PatselFPMax $a, $b))>;
    def : PatselMeaning<"FMINM_" # f.Letter, (ins t:$a, t:$b), (CanonicalNaN<> (fminimum $a, $b))>;
    def : PatselMeaning<"FMAXM_" # f.Letter, (ins t:$a, t:$b), (CanonicalNaN<> (fmaximum $a, $b))>;
  }
}

foreach xlen = PatselXLens in {
  defm : PatselFPConversion<"FCVT_H_S", xlen, f32, (f16 (fpround $a)), 0>;
  defm : PatselFPConversion<"FCVT_H_D", xlen, f64, (f16 (fpround $a)), 0>;
  defm : PatselFPConversion<"FCVT_S_D", xlen, f64, (f32 (fpround $a)), 0>;
  defm : PatselFPConversion<"FCVT_S_H", xlen, f16, (f32 (fpextend $a)), 1>;
  defm : PatselFPConversion<"FCVT_D_H", xlen, f16, (f64 (fpextend $a)), 1>;
  defm : PatselFPConversion<"FCVT_D_S", xlen, f32, (f64 (fpextend $a)), 1>;

  defm : PatselFPAccesses<["FLH", "LH_INX"], ["FSH", "SH_INX"], xlen, f16>;
  defm : PatselFPAccesses<["FLW", "LW_INX"], ["FSW", "SW_INX"], xlen, f32>;
  defm : PatselFPAccesses<["FLD"], ["FSD"], xlen, f64>;
  defm : PatselFPMoves<"H", xlen, f16, i16>;
  defm : PatselFPMoves<"W", xlen, f32, i32>;

  // The low 32 bits of the integer part. They are 0 for a large number, an infinity and a NaN.
  def : PatselMeaning<"FCVTMOD_W_D", (ins f64:$a, xlen:$rm),
    (PatselFPResized<xlen, i32> (select (i1 (setolt (fabs $a), (f64 (bitconvert (i64 !shl(1123, 52)))))),
                                        (i32 (trunc (i128 (PatselFPToSigned $a)))), (i32 0)))>;
}

// Zfbfmin. Trees before LLVM 11 have no such type.
foreach xlen = PatselXLens in
foreach t = [RecordNamed<"bf16">] in {
  def : PatselMeaning<"FCVT_BF16_S", (ins f32:$a, xlen:$rm), (PatselFPRounded<xlen> (t (fpround $a)), $rm)>;
  def : PatselMeaning<"FCVT_S_BF16", (ins t:$a, xlen:$rm), (PatselFPRounded<xlen> (f32 (fpextend $a)), $rm)>;
  def : PatselMeaning<"FMV_X_H", (ins t:$a), (xlen (sext (i16 (bitconvert $a))))>, IgnoresNaNBox;
  def : PatselMeaning<"FSH", (ins t:$a, xlen:$base, xlen:$k), (store $a, (PatselRVAddress<xlen> $base, $k))>,
        IgnoresNaNBox;
}

// A double in integer registers: one on RV64, and two on RV32.
defm : PatselFPMoves<"D", i64, f64, i64>;
defm : PatselFPAccesses<["LD_RV32"], ["SD_RV32"], i32, f64>;
foreach name = ["FMVP_D_X", "BuildPairF64Pseudo"] in
  def : PatselMeaning<name, (ins i32:$low, i32:$high), (PatselFPJoin $low, $high)>;
def : PatselMeaning<"FMV_X_W_FPR64", (ins f64:$a), (PatselFPWord<0> $a)>;
def : PatselMeaning<"FMVH_X_D", (ins f64:$a), (PatselFPWord<1> $a)>;
def : PatselMeaning<"SplitF64Pseudo", (ins f64:$a), (outs (PatselFPWord<0> $a), (PatselFPWord<1> $a))>;

include "meanings/riscv/float-nodes.td"
