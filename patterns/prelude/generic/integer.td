// The generic integer nodes.

def SDTIntUnaryOp : SDTAlike<1, 1, 2, [SDTCisInt<0>]>;
def SDTIntBinOp : SDTAlike<1, 2, 3, [SDTCisInt<0>]>;
def SDTIntBinHiLoOp : SDTAlike<2, 2, 4, [SDTCisInt<0>]>;
def SDTIntScaledBinOp : SDTAlike<1, 3, 3, [SDTCisInt<0>, SDTCisInt<3>]>;
def SDTPtrAddOp : SDTAlike<1, 2, 2, [SDTCisPtrTy<1>, SDTCisInt<2>]>;
def SDTIntShiftOp : SDTAlike<1, 2, 2, [SDTCisInt<0>, SDTCisInt<2>]>;
def SDTIntShiftDOp : SDTAlike<1, 3, 3, [SDTCisInt<0>, SDTCisInt<3>]>;
def SDTIntShiftPairOp : SDTAlike<2, 3, 4, [SDTCisInt<0>, SDTCisInt<4>]>;
def SDTIntBitCountUnaryOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisInt<1>]>;
def SDTExtInreg : SDTAlike<1, 2, 2, [SDTCisInt<0>, SDTCisVT<2, OtherVT>, SDTCisVTSmallerThanOp<2, 1>]>;

class SDTResize<int narrow, int wide, list<SDTypeConstraint> kinds>
    : SDTypeProfile<1, 1, kinds # [SDTCisOpSmallerThanOp<narrow, wide>, SDTCisSameNumEltsAs<0, 1>]>;
def SDTIntExtendOp : SDTResize<1, 0, [SDTCisInt<0>, SDTCisInt<1>]>;
def SDTIntTruncOp : SDTResize<0, 1, [SDTCisInt<0>, SDTCisInt<1>]>;

// Arithmetic and logic.
def add : SDNode<"ISD::ADD", SDTIntBinOp, [SDNPCommutative, SDNPAssociative]>;
def mul : SDNode<"ISD::MUL", SDTIntBinOp, [SDNPCommutative, SDNPAssociative]>;
def and : SDNode<"ISD::AND", SDTIntBinOp, [SDNPCommutative, SDNPAssociative]>;
def or : SDNode<"ISD::OR", SDTIntBinOp, [SDNPCommutative, SDNPAssociative]>;
def xor : SDNode<"ISD::XOR", SDTIntBinOp, [SDNPCommutative, SDNPAssociative]>;
def smin : SDNode<"ISD::SMIN", SDTIntBinOp, [SDNPCommutative, SDNPAssociative]>;
def smax : SDNode<"ISD::SMAX", SDTIntBinOp, [SDNPCommutative, SDNPAssociative]>;
def umin : SDNode<"ISD::UMIN", SDTIntBinOp, [SDNPCommutative, SDNPAssociative]>;
def umax : SDNode<"ISD::UMAX", SDTIntBinOp, [SDNPCommutative, SDNPAssociative]>;
def mulhs : SDNode<"ISD::MULHS", SDTIntBinOp, [SDNPCommutative]>;
def mulhu : SDNode<"ISD::MULHU", SDTIntBinOp, [SDNPCommutative]>;
def saddsat : SDNode<"ISD::SADDSAT", SDTIntBinOp, [SDNPCommutative]>;
def uaddsat : SDNode<"ISD::UADDSAT", SDTIntBinOp, [SDNPCommutative]>;
def abds : SDNode<"ISD::ABDS", SDTIntBinOp, [SDNPCommutative]>;
def abdu : SDNode<"ISD::ABDU", SDTIntBinOp, [SDNPCommutative]>;
def avgfloors : SDNode<"ISD::AVGFLOORS", SDTIntBinOp, [SDNPCommutative]>;
def avgflooru : SDNode<"ISD::AVGFLOORU", SDTIntBinOp, [SDNPCommutative]>;
def avgceils : SDNode<"ISD::AVGCEILS", SDTIntBinOp, [SDNPCommutative]>;
def avgceilu : SDNode<"ISD::AVGCEILU", SDTIntBinOp, [SDNPCommutative]>;
def sub : SDNode<"ISD::SUB", SDTIntBinOp>;
def ssubsat : SDNode<"ISD::SSUBSAT", SDTIntBinOp>;
def usubsat : SDNode<"ISD::USUBSAT", SDTIntBinOp>;
def sdiv : SDNode<"ISD::SDIV", SDTIntBinOp>;
def udiv : SDNode<"ISD::UDIV", SDTIntBinOp>;
def srem : SDNode<"ISD::SREM", SDTIntBinOp>;
def urem : SDNode<"ISD::UREM", SDTIntBinOp>;
def scmp : SDNode<"ISD::SCMP", SDTIntBinOp>;
def ucmp : SDNode<"ISD::UCMP", SDTIntBinOp>;
def abs : SDNode<"ISD::ABS", SDTIntUnaryOp>;
def ptradd : SDNode<"ISD::PTRADD", SDTPtrAddOp>;

