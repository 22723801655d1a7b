// AMDGPU's own float nodes, and the fragments and modes that float rules use.

// The hardware's approximations, and the fraction.
foreach name = ["rcp", "rsq", "log", "exp", "fract"] in
  def AMDGPU # name : AMDGPUNode<name, SDTFPUnaryOp>;

// To the range from 0 to 1.
def AMDGPUclamp : AMDGPUNode<"clamp", SDTFPUnaryOp>;

// Zero times anything is +0.
def AMDGPUfmul_legacy : AMDGPUNode<"fmul_legacy", SDTFPBinOp, [SDNPCommutative]>;

foreach name = ["fmin3", "fmax3", "fmed3"] in
  def AMDGPU # name : AMDGPUNode<name, SDTFPTernaryOp>;

// Generic nodes that LLVM expands before selection, so its files don't name them.
foreach name = ["fexp", "flog", "flog10"] in
  def "" # name : SDNode<"ISD::" # !toupper(name), SDTFPUnaryOp>;
// A fraction from 0.5 up to 1, and the power of two that scales it.
def ffrexp : SDNode<"ISD::FFREXP", SDTypeProfile<2, 1, [SDTCisFP<0>, SDTCisVT<1, i32>, SDTCisSameAs<0, 2>]>>;

defvar FunctionMode = "MF->getInfo<SIMachineFunctionInfo>()->getMode()";
def IEEEModeEnabled : Predicate<FunctionMode # ".IEEE">;
def IEEEModeDisabled : Predicate<!strconcat("!", FunctionMode, ".IEEE")>;
// gfx12 has no such mode, and always quiets.
def QuietsNaNs : Predicate<FunctionMode # ".IEEE || !Subtarget->hasIEEEMode()">;
def IgnoresSignallingNaNs : Predicate<!strconcat("!", FunctionMode, ".IEEE || !Subtarget->hasIEEEMode()")>;
foreach size = ["16", "32", "64"] in {
  defvar denormals = FunctionMode # !if(!eq(size, "32"), ".FP32Denormals", ".FP64FP16Denormals");
  def FP # size # Denormals : Predicate<denormals # " != DenormalMode::getPreserveSign()">;
  def NoFP # size # Denormals : Predicate<denormals # " == DenormalMode::getPreserveSign()">;
  // A mode may also flush only inputs, or only results.
  def KeepsFP # size # Denormals : Predicate<denormals # " == DenormalMode::getIEEE()">;
  def FlushesSomeFP # size # Denormals : Predicate<denormals # " != DenormalMode::getIEEE()">;
}

// SETLT and its kin leave a NaN open, so the ordered compare serves them too.
foreach relation = ["EQ", "NE", "LT", "LE", "GT", "GE"] in {
  def COND_O # relation : PatFrags<(ops), [(OtherVT !cast<CondCode>("SETO" # relation)),
                                           (OtherVT !cast<CondCode>("SET" # relation))]>;
  def COND_U # relation : PatFrag<(ops), (OtherVT !cast<CondCode>("SETU" # relation))>;
}
def COND_UNE_NE : PatFrags<(ops), [(OtherVT SETUNE), (OtherVT SETNE)]>;
foreach relation = ["LT", "LE", "GT", "GE"] in
  def COND_S # relation : PatFrag<(ops), (OtherVT !cast<CondCode>("SET" # relation))>;
def COND_EQ : PatFrags<(ops), [(OtherVT SETEQ), (OtherVT SETUEQ)]>;
def COND_NE : PatFrags<(ops), [(OtherVT SETNE), (OtherVT SETUNE)]>;
def COND_NULL : PatLeaf<(cond), [{ return false; }]>;
def COND_O : PatFrag<(ops), (OtherVT SETO)>;
def COND_UO : PatFrag<(ops), (OtherVT SETUO)>;

class EitherOf<SDPatternOperator first, SDPatternOperator second>
    : PatFrags<(ops node:$a, node:$b), [(first $a, $b), (second $a, $b)]>;
def fminnum_like : EitherOf<fminnum_ieee, fminnum>;
def fmaxnum_like : EitherOf<fmaxnum_ieee, fmaxnum>;
def fminnum_like_oneuse : HasOneUseBinOp<fminnum_like>;
def fmaxnum_like_oneuse : HasOneUseBinOp<fmaxnum_like>;

def FP_ZERO : PatLeaf<(fpimm), [{ return N->getValueAPF().isZero(); }]>;
def FP_HALF : PatLeaf<(fpimm), [{ return N->isExactlyValue(0.5); }]>;
def FP_ONE : PatLeaf<(fpimm), [{ return N->isExactlyValue(1.0); }]>;

// They need no guard against a NaN, which makes the conversion poison.
def cvt_flr_i32_f32 : PatFrag<(ops node:$a), (fp_to_sint (ffloor $a))>;
def cvt_rpi_i32_f32 : PatFrag<(ops node:$a), (fp_to_sint (ffloor (fadd $a, FP_HALF)))>;
