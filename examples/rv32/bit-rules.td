// What Zbb does in one instruction, and the same without it.

class R<SDPatternOperator op, Instruction inst> : Pat<(i32 (op GPR:$a)), (inst $a)>;

let Predicates = [HasZbb] in {
  def AndNot : Pat<(and GPR:$a, (not GPR:$b)), (ANDN $a, $b)>;
  def OrNot : Pat<(or GPR:$a, (not GPR:$b)), (ORN $a, $b)>;
  def NotXor : Pat<(not (xor GPR:$a, GPR:$b)), (XNOR $a, $b)>;
  def Min : RR<smin, MIN>;
  def Max : RR<smax, MAX>;
  def MinUnsigned : RR<umin, MINU>;
  def MaxUnsigned : RR<umax, MAXU>;
  def Abs : Pat<(abs GPR:$a), (MAX $a, (SUB X0, $a))>;
  def RotateLeft : RR<rotl, ROL>;
  def RotateLeftImmediate : Pat<(rotl GPR:$a, (i32 imm:$k)), (RORI $a, (NegatedAmount imm:$k))>;
  defm RotateRight : RRI<rotr, ROR, RORI, Amount>;
  def ExtendByte : Pat<(sext_inreg GPR:$a, i8), (SEXT_B $a)>;
  def ExtendHalf : Pat<(sext_inreg GPR:$a, i16), (SEXT_H $a)>;
  def LowHalf : Pat<(and GPR:$a, 0xffff), (ZEXT_H_RV32 $a)>;
  def SwapBytes : R<bswap, REV8_RV32>;
  def FillBytes : R<fill_bytes, ORC_B>;
  def CountOnes : R<ctpop, CPOP>;
  def CountLeading : R<ctlz, CLZ>;
  def CountTrailing : R<cttz, CTZ>;
}

// A result is a tree, but equal parts of it are emitted once.
class Masked<int mask> : OutPatFrag<(ops node:$a), (AND $a, (Constant (i32 mask)))>;
def Sevens : OutPatFrag<(ops), (Constant (i32 0x7f7f7f7f))>;

// The top bit of each byte that isn't zero, moved to the bottom; and those bits times 255.
def Marks : OutPatFrag<(ops node:$a),
                       (Masked<0x01010101> (SRLI (OR (ADD (AND $a, (Sevens)), (Sevens)), $a), 7))>;
def Spread : OutPatFrag<(ops node:$a), (SUB (SLLI $a, 8), $a)>;

// Sums of 2, 4, 8 and 32 bits.
def Pairs : OutPatFrag<(ops node:$a), (SUB $a, (Masked<0x55555555> (SRLI $a, 1)))>;
def Nibbles : OutPatFrag<(ops node:$a), (ADD (Masked<0x33333333> $a), (Masked<0x33333333> (SRLI $a, 2)))>;
def Bytes : OutPatFrag<(ops node:$a), (Masked<0x0f0f0f0f> (ADD $a, (SRLI $a, 4)))>;
def Ones : OutPatFrag<(ops node:$a),
                      (SRLI (MUL (Bytes (Nibbles (Pairs $a))), (Constant (i32 0x01010101))), 24)>;

class Smear<int by> : OutPatFrag<(ops node:$a), (OR $a, (SRLI $a, by))>;

let Predicates = [NoZbb] in {
  def PlainMin : Pat<(smin GPR:$a, GPR:$b), (Pick (SLT $a, $b), $a, $b)>;
  def PlainMax : Pat<(smax GPR:$a, GPR:$b), (Pick (SLT $b, $a), $a, $b)>;
  def PlainMinUnsigned : Pat<(umin GPR:$a, GPR:$b), (Pick (SLTU $a, $b), $a, $b)>;
  def PlainMaxUnsigned : Pat<(umax GPR:$a, GPR:$b), (Pick (SLTU $b, $a), $a, $b)>;
  def PlainAbs : Pat<(abs GPR:$a), (SUB (XOR $a, (SRAI $a, 31)), (SRAI $a, 31))>;
  def PlainRotateLeft : Pat<(rotl GPR:$a, GPR:$b), (OR (SLL $a, $b), (SRL $a, (SUB X0, $b)))>;
  def PlainRotateRight : Pat<(rotr GPR:$a, GPR:$b), (OR (SRL $a, $b), (SLL $a, (SUB X0, $b)))>;
  def PlainRotateLeftImmediate : Pat<(rotl GPR:$a, Amount:$k),
                                     (OR (SLLI $a, imm:$k), (SRLI $a, (NegatedAmount imm:$k)))>;
  def PlainRotateRightImmediate : Pat<(rotr GPR:$a, Amount:$k),
                                      (OR (SRLI $a, imm:$k), (SLLI $a, (NegatedAmount imm:$k)))>;
  def PlainExtendByte : Pat<(sext_inreg GPR:$a, i8), (SRAI (SLLI $a, 24), 24)>;
  def PlainExtendHalf : Pat<(sext_inreg GPR:$a, i16), (SRAI (SLLI $a, 16), 16)>;
  def PlainLowHalf : Pat<(and GPR:$a, 0xffff), (SRLI (SLLI $a, 16), 16)>;
  def PlainSwapBytes : Pat<(bswap GPR:$a), (OR (OR (SLLI $a, 24), (SLLI (Masked<0xff00> $a), 8)),
                                               (OR (SRLI $a, 24), (Masked<0xff00> (SRLI $a, 8))))>;
  def PlainFillBytes : Pat<(fill_bytes GPR:$a), (Spread (Marks $a))>;
  def PlainCountOnes : Pat<(i32 (ctpop GPR:$a)), (Ones $a)>;
  def PlainCountLeading : Pat<(i32 (ctlz GPR:$a)),
                              (Ones (XORI (Smear<16> (Smear<8> (Smear<4> (Smear<2> (Smear<1> $a))))), -1))>;
  def PlainCountTrailing : Pat<(i32 (cttz GPR:$a)), (Ones (AND (XORI $a, -1), (ADDI $a, -1)))>;
}
