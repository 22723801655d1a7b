// Ballots and uninterpreted operations, on LLVM's own intrinsics and a few instructions.
// Each `expect:` line gives the verdict of the rule below it.
include "llvm/Target/Target.td"

foreach i = 0...3 in def R # i : Register<"r" # i>;
class Regs<list<ValueType> types, int size> : RegisterClass<"AMDGPU", types, size, (add R0, R1, R2, R3)> {
  let Size = size;
}
def V32 : Regs<[i32, f32, i16], 32>;
def V64 : Regs<[i64, i1], 64>;
def V128 : Regs<[v4f32], 128>;
def Info : InstrInfo;
def AMDGPU : Target { let InstructionSet = Info; }
def Wave64 : Predicate<"Subtarget->isWave64()">;

class I<dag outputs, dag inputs> : Instruction {
  let Namespace = "AMDGPU";
  let OutOperandList = outputs;
  let InOperandList = inputs;
}
def S_MOV_B32 : I<(outs V32:$d), (ins V32:$src0)>;
def S_NOT_B64 : I<(outs V64:$d), (ins V64:$src0)>;
foreach relation = ["EQ", "NE"] in
  def V_CMP_ # relation # _U32_e64 : I<(outs V64:$d), (ins V32:$src0, V32:$src1)>;
def S_BCNT1_I32_B64 : I<(outs V32:$d), (ins V64:$src0)>;
def V_READFIRSTLANE_B32 : I<(outs V32:$d), (ins V32:$src0)>;
def V_AND_B32_e32 : I<(outs V32:$d), (ins V32:$src0, V32:$src1)>;
def V_SUBREV_U32_e32 : I<(outs V32:$d), (ins V32:$src0, V32:$src1)>;
def V_READLANE_B32 : I<(outs V32:$d), (ins V32:$src0, V32:$src1)>;
def V_MOV_B32_dpp : I<(outs V32:$d), (ins V32:$old, V32:$src0, i32imm:$dpp_ctrl, i32imm:$row_mask,
                                           i32imm:$bank_mask, i1imm:$bound_ctrl)>;
foreach shape = ["4X4X1F32", "16X16X4F32"] in
  def V_MFMA_F32_ # shape # _e64 : I<(outs V128:$d), (ins V32:$src0, V32:$src1, V128:$src2,
                                                          i32imm:$cbsz, i32imm:$abid, i32imm:$blgp)>;
def V_CVT_SR_FP8_F32_e64 : I<(outs V32:$d), (ins i32imm:$src0_modifiers, V32:$src0, i32imm:$src1_modifiers,
                                                 V32:$src1, i32imm:$src2_modifiers, V32:$src2)>;
let hasSideEffects = true in def S_SLEEP : I<(outs), (ins i32imm:$simm16)>;

def Ballot : SDNode<"AMDGPUISD::SETCC", SDTypeProfile<1, 3, [SDTCisSameAs<1, 2>, SDTCisVT<3, OtherVT>]>>;

let Predicates = [Wave64] in {
// expect: proved
def Unequal : Pat<(i64 (Ballot i32:$a, i32:$b, SETNE)), (V_CMP_NE_U32_e64 $a, $b)>;
// expect: refuted
def Equal : Pat<(i64 (Ballot i32:$a, i32:$b, SETEQ)), (V_CMP_NE_U32_e64 $a, $b)>;
// This sets the bits of idle lanes.
// expect: refuted
def Inverted : Pat<(i64 (Ballot i32:$a, i32:$b, SETNE)), (S_NOT_B64 (i64 (V_CMP_EQ_U32_e64 $a, $b)))>;
// This rule is right, but its proof would need the other lanes, which aren't modelled.
// expect: unknown
def Count : Pat<(i32 (trunc (ctpop (i64 (Ballot i32:$a, i32:$a, SETEQ))))), (S_BCNT1_I32_B64 (i64 (V_CMP_EQ_U32_e64 $a, $a)))>;
}
// In wave32, nothing is written to the upper half.
// expect: refuted
def AnyWave : Pat<(i64 (Ballot i32:$a, i32:$b, SETNE)), (V_CMP_NE_U32_e64 $a, $b)>;

