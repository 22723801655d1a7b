// A target with rounding-mode operands, NaN boxing, indexed stores and pairs of accesses.
// Each `expect:` line gives the verdict of the rule below it.
include "llvm/Target/Target.td"
include "patsel/Floats.td"

def sub_16 : SubRegIndex<16>;
let Namespace = "Fpu" in {
  def H0 : Register<"h0">;
  let SubRegIndices = [sub_16] in def S0 : RegisterWithSubRegs<"s0", [H0]>;
  def R0 : Register<"r0">;
}
def H : RegisterClass<"Fpu", [f16], 16, (add H0)>;
def S : RegisterClass<"Fpu", [f32], 32, (add S0)>;
def R : RegisterClass<"Fpu", [i32], 32, (add R0)>;
def : NaNBoxed<["H", "S"]>;
def : LittleEndian;

class Op<dag outputs, dag inputs> : Instruction {
  let Namespace = "Fpu";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let hasSideEffects = 0;
}
def ADD : Op<(outs H:$d), (ins H:$a, H:$b, i32imm:$mode)>;
def ROUND : Op<(outs H:$d), (ins H:$a, i32imm:$mode)>;
def MIN : Op<(outs H:$d), (ins H:$a, H:$b)>;
def MIN_ANY_NAN : Op<(outs H:$d), (ins H:$a, H:$b)>;
def NEG : Op<(outs H:$d), (ins H:$a)>;
def WIDEN : Op<(outs S:$d), (ins H:$a)>;
def TO_H : Op<(outs H:$d), (ins R:$a)>;
def TO_S : Op<(outs S:$d), (ins R:$a)>;
def FROM_H : Op<(outs R:$d), (ins H:$a)>;
def FROM_S : Op<(outs R:$d), (ins S:$a)>;
def ORI : Op<(outs R:$d), (ins R:$a, i32imm:$k)>;

def rounded : Rounded<4, 5, 6, 7, -1, 0>;
def : Meaning<(ADD f16:$a, f16:$b, i32:$mode), (rounded (fadd $a, $b), $mode)>;
def : Meaning<(ROUND f16:$a, i32:$mode), (rounded (frint $a), $mode)>;
def : Meaning<(MIN f16:$a, f16:$b), (CanonicalNaN<> (fminimumnum $a, $b))>;
def : Meaning<(MIN_ANY_NAN f16:$a, f16:$b), (fminimumnum $a, $b)>;
def : Meaning<(NEG f16:$a), (fneg $a)>;
def : Meaning<(WIDEN f16:$a), (CanonicalNaN<> (fpextend $a))>;
def : Meaning<(TO_H i32:$a), (bitconvert (i16 (trunc $a)))>;
def : Meaning<(TO_S i32:$a), (bitconvert $a)>;
def : Meaning<(FROM_H f16:$a), (zext (i16 (bitconvert $a)))>, IgnoresNaNBox;
def : Meaning<(FROM_S f32:$a), (bitconvert $a)>, IgnoresNaNBox;
def : Meaning<(ORI i32:$a, i32:$k), (or $a, $k)>;

def to_half : SDNode<"FpuISD::TO_HALF", SDTypeProfile<1, 1, [SDTCisVT<0, f16>, SDTCisVT<1, i32>]>>;
def half_bits : SDNode<"FpuISD::HALF_BITS", SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCisVT<1, f16>]>>;
def strict_twice : SDNode<"FpuISD::STRICT_TWICE", SDTFPUnaryOp, [SDNPHasChain]>;
def : Meaning<(to_half i32:$a), (bitconvert (i16 (trunc $a)))>;
def : Meaning<(half_bits f16:$a), (zext (i16 (bitconvert $a)))>;
def : Meaning<(strict_twice f16:$a), (fadd $a, $a)>;

// Rounding modes.

