// Poison, undefined behaviour and free bits. Each `expect:` line gives the verdict of the rule below it.
include "AMDGPU.td"

// A result may differ from the source only in the bits that the source leaves unspecified.

// expect: proved
def AnyextThenMasked : GCNPat<(and (i32 (anyext i16:$x)), 0xffff), (V_BFE_U32_e64 $x, (i32 0), (i32 16))>;
// expect: refuted
def AnyextThenMaskedAsCopy : GCNPat<(and (i32 (anyext i16:$x)), 0xffff), (COPY $x)>;
// expect: proved
def AnyextThenAdded : GCNPat<(add (i32 (anyext i16:$x)), i32:$y), (V_XAD_U32_e64 $x, (i32 0x30000), $y)>;
// Only the quantified query finds upper bits that make this rule right.
// expect: proved
def AnyextThenShifted : GCNPat<(srl (i32 (anyext i16:$x)), (i32 8)), (V_LSHRREV_B32_e64 (i32 8), $x)>;
// expect: refuted
def AnyextThenShiftedSigned : GCNPat<(srl (i32 (anyext i16:$x)), (i32 8)), (V_ASHRREV_I32_e64 (i32 8), $x)>;
// Equal nodes are one node, with one choice of upper bits.
// expect: refuted
def AnyextTwice : GCNPat<(xor (i32 (anyext i16:$x)), (i32 (anyext i16:$x))), (V_AND_B32_e64 $x, (i32 0xffff0000))>;
// expect: proved
def UndefAsAnything : GCNPat<(i32 undef), (S_MOV_B32 (i32 7))>;
// expect: refuted
def UndefCannotClearBits : GCNPat<(or (i32 undef), i32:$x), (S_NOT_B32 $x)>;

// A rule must hold for every value of the bits that its result leaves unspecified.

// expect: refuted
def ImplicitDefAsZero : GCNPat<(i64 (zext i32:$x)), (REG_SEQUENCE VReg_64, $x, sub0, (i32 (IMPLICIT_DEF)), sub1)>;
// expect: refuted
def MissingHalf : GCNPat<(i64 (zext i32:$x)), (REG_SEQUENCE VReg_64, $x, sub0)>;
// expect: refuted
def ClaimedZeroHalf : GCNPat<(i64 (zext i32:$x)), (SUBREG_TO_REG (i32 0), $x, sub0)>;
// expect: refuted
def UpperBitsShiftedIn : GCNPat<(i16 (srl i16:$x, (i32 8))), (V_LSHRREV_B32_e64 (i32 8), $x)>;
// expect: proved
def UpperBitsShiftedOut : GCNPat<(i16 (shl i16:$x, (i32 8))), (V_LSHLREV_B32_e64 (i32 8), $x)>;
// expect: refuted
def UnsetCarry : GCNPat<(add i32:$x, i32:$y), (S_ADDC_U32 $x, $y)>;
// expect: refuted
def WideLiteral : GCNPat<(i64 imm:$c), (S_MOV_B64 imm:$c)>;
// expect: refuted
def MaskAsInteger : GCNPat<(i32 (zext i1:$m)), (S_AND_B32 $m, (i32 1))>;

// Poison.

def add_nuw : PatFrag<(ops node:$a, node:$b), (add $a, $b), [{ return N->getFlags().hasNoUnsignedWrap(); }]>;
// expect: proved
def PromisedNotToWrap : GCNPat<(add_nuw i32:$x, i32:$y), (V_ADD_U32_e64 $x, $y, 1)>;
// expect: refuted
def WrongPromise : GCNPat<(add_nuw i32:$x, i32:$y), (V_ADD_I32_e64 $x, $y, 1)>;
// expect: proved
def DisjointOrAsAdd : GCNPat<(or_disjoint i32:$x, i32:$y), (S_ADD_I32 $x, $y)>;
// expect: refuted
def FrozenPoisonIsAValue : GCNPat<(and (freeze (shl i32:$x, i32:$n)), 1), (S_LSHL_B32 $x, $n)>;
// Poison in one element allows any value in that element only.
// expect: refuted
def PoisonNextDoor : GCNPat<(v2i32 (build_vector (shl i32:$x, (i32 32)), i32:$y)),
                            (REG_SEQUENCE VReg_64, $y, sub0, $x, sub1)>;