// expect: proved
def Lane : Pat<(i32 (int_amdgcn_readlane i32:$x, i32:$n)), (V_READLANE_B32 $x, $n)>;
// expect: proved
def NarrowLane : Pat<(i16 (int_amdgcn_readlane i16:$x, i32:$n)), (V_READLANE_B32 $x, $n)>;
// expect: refuted
def LaneSwapped : Pat<(i32 (int_amdgcn_readlane i32:$x, i32:$n)), (V_READLANE_B32 $n, $x)>;
// expect: refuted
def FirstForAny : Pat<(i32 (int_amdgcn_readlane i32:$x, (i32 srcvalue))), (V_READFIRSTLANE_B32 $x)>;

def FirstOfUniform : PatFrag<(ops node:$x), (int_amdgcn_readfirstlane $x), [{
  return !N->getOperand(1)->isDivergent();
}]>;
// expect: proved
def FirstOfConstant : Pat<(i32 (int_amdgcn_readfirstlane (i32 imm:$x))), (S_MOV_B32 imm:$x)>;
// expect: proved
def FirstSkipped : Pat<(i32 (FirstOfUniform i32:$x)), (S_MOV_B32 $x)>;
// expect: proved
def FirstKept : Pat<(i32 (FirstOfUniform i32:$x)), (V_READFIRSTLANE_B32 $x)>;
// expect: refuted
def FirstOfDivergent : Pat<(i32 (int_amdgcn_readfirstlane i32:$x)), (S_MOV_B32 $x)>;
// Values that are equal in this lane may differ in the first lane.
// expect: refuted
def FirstOfEither : Pat<(select (i1 (seteq i32:$x, i32:$y)), (i32 (int_amdgcn_readfirstlane i32:$x)),
                                (i32 (int_amdgcn_readfirstlane i32:$y))), (V_READFIRSTLANE_B32 $y)>;

// A read that does nothing may be left out while another stays.
// expect: proved
def LaneAtFirst : Pat<(i32 (int_amdgcn_readlane i32:$x, (i32 (FirstOfUniform i32:$n)))), (V_READLANE_B32 $x, $n)>;
// expect: proved
def FirstOfFirst : Pat<(i32 (FirstOfUniform (i32 (int_amdgcn_readfirstlane i32:$x)))), (V_READFIRSTLANE_B32 $x)>;
// expect: refuted
def WrongLaneAtFirst : Pat<(i32 (int_amdgcn_readlane i32:$x, (i32 (FirstOfUniform i32:$n)))), (V_READLANE_B32 $n, $x)>;
// expect: refuted
def WrongOneLeftOut : Pat<(sub (i32 (FirstOfUniform i32:$x)), (i32 (int_amdgcn_readfirstlane i32:$y))),
                          (V_SUBREV_U32_e32 $y, (V_READFIRSTLANE_B32 $x))>;
// expect: proved
def NarrowBoth : Pat<(sub (i32 (FirstOfUniform i32:$u)), (i32 (zext (i16 (int_amdgcn_readfirstlane i16:$y))))),
                     (V_SUBREV_U32_e32 (V_AND_B32_e32 (i32 0xffff), (V_READFIRSTLANE_B32 $y)), $u)>;
