// The generic float nodes.

def SDTFPUnaryOp : SDTAlike<1, 1, 2, [SDTCisFP<0>]>;
def SDTFPBinOp : SDTAlike<1, 2, 3, [SDTCisFP<0>]>;
def SDTFPTernaryOp : SDTAlike<1, 3, 4, [SDTCisFP<0>]>;
def SDTFPSignOp : SDTAlike<1, 2, 2, [SDTCisFP<0>, SDTCisFP<2>]>;
def SDTFPExpOp : SDTAlike<1, 2, 2, [SDTCisFP<0>, SDTCisInt<2>]>;
def SDTFPRoundOp : SDTResize<0, 1, [SDTCisFP<0>, SDTCisFP<1>]>;
def SDTFPExtendOp : SDTResize<1, 0, [SDTCisFP<0>, SDTCisFP<1>]>;
def SDTFPTruncRoundOp : SDTypeProfile<1, 2, SDTFPRoundOp.Constraints # [SDTCisInt<2>]>;
def SDTIntToFPOp : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisInt<1>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTFPToIntOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisFP<1>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTFPToIntSatOp : SDTypeProfile<1, 2, SDTFPToIntOp.Constraints # [SDTCisVT<2, OtherVT>]>;
def SDIsFPClassOp : SDTypeProfile<1, 2, SDTFPToIntOp.Constraints # [SDTCisInt<2>]>;

// These touch only the sign bit.
def fneg : SDNode<"ISD::FNEG", SDTFPUnaryOp>;
def fabs : SDNode<"ISD::FABS", SDTFPUnaryOp>;
def fcopysign : SDNode<"ISD::FCOPYSIGN", SDTFPSignOp>;

// A node, its strict_ form, and the fragment any_ that matches both.
multiclass WithStrictForm<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = []> {
  def NAME : SDNode<"ISD::" # opcode, profile, properties>;
  def strict_ # NAME : SDNode<"ISD::STRICT_" # opcode, profile, properties # [SDNPHasChain]>;
  defvar names = !foreach(i, !range(profile.NumOperands), "x" # i);
  defvar nodes = !listsplat(node, profile.NumOperands);
  def any_ # NAME : PatFrags<!dag(ops, nodes, names),
                             [!dag(!cast<SDNode>("strict_" # NAME), nodes, names),
                              !dag(!cast<SDNode>(NAME), nodes, names)]>;
}

// Arithmetic. fma rounds once, and fmad twice.
defm fadd : WithStrictForm<"FADD", SDTFPBinOp, [SDNPCommutative]>;
defm fmul : WithStrictForm<"FMUL", SDTFPBinOp, [SDNPCommutative]>;
defm fma : WithStrictForm<"FMA", SDTFPTernaryOp, [SDNPCommutative]>;
def fmad : SDNode<"ISD::FMAD", SDTFPTernaryOp, [SDNPCommutative]>;
defm fldexp : WithStrictForm<"FLDEXP", SDTFPExpOp>;
def fcanonicalize : SDNode<"ISD::FCANONICALIZE", SDTFPUnaryOp>;
def fexp10 : SDNode<"ISD::FEXP10", SDTFPUnaryOp>;
foreach name = ["fsub", "fdiv", "frem", "fpow", "fatan2"] in
  defm "" # name : WithStrictForm<!toupper(name), SDTFPBinOp>;
foreach name = ["fsqrt", "fexp2", "flog2", "fsin", "fcos", "ftan", "fasin", "facos", "fatan", "fsinh", "fcosh",
                "ftanh", "ffloor", "fceil", "ftrunc", "frint", "fnearbyint", "fround", "froundeven"] in
  defm "" # name : WithStrictForm<!toupper(name), SDTFPUnaryOp>;

// The kinds of minimum and maximum differ in what a NaN does.
foreach op = ["fmin", "fmax"] in {
  defvar opcode = !toupper(op);
  defm op # num : WithStrictForm<opcode # "NUM", SDTFPBinOp, [SDNPCommutative, SDNPAssociative]>;
  defm op # imum : WithStrictForm<opcode # "IMUM", SDTFPBinOp, [SDNPCommutative, SDNPAssociative]>;
  def op # imumnum : SDNode<"ISD::" # opcode # "IMUMNUM", SDTFPBinOp, [SDNPCommutative, SDNPAssociative]>;
  def op # num_ieee : SDNode<"ISD::" # opcode # "NUM_IEEE", SDTFPBinOp, [SDNPCommutative]>;
}

// Conversions.
defm fpround : WithStrictForm<"FP_ROUND", SDTFPRoundOp>;
defm fpextend : WithStrictForm<"FP_EXTEND", SDTFPExtendOp>;
def fptrunc_round : SDNode<"ISD::FPTRUNC_ROUND", SDTFPTruncRoundOp>;
foreach integer = ["sint", "uint"] in {
  defm integer # _to_fp : WithStrictForm<!toupper(integer) # "_TO_FP", SDTIntToFPOp>;
  defm fp_to_ # integer : WithStrictForm<"FP_TO_" # !toupper(integer), SDTFPToIntOp>;
  def fp_to_ # integer # _sat : SDNode<"ISD::FP_TO_" # !toupper(integer) # "_SAT", SDTFPToIntSatOp>;
}

// To and from a 16-bit float that is held in an integer.
defm f16_to_fp : WithStrictForm<"FP16_TO_FP", SDTIntToFPOp>;
defm fp_to_f16 : WithStrictForm<"FP_TO_FP16", SDTFPToIntOp>;
defm bf16_to_fp : WithStrictForm<"BF16_TO_FP", SDTIntToFPOp>;
defm fp_to_bf16 : WithStrictForm<"FP_TO_BF16", SDTFPToIntOp>;

// Tests.
def is_fpclass : SDNode<"ISD::IS_FPCLASS", SDIsFPClassOp>;
def strict_fsetcc : SDNode<"ISD::STRICT_FSETCC", SDTSetCC, [SDNPHasChain]>;
def strict_fsetccs : SDNode<"ISD::STRICT_FSETCCS", SDTSetCC, [SDNPHasChain]>;
def any_fsetcc : PatFrags<(ops node:$a, node:$b, node:$cc), [(strict_fsetcc $a, $b, $cc), (setcc $a, $b, $cc)]>;
def any_fsetccs : PatFrags<(ops node:$a, node:$b, node:$cc), [(strict_fsetccs $a, $b, $cc), (setcc $a, $b, $cc)]>;

// These may be fused with a neighbour.
foreach op = [fadd, fmul] in
  def op # _contract : PatFrag<(ops node:$a, node:$b), (op $a, $b), [{ return N->getFlags().hasAllowContract(); }]>;
