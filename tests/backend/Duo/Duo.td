// An invented back end with a 32-bit and a 64-bit mode. Each `expect:` line is for the rule below it.
include "llvm/Target/Target.td"
include "patsel/Meaning.td"

def Feature64 : SubtargetFeature<"wide", "IsWide", "true", "">;
def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "">;
def FeatureDsp : SubtargetFeature<"dsp", "HasDsp", "true", "", [FeatureMul]>;
def FeatureOrdered : SubtargetFeature<"ordered", "HasOrdered", "true", "">;
def FeatureStrong : SubtargetFeature<"strong", "HasStrong", "true", "">;
def : ProcessorModel<"narrow", NoSchedModel, []>;
def : ProcessorModel<"wide", NoSchedModel, [Feature64]>;
def IsWide : Predicate<"Subtarget->isWide()">;
def HasMul : Predicate<"Subtarget->hasMul()">;
def HasDsp : Predicate<"Subtarget->hasDsp()">;
def NoDsp : Predicate<"!Subtarget->hasDsp()">;
def NoOrdered : Predicate<"!Subtarget->hasOrdered()">;
def HasStrong : Predicate<"Subtarget->hasStrong()">;

def Wide : HwMode<"+wide", [IsWide]>;
def Word : ValueTypeByHwMode<[DefaultMode, Wide], [i32, i64]>;
let Namespace = "Duo" in foreach i = 0-3 in def R#i : Register<"r"#i>;
def GPR : RegisterClass<"Duo", [Word, i32], 32, (sequence "R%u", 0, 3)>;
def Vector : RegisterClass<"Duo", [v4i32], 32, (add R3)>;
def short : Operand<Word>;
def order : Operand<Word> { let OperandType = "OPERAND_IMMEDIATE"; }
def Short : ImmLeaf<Word, [{ return isInt<8>(Imm); }]>;
def Positive : ImmLeaf<Word, [{ return isUInt<7>(Imm); }]>;

class Op<dag inputs, list<Predicate> needs = [], dag outputs = (outs GPR:$d)> : Instruction, Requires<needs> {
  let Namespace = "Duo";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let hasSideEffects = false;
}
foreach name = ["ADD", "SRL"] in def "" # name : Op<(ins GPR:$a, GPR:$b)>;
def ADDW : Op<(ins GPR:$a, GPR:$b), [IsWide]>;
def ADDI : Op<(ins GPR:$a, short:$b)>;
def MUL : Op<(ins GPR:$a, GPR:$b), [HasMul]>;
def MULX : Op<(ins GPR:$a, GPR:$b), [HasDsp]>;
def SUB : Op<(ins GPR:$a, GPR:$b), [NoDsp]>;
def ISZERO : Op<(ins GPR:$a)>;
def PICK : Op<(ins GPR:$a, GPR:$b, order:$code)>;
def VADD : Op<(ins Vector:$a, Vector:$b), [], (outs Vector:$d)>;
let mayLoad = true in {
  def LW : Op<(ins GPR:$base, short:$offset)>;
  def LWU : Op<(ins GPR:$base, short:$offset)>;
  let mayStore = true in {
    def SWAP : Op<(ins GPR:$new, GPR:$address)>;
    def SWAPO : Op<(ins GPR:$address, GPR:$new, order:$order)>;
  }
}
def DuoInstrInfo : InstrInfo;
def Duo : Target { let InstructionSet = DuoInstrInfo; }

def pick : SDNode<"DuoISD::PICK", SDTypeProfile<1, 3, [SDTCisVT<0, Word>, SDTCisSameAs<0, 1>,
                                                       SDTCisSameAs<0, 2>, SDTCisVT<3, OtherVT>]>>;
def Address : ComplexPattern<iPTR, 2, "selectAddress">;
def Differs : ComplexPattern<Word, 1, "selectEqual", [setcc]>;