// These are right, since the value read is the same in all lanes.
def UniformSub : PatFrag<(ops node:$x, node:$y), (sub $x, $y), [{ return !N->isDivergent(); }]>;
// expect: unknown
def FirstOfLane : Pat<(i32 (int_amdgcn_readfirstlane (i32 (int_amdgcn_readlane i32:$x, i32:$n)))), (V_READLANE_B32 $x, $n)>;
// expect: unknown
def FirstAdded : Pat<(i32 (UniformSub i32:$x, i32:$y)), (V_READFIRSTLANE_B32 (V_SUBREV_U32_e32 $y, $x))>;
// expect: unknown
def FirstAddedToConstant : Pat<(i32 imm:$x), (V_READFIRSTLANE_B32 (S_MOV_B32 imm:$x))>;
// expect: unknown
def FirstAddedToLiteral : Pat<(i32 5), (V_READFIRSTLANE_B32 (S_MOV_B32 (i32 5)))>;
// expect: unknown
def FirstAddedBesideOne : Pat<(sub (i32 (int_amdgcn_readfirstlane i32:$z)), (i32 (UniformSub i32:$x, i32:$y))),
    (V_SUBREV_U32_e32 (V_READFIRSTLANE_B32 (V_SUBREV_U32_e32 $y, $x)), (V_READFIRSTLANE_B32 $z))>;
let Predicates = [Wave64] in
// expect: unknown
def FirstOfBallot : Pat<(i64 (int_amdgcn_readfirstlane (i64 (Ballot i32:$a, i32:$b, SETNE)))), (V_CMP_NE_U32_e64 $a, $b)>;
// expect: refuted
def FirstAddedToDivergent : Pat<(i32 (sub i32:$x, i32:$y)), (V_READFIRSTLANE_B32 (V_SUBREV_U32_e32 $y, $x))>;

// Moves between lanes may come in any order.
defvar TwoLanes = (sub (i32 (int_amdgcn_readlane i32:$x, i32:$n)), (i32 (int_amdgcn_readlane i32:$y, i32:$n)));
// expect: proved
def LanesReordered : Pat<TwoLanes, (V_SUBREV_U32_e32 (V_READLANE_B32 $y, $n), (V_READLANE_B32 $x, $n))>;
// expect: refuted
def LanesCrossed : Pat<TwoLanes, (V_SUBREV_U32_e32 (V_READLANE_B32 $x, $n), (V_READLANE_B32 $y, $n))>;
// expect: unknown
def PoisonFromWrongLane : Pat<(i32 (int_amdgcn_readlane (shl i32:$x, (i32 32)), i32:$n)), (V_READLANE_B32 $n, $x)>;

class Dpp<dag result> : Pat<(i32 (int_amdgcn_update_dpp i32:$old, i32:$x, timm:$c, timm:$r, timm:$b, timm:$z)), result>;
// expect: proved
def DppRight : Dpp<(V_MOV_B32_dpp $old, $x, $c, $r, $b, $z)>;
// expect: refuted
def DppMasksSwapped : Dpp<(V_MOV_B32_dpp $old, $x, $c, $b, $r, $z)>;
// expect: refuted
def DppSwapped : Dpp<(V_MOV_B32_dpp $x, $old, $c, $r, $b, $z)>;

class Matrix<dag result> : Pat<(int_amdgcn_mfma_f32_4x4x1f32 f32:$a, f32:$b, v4f32:$c, timm:$s, timm:$i, timm:$g), result>;
// expect: proved
def MatrixRight : Matrix<(V_MFMA_F32_4X4X1F32_e64 $a, $b, $c, $s, $i, $g)>;
// expect: refuted
def MatrixSwapped : Matrix<(V_MFMA_F32_4X4X1F32_e64 $b, $a, $c, $s, $i, $g)>;
// expect: refuted
def MatrixOfOtherShape : Matrix<(V_MFMA_F32_16X16X4F32_e64 $a, $b, $c, $s, $i, $g)>;

class IntoByte1<int first, int third> : Pat<(int_amdgcn_cvt_sr_fp8_f32 f32:$x, i32:$seed, i32:$old, 1),
                                            (V_CVT_SR_FP8_F32_e64 first, $x, 0, $seed, third, $old)>;