// expect: proved
def Dynamic : Pat<(any_fadd H:$a, H:$b), (ADD $a, $b, 0)>;
// expect: proved
def PlainToEven : Pat<(fadd H:$a, H:$b), (ADD $a, $b, 4)>;
// expect: refuted
def StrictToEven : Pat<(strict_fadd H:$a, H:$b), (ADD $a, $b, 4)>;
// expect: refuted
def OwnStrictToEven : Pat<(strict_twice H:$a), (ADD $a, $a, 4)>;
// expect: refuted
def PlainToZero : Pat<(fadd H:$a, H:$b), (ADD $a, $b, 5)>;
// expect: refuted
def NoSuchMode : Pat<(fadd H:$a, H:$b), (ADD $a, $b, 3)>;
// expect: refuted
def AbsentMode : Pat<(fround H:$a), (ROUND $a, -1)>;
// expect: proved
def Floor : Pat<(any_ffloor H:$a), (ROUND $a, 6)>;
// expect: refuted
def FloorUpward : Pat<(ffloor H:$a), (ROUND $a, 7)>;
// expect: proved
def EachInItsOwnMode : Pat<(fadd (fceil H:$a), H:$b), (ADD (ROUND $a, 7), $b, 0)>;

// NaN results.

// expect: proved
def Quiets : Pat<(fcanonicalize H:$a), (MIN $a, $a)>;
// expect: refuted
def MayNotQuiet : Pat<(fcanonicalize H:$a), (MIN_ANY_NAN $a, $a)>;
// expect: refuted
def LosesThePayload : Pat<(fneg (fneg H:$a)), (MIN $a, $a)>;

// NaN boxing.

// expect: proved
def MoveIn : Pat<(to_half R:$a), (TO_H $a)>;
// expect: refuted
def LeftUnboxed : Pat<(to_half R:$a), (EXTRACT_SUBREG (TO_S $a), sub_16)>;
// expect: refuted
def CopiedUnboxed : Pat<(to_half R:$a), (COPY_TO_REGCLASS (TO_S $a), H)>;
// expect: proved
def CopiedBoxed : Pat<(to_half R:$a), (COPY_TO_REGCLASS (TO_S (ORI $a, -65536)), H)>;
// expect: proved
def BoxedByHand : Pat<(to_half R:$a), (EXTRACT_SUBREG (TO_S (ORI $a, -65536)), sub_16)>;
// expect: refuted
def ReadUnboxed : Pat<(fneg (to_half R:$a)), (NEG (EXTRACT_SUBREG (TO_S $a), sub_16))>;
// expect: refuted
def UnboxedSource : Pat<(to_half (bitconvert S:$a)), (EXTRACT_SUBREG $a, sub_16)>;
// expect: refuted
def CopyMayUnbox : Pat<(half_bits (to_half R:$a)), (FROM_H (EXTRACT_SUBREG (TO_S $a), sub_16))>;
// expect: proved
def UnboxedIsNaN : Pat<(f32 (fpextend (to_half (i32 0x7E00)))),
                       (WIDEN (EXTRACT_SUBREG (TO_S (FROM_H (f16 (IMPLICIT_DEF)))), sub_16))>;
// expect: proved
def WriteBoxes : Pat<(or (half_bits (fneg H:$a)), -65536), (FROM_S (SUBREG_TO_REG (i32 0), (NEG $a), sub_16))>;
// expect: refuted
def WriteKeepsNothing : Pat<(or (and (i32 (bitconvert S:$whole)), -65536), (half_bits H:$a)),
                            (FROM_S (INSERT_SUBREG $whole, $a, sub_16))>;

// Indexed stores.

def indexed : SDNode<"ISD::STORE", SDTypeProfile<1, 3, [SDTCisVT<0, i32>, SDTCisVT<2, i32>, SDTCisVT<3, i32>]>,
                     [SDNPHasChain, SDNPMayStore, SDNPMemOperand]>;