// Two results: low and high half, or quotient and remainder.
def smullohi : SDNode<"ISD::SMUL_LOHI", SDTIntBinHiLoOp, [SDNPCommutative]>;
def umullohi : SDNode<"ISD::UMUL_LOHI", SDTIntBinHiLoOp, [SDNPCommutative]>;
def sdivrem : SDNode<"ISD::SDIVREM", SDTIntBinHiLoOp>;
def udivrem : SDNode<"ISD::UDIVREM", SDTIntBinHiLoOp>;

// The carry travels in glue.
def addc : SDNode<"ISD::ADDC", SDTIntBinOp, [SDNPCommutative, SDNPOutGlue]>;
def adde : SDNode<"ISD::ADDE", SDTIntBinOp, [SDNPCommutative, SDNPInGlue, SDNPOutGlue]>;
def subc : SDNode<"ISD::SUBC", SDTIntBinOp, [SDNPOutGlue]>;
def sube : SDNode<"ISD::SUBE", SDTIntBinOp, [SDNPInGlue, SDNPOutGlue]>;

// Fixed point; the last operand is the scale.
def smulfix : SDNode<"ISD::SMULFIX", SDTIntScaledBinOp, [SDNPCommutative]>;
def umulfix : SDNode<"ISD::UMULFIX", SDTIntScaledBinOp, [SDNPCommutative]>;
def smulfixsat : SDNode<"ISD::SMULFIXSAT", SDTIntScaledBinOp, [SDNPCommutative]>;
def umulfixsat : SDNode<"ISD::UMULFIXSAT", SDTIntScaledBinOp, [SDNPCommutative]>;
def sdivfix : SDNode<"ISD::SDIVFIX", SDTIntScaledBinOp>;
def udivfix : SDNode<"ISD::UDIVFIX", SDTIntScaledBinOp>;
def sdivfixsat : SDNode<"ISD::SDIVFIXSAT", SDTIntScaledBinOp>;
def udivfixsat : SDNode<"ISD::UDIVFIXSAT", SDTIntScaledBinOp>;