// expect: proved
def Byte1 : IntoByte1<0, 4>;
// expect: refuted
def Byte2 : IntoByte1<8, 0>;
// expect: refuted
def Byte1Negated : IntoByte1<1, 4>;
// expect: unknown
def Byte1Undocumented : IntoByte1<0, 5>;

// expect: proved
def Sleep : Pat<(int_amdgcn_s_sleep timm:$n), (S_SLEEP $n)>;
// expect: refuted
def SleepOnce : Pat<(int_amdgcn_s_sleep timm), (S_SLEEP 1)>;

// The two extensions are one node. Its upper bits can't be picked to suit a value that depends on them.
class TopBitsDiffer<dag value> {
  dag Source = (srl (xor value, (i32 (anyext i16:$x))), (i32 31));
}
def V_BFI_B32_e64 : I<(outs V32:$d), (ins V32:$src0, V32:$src1, V32:$src2)>;
def V_MAX_U32_e32 : I<(outs V32:$d), (ins V32:$src0, V32:$src1)>;
def V_OR_B32_e32 : I<(outs V32:$d), (ins V32:$src0, V32:$src1)>;
def UniformExt : PatFrag<(ops node:$x), (anyext $x), [{ return !N->isDivergent(); }]>;
defvar One = (V_BFI_B32_e64 (i32 -1), (i32 1), $x);
// expect: unknown
def SuitsFunction : Pat<TopBitsDiffer<(i32 (bitconvert (int_amdgcn_dot4_f32_fp8_fp8 (anyext i16:$x), (i32 3), (f32 srcvalue))))>.Source, One>;
// expect: unsupported
def SuitsLane : Pat<TopBitsDiffer<(i32 (int_amdgcn_readfirstlane (i32 (UniformExt i16:$x))))>.Source, One>;

defvar OfFreeBits = (int_amdgcn_cvt_sr_fp8_f32 f32:$f, i32:$seed, (anyext i16:$x), 1);
defvar Converted = (V_CVT_SR_FP8_F32_e64 0, $f, 0, $seed, 4, $x);
// expect: proved
def FreeBits : Pat<OfFreeBits, Converted>;
// Each conversion is one that the source may make, and so is the greater.
// expect: proved unknown
def EitherFreeBits : Pat<OfFreeBits, (V_MAX_U32_e32 Converted,
                                      (V_CVT_SR_FP8_F32_e64 0, $f, 0, $seed, 4, (V_OR_B32_e32 $x, (i32 0x10000))))>;
// expect: refuted
def FreeBitsSwapped : Pat<OfFreeBits, (V_CVT_SR_FP8_F32_e64 0, $f, 0, $x, 4, $seed)>;

def V_LSHLREV_B32_e32 : I<(outs V32:$d), (ins V32:$src0, V32:$src1)>;
// A uniform value's poison is in every lane.
// expect: proved
def FirstOfShift : Pat<(i32 (FirstOfUniform (i32 (shl i32:$x, i32:$n)))), (V_LSHLREV_B32_e32 $n, $x)>;
// This rule is right, since the named readlane is selected on its own.
// expect: unsupported
def NamedLane : Pat<(or (i32 (int_amdgcn_readlane:$r i32:$x, i32:$n)), (or i32:$x, i32:$n)),
                    (V_OR_B32_e32 $r, (V_OR_B32_e32 $x, $n))>;

// Each lane may answer a compare of NaNs as it likes, but the parity is one bit for the wave, and y is not.
def Wave32 : Predicate<"Subtarget->isWave32()">;
defvar NaN = (f32 (bitconvert (i32 -1)));
let Predicates = [Wave32] in
// expect: unknown
def SuitsOtherLanes : Pat<(and (xor (i32 (ctpop (i32 (Ballot NaN, NaN, SETLT)))), i32:$y), (i32 1)),
                          (V_BFI_B32_e64 (i32 -1), (i32 0), $y)>;