class Indexed<string test> : PatFrag<(ops node:$a, node:$p, node:$k), (indexed $a, $p, $k), "return " # test # ";"> {
  let IsStore = true;
  let MemoryVT = i16;
}
def before : Indexed<"cast<StoreSDNode>(N)->getAddressingMode() == ISD::PRE_INC">;
def after : Indexed<"cast<StoreSDNode>(N)->getAddressingMode() == ISD::POST_INC">;
def either : Indexed<"cast<StoreSDNode>(N)->isIndexed()">;
let mayStore = 1 in {
  def STORE_AFTER : Op<(outs R:$next), (ins R:$a, R:$p, R:$k)>;
  def STORE_BEFORE : Op<(outs R:$next), (ins R:$a, R:$p, R:$k)>;
}
def : Meaning<(STORE_AFTER i32:$a, i32:$p, i32:$k), (outs (truncstorei16 $a, $p), (add $p, $k))>;
def : Meaning<(STORE_BEFORE i32:$a, i32:$p, i32:$k), (outs (truncstorei16 $a, (add $p, $k)), (add $p, $k))>;

// expect: proved
def PostIndexed : Pat<(after R:$a, R:$p, R:$k), (STORE_AFTER $a, $p, $k)>;
// expect: proved
def PreIndexed : Pat<(before R:$a, R:$p, R:$k), (STORE_BEFORE $a, $p, $k)>;
// expect: refuted
def PreAsPost : Pat<(before R:$a, R:$p, R:$k), (STORE_AFTER $a, $p, $k)>;
// expect: refuted
def EitherAsPost : Pat<(either R:$a, R:$p, R:$k), (STORE_AFTER $a, $p, $k)>;

// A pair, which may be volatile.

def store_pair : SDNode<"FpuISD::PAIR", SDTypeProfile<0, 2, [SDTCisVT<0, i32>, SDTCisVT<1, i32>]>,
                        [SDNPHasChain, SDNPMayStore, SDNPMemOperand]>;
let mayStore = 1 in foreach name = ["PAIR", "PAIR_DOWN"] in def "" # name : Op<(outs), (ins R:$a, R:$p)>;
foreach op = [store_pair, PAIR] in
  def : Meaning<(op i32:$a, i32:$p), (outs (truncstorei8 $a, $p), (truncstorei8 $a, (add $p, 1)))>;
def : Meaning<(PAIR_DOWN i32:$a, i32:$p), (outs (truncstorei8 $a, (add $p, 1)), (truncstorei8 $a, $p))>;

// expect: proved
def Pair : Pat<(store_pair R:$a, R:$p), (PAIR $a, $p)>;
// expect: refuted
def PairInTheOtherOrder : Pat<(store_pair R:$a, R:$p), (PAIR_DOWN $a, $p)>;

def FpuInstrInfo : InstrInfo;
def Fpu : Target { let InstructionSet = FpuInstrInfo; }

// The hardware picks what its meaning leaves free, in memory too: `minnum` may quiet a signalling NaN.

class Update<string opcode> : SDNode<"ISD::ATOMIC_LOAD_" # opcode,
    SDTypeProfile<1, 2, [SDTCisVT<0, f16>, SDTCisVT<1, i32>, SDTCisVT<2, f16>]>,
    [SDNPHasChain, SDNPMayLoad, SDNPMayStore, SDNPMemOperand]>;
class OnHalf<SDNode update> : PatFrag<(ops node:$p, node:$a), (update $p, $a)> {
  let IsAtomic = true;
  let MemoryVT = f16;
}
def update_minnum : OnHalf<Update<"FMIN">>;
def update_minimumnum : OnHalf<Update<"FMINIMUMNUM">>;
let mayLoad = 1, mayStore = 1 in def UPDATE_MIN : Op<(outs H:$old), (ins R:$p, H:$a)>;
def : Meaning<(UPDATE_MIN i32:$p, f16:$a), (update_minnum $p, $a)>, WithOrdering<"seq_cst">;

// expect: proved
def SameUpdate : Pat<(update_minnum R:$p, H:$a), (UPDATE_MIN $p, $a)>;
// expect: refuted
def StricterUpdate : Pat<(update_minimumnum R:$p, H:$a), (UPDATE_MIN $p, $a)>;