def : LittleEndian;
def : VectorsLeftOut;
def : SignedField<8>, FieldOf<"short">;
def : SubtargetInvariant<"validate", "!Subtarget->hasStrong() || Subtarget->isWide()">;
def : UsersGuard<"readsWord", 32>;
def : UsersGuard<"readsMore", 40>;
def : FencedAtomics<"wantsFences", "load", ["acquire", "seq_cst"], "!Subtarget->hasOrdered()">;
def : ImpliedOrdering<"update", "seq_cst", "Subtarget->hasStrong()">;

def : Meaning<(ADD Word:$a, Word:$b), (add $a, $b)>;
def : Meaning<(SUB Word:$a, Word:$b), (sub $a, $b)>;
def : Meaning<(ADDI Word:$a, Word:$b), (add $a, $b)>;
def : Meaning<(ISZERO Word:$a), (Word (seteq $a, 0))>;
foreach op = [MUL, MULX] in def : Meaning<(op Word:$a, Word:$b), (mul $a, $b)>;
foreach type = [i32, i64] in
  def : Meaning<(SRL type:$a, type:$b), (srl $a, (and $b, !sub(type.Size, 1)))>;
def : Meaning<(ADDW i64:$a, i64:$b), (sext_inreg (add $a, $b), i32)>;
def : Meaning<(LW Word:$base, Word:$offset), (Word (load (add $base, $offset)))>, WithOrdering<"monotonic">;
def : Meaning<(LWU Word:$base, Word:$offset), (Word (load (add $base, (and $offset, 127))))>;
def : Meaning<(SWAP Word:$address, Word:$new), (atomic_swap_i32 $address, $new)>, OperandsByName;
def : Meaning<(SWAPO Word:$address, Word:$new, Word:$order), (atomic_swap_i32 $address, $new)>, WithOrdering<"$order">;
def : Meaning<(pick Word:$a, Word:$b, SETLT), (smin $a, $b)>;
def : Meaning<(pick Word:$a, Word:$b, SETGT), (smax $a, $b)>;
def : Meaning<(PICK Word:$a, Word:$b, Word:$code), (select (i1 (seteq $code, 0)), (smin $a, $b), (smax $a, $b))>;
def : Meaning<(Word (Address Word:$base, Short:$offset)), (add $base, $offset)>;
def : Meaning<(Differs Word:$x), (Word (seteq $x, 0))>;

// expect: clean
def BothModes : Pat<(srl (Word GPR:$a), (Word GPR:$b)), (SRL $a, $b)>;
// expect: refuted
def MaskOfOneMode : Pat<(srl (Word GPR:$a), (and (Word GPR:$b), 31)), (SRL $a, $b)>;
// expect: refuted
def HalfOfAWideRegister : Pat<(srl (i32 GPR:$a), (i32 GPR:$b)), (SRL $a, $b)>, Requires<[IsWide]>;
// expect: clean
def OnlyWhereWide : Pat<(Word (srl (srl GPR:$a, (Word 31)), (Word 1))), (SRL $a, (Word (ADDI (Word (SUB $a, $a)), 32)))>,
                    Requires<[HasStrong]>;
// expect: clean
def Equal : Pat<(Differs (Word GPR:$x)), (ISZERO $x)>;

class LowAdd<string test> : PatFrag<(ops node:$a, node:$b), (Word (add $a, $b)), "return " # test # ";">;
let Predicates = [IsWide] in {
// expect: clean
def WordUsers : Pat<(LowAdd<"readsWord(N)"> GPR:$a, GPR:$b), (ADDW $a, $b)>;
// expect: refuted
def WiderUsers : Pat<(LowAdd<"readsMore(N)"> GPR:$a, GPR:$b), (ADDW $a, $b)>;
// expect: refuted
def OtherUsers : Pat<(LowAdd<"!readsWord(N)"> GPR:$a, GPR:$b), (ADDW $a, $b)>;
}

