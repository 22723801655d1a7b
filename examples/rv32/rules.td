// Rules for RV32IM.

// ---- Constants

def Constant : OutPatFrag<(ops node:$k), (ADDI (LUI (High20 $k)), (Low12 $k))>;

def Zero : Pat<(i32 0), (i32 X0)>;
def ShortConstant : Pat<(Short:$k), (ADDI X0, imm:$k)>;
def UpperConstant : Pat<(UpperOnly:$k), (LUI (High20 imm:$k))>;
def AnyConstant : Pat<(i32 imm:$k), (Constant imm:$k)>;

// ---- Arithmetic and logic

class RR<SDPatternOperator op, Instruction inst> : Pat<(i32 (op GPR:$a, GPR:$b)), (inst $a, $b)>;
class RI<SDPatternOperator op, Instruction inst, ImmLeaf fits>
    : Pat<(i32 (op GPR:$a, fits:$k)), (inst $a, imm:$k)>;

multiclass RRI<SDPatternOperator op, Instruction register, Instruction immediate, ImmLeaf fits = Short> {
  def "" : RR<op, register>;
  def Immediate : RI<op, immediate, fits>;
}

multiclass Shift<SDNode op, Instruction register, Instruction immediate>
    : RRI<op, register, immediate, Amount> {
  def Masked : Pat<(op GPR:$a, (and GPR:$b, 31)), (register $a, $b)>;
}

defm Add : RRI<add, ADD, ADDI>;
defm And : RRI<and, AND, ANDI>;
defm Or : RRI<or, OR, ORI>;
defm Xor : RRI<xor, XOR, XORI>;
defm ShiftLeft : Shift<shl, SLL, SLLI>;
defm ShiftRight : Shift<srl, SRL, SRLI>;
defm ShiftRightSigned : Shift<sra, SRA, SRAI>;

def Subtract : RR<sub, SUB>;
def SubtractImmediate : Pat<(sub GPR:$a, ShortIfNegated:$k), (ADDI $a, (Negated imm:$k))>;

def Multiply : RR<mul, MUL>;
def MultiplyByShift : Pat<(mul GPR:$a, PowerOfTwo:$k), (SLLI $a, (Log2 imm:$k))>;
def MultiplyHigh : RR<mulhs, MULH>;
def MultiplyHighUnsigned : RR<mulhu, MULHU>;

multiclass Division<SDNode generic, SDNode total, Instruction inst> {
  def "" : RR<generic, inst>;
  def Total : RR<total, inst>;
}
defm Divide : Division<sdiv, total_sdiv, DIV>;
defm DivideUnsigned : Division<udiv, total_udiv, DIVU>;
defm Remainder : Division<srem, total_srem, REM>;
defm RemainderUnsigned : Division<urem, total_urem, REMU>;

// ---- Compares and select

def IsZero : OutPatFrag<(ops node:$a), (SLTIU $a, 1)>;
def IsNotZero : OutPatFrag<(ops node:$a), (SLTU X0, $a)>;

multiclass Equality<PatFrag op, OutPatFrag test> {
  def "" : Pat<(i32 (op GPR:$a, GPR:$b)), (test (XOR $a, $b))>;
  def Immediate : Pat<(i32 (op GPR:$a, Short:$k)), (test (XORI $a, imm:$k))>;
  def Zero : Pat<(i32 (op GPR:$a, 0)), (test $a)>;
}
defm Equal : Equality<seteq, IsZero>;
defm NotEqual : Equality<setne, IsNotZero>;

multiclass Order<PatFrag lt, PatFrag gt, PatFrag le, PatFrag ge,
                 Instruction less, Instruction lessImmediate> {
  defm Less : RRI<lt, less, lessImmediate>;
  def Greater : Pat<(i32 (gt GPR:$a, GPR:$b)), (less $b, $a)>;
  def AtMost : Pat<(i32 (le GPR:$a, GPR:$b)), (XORI (less $b, $a), 1)>;
  def AtLeast : Pat<(i32 (ge GPR:$a, GPR:$b)), (XORI (less $a, $b), 1)>;
}
defm Signed : Order<setlt, setgt, setle, setge, SLT, SLTI>;
defm Unsigned : Order<setult, setugt, setule, setuge, SLTU, SLTIU>;

// With no branch. The condition is 0 or 1, so its negation is a mask.
def Pick : OutPatFrag<(ops node:$c, node:$a, node:$b), (XOR $b, (AND (XOR $a, $b), (SUB X0, $c)))>;
def Select : Pat<(select GPR:$c, GPR:$a, GPR:$b), (Pick $c, $a, $b)>;

// ---- Memory

def PlusOffset : ComplexAlternative<(add i32:$base, Short:$k), (Address $base, imm:$k)>;
def MinusOffset : ComplexAlternative<(sub i32:$base, ShortIfNegated:$k), (Address $base, (Negated imm:$k))>;
def FarOffset : ComplexAlternative<(add i32:$base, imm:$k),
                                   (Address (ADD $base, (LUI (High20 imm:$k))), (Low12 imm:$k))>;
def NearZero : ComplexAlternative<(Short:$k), (Address X0, imm:$k)>;
def Absolute : ComplexAlternative<(i32 imm:$k), (Address (LUI (High20 imm:$k)), (Low12 imm:$k))>;
def BaseOnly : ComplexAlternative<(i32 GPR:$base), (Address $base, 0)>;

class LoadRule<PatFrag op, Instruction inst>
    : Pat<(i32 (op (Address GPR:$base, i32:$offset))), (inst $base, $offset)>;
class StoreRule<PatFrag op, Instruction inst>
    : Pat<(op GPR:$value, (Address GPR:$base, i32:$offset)), (inst $value, $base, $offset)>;

def LoadSignedByte : LoadRule<sextloadi8, LB>;
def LoadByte : LoadRule<zextloadi8, LBU>;
def LoadAnyByte : LoadRule<extloadi8, LBU>;
def LoadSignedHalf : LoadRule<sextloadi16, LH>;
def LoadHalf : LoadRule<zextloadi16, LHU>;
def LoadAnyHalf : LoadRule<extloadi16, LHU>;
def LoadWord : LoadRule<load, LW>;
def StoreByte : StoreRule<truncstorei8, SB>;
def StoreHalf : StoreRule<truncstorei16, SH>;
def StoreWord : StoreRule<store, SW>;