// Shifts and bit counts.
def shl : SDNode<"ISD::SHL", SDTIntShiftOp>;
def srl : SDNode<"ISD::SRL", SDTIntShiftOp>;
def sra : SDNode<"ISD::SRA", SDTIntShiftOp>;
def rotl : SDNode<"ISD::ROTL", SDTIntShiftOp>;
def rotr : SDNode<"ISD::ROTR", SDTIntShiftOp>;
def sshlsat : SDNode<"ISD::SSHLSAT", SDTIntBinOp>;
def ushlsat : SDNode<"ISD::USHLSAT", SDTIntBinOp>;
def fshl : SDNode<"ISD::FSHL", SDTIntShiftDOp>;
def fshr : SDNode<"ISD::FSHR", SDTIntShiftDOp>;
def shl_parts : SDNode<"ISD::SHL_PARTS", SDTIntShiftPairOp>;
def srl_parts : SDNode<"ISD::SRL_PARTS", SDTIntShiftPairOp>;
def sra_parts : SDNode<"ISD::SRA_PARTS", SDTIntShiftPairOp>;
def bitreverse : SDNode<"ISD::BITREVERSE", SDTIntUnaryOp>;
def bswap : SDNode<"ISD::BSWAP", SDTIntUnaryOp>;
def ctpop : SDNode<"ISD::CTPOP", SDTIntBitCountUnaryOp>;
def ctlz : SDNode<"ISD::CTLZ", SDTIntBitCountUnaryOp>;
def cttz : SDNode<"ISD::CTTZ", SDTIntBitCountUnaryOp>;
def ctlz_zero_undef : SDNode<"ISD::CTLZ_ZERO_UNDEF", SDTIntBitCountUnaryOp>;
def cttz_zero_undef : SDNode<"ISD::CTTZ_ZERO_UNDEF", SDTIntBitCountUnaryOp>;

// Changes of width.
def sext : SDNode<"ISD::SIGN_EXTEND", SDTIntExtendOp>;
def zext : SDNode<"ISD::ZERO_EXTEND", SDTIntExtendOp>;
def anyext : SDNode<"ISD::ANY_EXTEND", SDTIntExtendOp>;
def sext_inreg : SDNode<"ISD::SIGN_EXTEND_INREG", SDTExtInreg>;
def trunc : SDNode<"ISD::TRUNCATE", SDTIntTruncOp>;
def truncssat_s : SDNode<"ISD::TRUNCATE_SSAT_S", SDTIntTruncOp>;
def truncssat_u : SDNode<"ISD::TRUNCATE_SSAT_U", SDTIntTruncOp>;
def truncusat_u : SDNode<"ISD::TRUNCATE_USAT_U", SDTIntTruncOp>;
def assertsext : SDNode<"ISD::AssertSext", SDTIntUnaryOp>;
def assertzext : SDNode<"ISD::AssertZext", SDTIntUnaryOp>;

def not : PatFrag<(ops node:$a), (xor $a, -1)>;
def ineg : PatFrag<(ops node:$a), (sub 0, $a)>;
def or_disjoint : PatFrag<(ops node:$a, node:$b), (or $a, $b), [{ return N->getFlags().hasDisjoint(); }]>;
def xor_like : PatFrags<(ops node:$a, node:$b), [(xor $a, $b), (or_disjoint $a, $b)]>;
def zext_nneg : PatFrag<(ops node:$a), (zext $a), [{ return N->getFlags().hasNonNeg(); }]>;
def sext_like : PatFrags<(ops node:$a), [(zext_nneg $a), (sext $a)]>;
def zanyext : PatFrags<(ops node:$a), [(zext $a), (anyext $a)]>;

// Compares and selects.
def SDTSetCC : SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<1, 2>, SDTCisVT<3, OtherVT>]>;
def SDTSelect : SDTypeProfile<1, 3, [SDTCisInt<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTSelectCC
    : SDTypeProfile<1, 5, [SDTCisSameAs<1, 2>, SDTCisSameAs<0, 3>, SDTCisSameAs<0, 4>, SDTCisVT<5, OtherVT>]>;

def setcc : SDNode<"ISD::SETCC", SDTSetCC>;
def select : SDNode<"ISD::SELECT", SDTSelect>;
def selectcc : SDNode<"ISD::SELECT_CC", SDTSelectCC>;

// SETEQ and its fragment seteq, and so on. U is unsigned on integers, and unordered on floats.
class CondCode;
defvar Relations = ["EQ", "NE", "LT", "LE", "GT", "GE"];
foreach name = ["O", "UO"] # Relations # !foreach(r, Relations, "O" # r) # !foreach(r, Relations, "U" # r) in {
  def SET # name : CondCode;
  def set # !tolower(name) : PatFrag<(ops node:$a, node:$b), (setcc $a, $b, !cast<CondCode>("SET" # name))>;
}