// expect: clean
def Add : Pat<(Word (add GPR:$a, GPR:$b)), (ADD $a, $b)>;
// expect: flagged
def WideOnly : Pat<(LowAdd<"readsWord(N) && N->hasOneUse()"> GPR:$a, (add GPR:$b, 0)), (ADDW $a, $b)>;
// expect: clean
def Multiply : Pat<(Word (mul GPR:$a, GPR:$b)), (MUL $a, $b)>, Requires<[HasMul]>;
// expect: clean
def Implied : Pat<(Word (mul GPR:$a, (add GPR:$b, 0))), (MUL $a, $b)>, Requires<[HasDsp]>;
// expect: flagged
def NotImplied : Pat<(Word (mul GPR:$a, GPR:$a)), (MULX $a, $a)>, Requires<[HasMul]>;
// expect: clean
def OnlyPreferred : Pat<(Word (sub GPR:$a, GPR:$b)), (SUB $a, $b)>;
// expect: unsupported
def RegisterAsImmediate : Pat<(Word (add GPR:$a, (mul GPR:$b, 2))), (ADDI $a, (Word (ADD $b, $b)))>;
// expect: unsupported
def RegisterAsOrdering : Pat<(pick GPR:$a, (add GPR:$b, 0), SETLT), (PICK $a, $b, (Word (SUB $b, $b)))>;

// expect: clean
def Load : Pat<(Word (load (Address (Word GPR:$base), Short:$offset))), (LW $base, Short:$offset)>;
// LLVM doesn't test a guard on an output.
// expect: refuted
def GuardOnAnOutput : Pat<(Word (load (Address (Word GPR:$base), Positive:$offset))), (LWU $base, Positive:$offset)>;

let IsAtomic = true, IsNonExtLoad = true in def whole : PatFrag<(ops node:$p), (Word (atomic_load $p))>;
// expect: clean
def Fenced : Pat<(whole (Word GPR:$p)), (LW $p, 0)>, Requires<[NoOrdered]>;
// expect: refuted
def NotFenced : Pat<(whole (Word GPR:$p)), (LW $p, 0)>;
// expect: refuted
def MayTear : Pat<(whole (Word GPR:$p)), (LWU $p, 0)>, Requires<[NoOrdered]>;
// expect: clean
def Strong : Pat<(Word (atomic_swap_i32 (Word GPR:$p), GPR:$x)), (SWAP $x, $p)>, Requires<[HasStrong]>;
// expect: refuted
def Weak : Pat<(Word (atomic_swap_i32_acquire (Word GPR:$p), GPR:$x)), (SWAP $x, $p)>;
// expect: clean
def ByNumber : Pat<(Word (atomic_swap_i32_release (Word GPR:$p), GPR:$x)), (SWAPO $p, $x, 5)>;
// expect: refuted
def WrongNumber : Pat<(Word (atomic_swap_i32_acq_rel (Word GPR:$p), GPR:$x)), (SWAPO $p, $x, 5)>;
// expect: refuted
def NoSuchNumber : Pat<(Word (atomic_swap_i32_monotonic (Word GPR:$p), GPR:$x)), (SWAPO $p, $x, 3)>;

class Code<string zero> : SDNodeXForm<cond,
  "return CurDAG->getTargetConstant(N->get() != ISD::" # zero # ", SDLoc(N), Subtarget->getWord());">;
// expect: clean
def AnyCondition : Pat<(pick GPR:$a, GPR:$b, cond:$code), (PICK $a, $b, (Code<"SETLT"> $code))>;
// expect: refuted
def SwappedConditions : Pat<(pick GPR:$a, GPR:$a, cond:$code), (PICK $a, (Word (ADDI $a, 1)), (Code<"SETGT"> $code))>;

def VectorAdd : Pat<(v4i32 (add Vector:$a, Vector:$b)), (VADD $a, $b)>;
