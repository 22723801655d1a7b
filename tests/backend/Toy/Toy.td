// An invented back end, whose ComplexPatterns and guards are the C++ beside this file.
include "llvm/Target/Target.td"
include "patsel/Meaning.td"

def : LittleEndian;

def FeatureLong : SubtargetFeature<"long", "HasLongOffsets", "true", "Offsets of 12 bits, and not 8">;
def FeatureAverage : SubtargetFeature<"average", "HasAverage", "true", "The instruction AVG">;
def : ProcessorModel<"small", NoSchedModel, []>;
def : ProcessorModel<"big", NoSchedModel, [FeatureLong, FeatureAverage]>;
def HasAverage : Predicate<"Subtarget->hasAverage()">;

foreach i = 0...7 in def R # i : Register<"r" # i>;
def GPR : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 7)>;
def : Meaning<(R0), (i32 0)>;

def simm12 : Operand<i32>, SignedField<12>;
def uimm4 : Operand<i32>, UnsignedField<4>;

class Op<dag inputs> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = (outs GPR:$d);
  let InOperandList = inputs;
}
def LI : Op<(ins i32imm:$k)>;
def ADD : Op<(ins GPR:$a, GPR:$b)>;
def ADDS : Op<(ins GPR:$a, uimm4:$k)>;
def AND : Op<(ins GPR:$a, GPR:$b)>;
def SUB : Op<(ins GPR:$a, GPR:$b)>;
def SLL : Op<(ins GPR:$a, GPR:$b)>;
def MULN : Op<(ins GPR:$a, GPR:$b, uimm4:$flags)>;
let mayLoad = true in def LW : Op<(ins GPR:$base, simm12:$k)>;
let Predicates = [HasAverage] in def AVG : Op<(ins GPR:$a, GPR:$b)>;

def : Meaning<(LI i32:$k), (i32 $k)>;
def : Meaning<(ADD i32:$a, i32:$b), (add $a, $b)>;
def : Meaning<(ADDS i32:$a, i32:$k), (add $a, $k)>;
def : Meaning<(AND i32:$a, i32:$b), (and $a, $b)>;
def : Meaning<(SUB i32:$a, i32:$b), (sub $a, $b)>;
def : Meaning<(SLL i32:$a, i32:$b), (shl $a, (and $b, (i32 31)))>;
def : Meaning<(MULN i32:$a, i32:$b, i32:$flags), (mul $a, (xor $b, (sub 0, (and $flags, 1))))>;
def : Meaning<(LW i32:$base, i32:$k), (i32 (load (add $base, $k)))>;
def : Meaning<(AVG i32:$a, i32:$b), (avgflooru $a, $b)>;

def Offset : ImmLeaf<i32, [{ return isInt<12>(Imm); }]>;
def Address : ComplexPattern<i32, 2, "selectAddress">;
def : Meaning<(Address i32:$base, Offset:$k), (add $base, $k)>;

def Bit : ImmLeaf<i32, [{ return isUInt<1>(Imm); }]>;
def Inverted : ComplexPattern<i32, 2, "selectInverted">;
def : Meaning<(Inverted i32:$value, Bit:$flags), (xor $value, (sub 0, $flags))>;

def Small : ImmLeaf<i32, [{ return isSmall(Imm); }]>;
def Mask : ImmLeaf<i32, [{ return keepsAmount(Imm); }]>;

def Constant : Pat<(i32 imm:$k), (LI imm:$k)>;
def Add : Pat<(add GPR:$a, GPR:$b), (ADD $a, $b)>;
def AddSmall : Pat<(add GPR:$a, Small:$k), (ADDS $a, imm:$k)>;
def And : Pat<(and GPR:$a, GPR:$b), (AND $a, $b)>;
def Subtract : Pat<(sub GPR:$a, GPR:$b), (SUB $a, $b)>;
def Shift : Pat<(shl GPR:$a, (and GPR:$b, Mask)), (SLL $a, $b)>;
def Multiply : Pat<(mul GPR:$a, (Inverted GPR:$b, i32:$flags)), (MULN $a, $b, $flags)>;
def Load : Pat<(i32 (load (Address GPR:$base, i32:$k))), (LW $base, $k)>;
def Average : Pat<(avgflooru GPR:$a, GPR:$b), (AVG $a, $b)>, Requires<[HasAverage]>;

def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