// expect: proved
def PoisonLaneLeftOut : GCNPat<(v2i32 (build_vector (shl i32:$y, (i32 32)), i32:$y)),
                               (REG_SEQUENCE VReg_64, $y, sub1)>;
// expect: vacuous
def AlwaysPoison : GCNPat<(shl i32:$x, (i32 32)), (COPY $x)>;

// Undefined behaviour allows any result, even if it is in an arm that isn't chosen.
// expect: proved
def DivisionByZeroElsewhere : GCNPat<(select (i1 (setcc i32:$y, (i32 0), SETEQ)), i32:$x, (and (udiv i32:$x, i32:$y), 0)),
                                     (S_MOV_B32 (i32 0))>;

// C++ with undefined behaviour may do anything, so it proves nothing and refutes nothing.
def ShiftsByItself : ImmLeaf<i32, [{ return (1u << Imm) == 1u; }]>;
// expect: unknown
def ZeroUnlessUndefined : GCNPat<(add i32:$x, (i32 ShiftsByItself)), (COPY $x)>;
def Mystery : SDNodeXForm<imm, [{ return askTheScheduler(N); }]>;
// expect: unknown
def UnreadableTransform : GCNPat<(add i32:$x, imm:$c), (S_ADD_I32 $x, (i32 (Mystery $c)))>;

// Every variant is proved.
def sub_commuted : SDNode<"ISD::SUB", SDTIntBinOp, [SDNPCommutative]>;
// expect: refuted
def ClaimsToCommute : GCNPat<(sub_commuted (not i32:$x), i32:$y), (S_SUB_I32 (S_NOT_B32 $x), $y)>;
def either_shift : PatFrags<(ops node:$a, node:$n), [(srl $a, $n), (sra $a, $n)]>;
// expect: refuted
def OneAlternativeIsWrong : GCNPat<(either_shift i32:$x, i32:$n), (S_LSHR_B32 $x, $n)>;
def never_sra : PatFrag<(ops node:$a, node:$n), (sra $a, $n), [{ return false; }]>;
def only_srl : PatFrags<(ops node:$a, node:$n), [(srl $a, $n), (never_sra $a, $n)]>;
// expect: proved
def TheWrongAlternativeNeverMatches : GCNPat<(only_srl i32:$x, i32:$n), (S_LSHR_B32 $x, $n)>;

// Wave sizes and carries.

// expect: refuted
def HalfAMask : GCNPat<(i1 (or i1:$a, i1:$b)), (S_OR_B32 $a, $b)>;
let WaveSizePredicate = isWave32 in
// expect: proved
def AWholeSmallMask : GCNPat<(i1 (xor i1:$a, i1:$b)), (S_XOR_B32 $a, $b)>;
let SubtargetPredicate = Predicate<"Subtarget->hasNarrowWavesOnly()"> in {
// expect: unknown
def MaybeNarrow : GCNPat<(i1 (and i1:$a, i1:$b)), (S_AND_B32 $a, $b)>;
// expect: refuted
def WrongOnEveryMachine : GCNPat<(i1 (and i1:$a, (not i1:$b))), (S_AND_B32 $a, $b)>;
}
// expect: proved
def CarryOut : GCNPat<(addc i32:$x, i32:$y), (S_ADD_U32 $x, $y)>;
// expect: refuted
def OverflowAsCarry : GCNPat<(subc i32:$x, i32:$y), (S_SUB_I32 $x, $y)>;
// expect: proved
def CarryThrough : GCNPat<(adde i32:$x, i32:$y), (S_ADDC_U32 $x, $y)>;
