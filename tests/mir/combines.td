// Combines and equivalences with known verdicts, for LLVM 22's include directory.
include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"

class Rule<dag from, dag to> : GICombineRule<(defs root:$r), from, to>;

// Flags. A new instruction gets the root's.

// expect: refuted
def NegateKeepsFlags : Rule<(match (G_MUL $r, $x, -1)), (apply (G_SUB $r, 0, $x))>;
// expect: clean
def NegateWithoutFlag : Rule<(match (G_MUL i8:$r, $x, -1, (MIFlags (not NoUWrap)))), (apply (G_SUB $r, 0, $x))>;
// Right as documented, but LLVM's executor sets the flag again.
// expect: flagged
def NegateClearsFlags : Rule<(match (G_MUL i8:$r, $x, -1):$mul),
                             (apply (G_SUB $r, 0, $x, (MIFlags $mul, (not NoUWrap))))>;
// expect: refuted
def InventsFlag : Rule<(match (G_ADD $r, $x, $y)), (apply (G_ADD $r, $y, $x, (MIFlags NoSWrap)))>;
// expect: refuted
def CopiesInnerFlag : Rule<(match (G_ADD $a, $x, $y):$add, (G_XOR $r, $a, -1)),
                           (apply (G_MUL $n, $a, -1, (MIFlags $add)), (G_SUB $r, $n, 1))>;
// expect: refuted
def KeepsDisjoint : Rule<(match (G_XOR $a, $x, $y), (G_AND $b, $x, $y), (G_OR $r, $a, $b)), (apply (G_OR $r, $x, $y))>;
// expect: proved
def UsesExact : Rule<(match (G_LSHR i8:$a, $x, $n, (MIFlags IsExact)), (G_SHL $r, $a, $n)), (apply (GIReplaceReg $r, $x))>;
// expect: refuted
def NeedsExact : Rule<(match (G_LSHR i8:$a, $x, $n), (G_SHL $r, $a, $n)), (apply (GIReplaceReg $r, $x))>;
// expect: unknown
def KeepsInBounds : Rule<(match (G_PTR_ADD $a, $p, $x), (G_PTR_ADD $r, $a, $y, (MIFlags (not NoUWrap)))),
                         (apply (G_PTR_ADD GITypeOf<"$p">:$b, $p, $y), (G_PTR_ADD $r, $b, $x))>;

// Poison, undef and freeze.

// expect: refuted
def SelectAsOr : Rule<(match (G_SELECT i1:$r, i1:$c, (i1 1), $y)), (apply (G_OR $r, $c, $y))>;
// expect: proved
def SelectAsFrozenOr : Rule<(match (G_SELECT i1:$r, $c, (i1 1), $y)), (apply (G_FREEZE i1:$f, $y), (G_OR $r, $c, $f))>;
// expect: refuted
def FrozenUndefAsUndef : Rule<(match (G_IMPLICIT_DEF $u), (G_FREEZE $r, $u)), (apply (G_IMPLICIT_DEF $r))>;
// expect: refuted
def FreezesAgain : Rule<(match (G_FREEZE $f, $x), (G_FREEZE $r, $f)), (apply (G_FREEZE $r, $x))>;
// expect: proved
def FreezesOnce : Rule<(match (G_FREEZE i8:$f, $x), (G_FREEZE $r, $f)), (apply (GIReplaceReg $r, $f))>;
class PicksFrozen<code uses>
    : Rule<(match (G_IMPLICIT_DEF i8:$u), (G_FREEZE $f, $u), (G_AND $a, $f, 1), (G_ADD $r, $a, $y), uses),
           (apply (GIReplaceReg $r, $y))>;
// expect: refuted
def SharedUserOfFreeze : PicksFrozen<[{ return MRI.hasOneNonDBGUse(${f}.getReg()); }]>;
// expect: proved
def OwnUserOfFreeze : PicksFrozen<[{ return MRI.hasOneNonDBGUse(${f}.getReg()) && MRI.hasOneNonDBGUse(${a}.getReg()); }]>;
// expect: refuted
def UndefMinusItself : Rule<(match (G_AND $r, $x, 0)), (apply (G_IMPLICIT_DEF GITypeOf<"$x">:$u), (G_SUB $r, $u, $u))>;
// expect: refuted
def DividesByInput : Rule<(match (G_AND $r, $x, 0)), (apply (G_UDIV $r, 0, $x))>;

// Types.

// expect: refuted
def OnlyAt32Bits : Rule<(match (G_SHL $r, $x, 8)), (apply (G_AND $m, $x, 0xffffff), (G_MUL $r, $m, 256))>;
// expect: refuted
def NotAtOneBit : Rule<(match (G_SMAX $a, $x, 1), (G_SMAX $r, $a, 0)), (apply (GIReplaceReg $r, $a))>;
// expect: refuted
def MixesTypes : Rule<(match (G_ZEXT $a, $x), (G_ZEXT $b, $y), (G_AND $r, $a, $b)),
                      (apply (G_AND $n, $x, $y), (G_ZEXT $r, $n))>;
// expect: proved
def SplitsOr : Rule<(match (G_OR i64:$r, $x, $y)),
                    (apply (G_UNMERGE_VALUES i32:$a, $b, $x), (G_UNMERGE_VALUES i32:$c, $d, $y),
                           (G_OR $lo, $a, $c), (G_OR $hi, $b, $d), (G_MERGE_VALUES $r, $lo, $hi))>;
// expect: refuted
def SwapsHalves : Rule<(match (COPY i64:$r, $x)), (apply (G_UNMERGE_VALUES i32:$a, $b, $x), (G_MERGE_VALUES $r, $b, $a))>;
// expect: proved
def FieldAsMask : Rule<(match (G_UBFX i32:$r, $x, (i32 8), (i32 4))), (apply (G_LSHR $s, $x, (i32 8)), (G_AND $r, $s, 15))>;
// expect: proved
def FieldAsExtension : Rule<(match (G_SBFX i32:$r, $x, (i32 0), (i32 5))), (apply (G_SEXT_INREG $r, $x, 5))>;
// expect: proved
def KeepsElements : Rule<(match (G_BUILD_VECTOR $r, GIVariadic<2, 3>:$all)), (apply (G_BUILD_VECTOR $r, $all))>;
// expect: unknown
def TooManyElements : Rule<(match (G_BUILD_VECTOR v8i16:$r, GIVariadic<>:$all)), (apply (G_BUILD_VECTOR $r, $all))>;
// expect: refuted
def RotatesElements : Rule<(match (G_BUILD_VECTOR $r, $first, GIVariadic<>:$rest)),
                           (apply (G_BUILD_VECTOR $r, $rest, $first))>;

// Fragments, intrinsics and built-ins.

class Identity<list<Instruction> opcodes>
  : GICombinePatFrag<(outs root:$d), (ins $a), !foreach(op, opcodes, (pattern (op $d, $a, 0)))>;
def RightZero : Identity<[G_ADD, G_SHL]>;
def NotRightZero : Identity<[G_ADD, G_AND]>;
// expect: proved
def EveryAlternative : Rule<(match (RightZero $r, $x)), (apply (GIReplaceReg $r, $x))>;
// expect: refuted
def OneAlternativeWrong : Rule<(match (NotRightZero $r, $x)), (apply (GIReplaceReg $r, $x))>;
// expect: refuted
def ErasesStore : Rule<(match (G_STORE $x, $p):$r), (apply (GIEraseRoot))>;
// expect: proved
def LowBitsOfProduct : Rule<(match (int_amdgcn_mulhi_u24 $r, $x, 1)), (apply (G_CONSTANT $r, (i32 0)))>;
// expect: refuted
def SignedProduct : Rule<(match (int_amdgcn_mulhi_i24 $r, $x, 1)), (apply (G_CONSTANT $r, (i32 0)))>;
// expect: unsupported
def NoMeaning : Rule<(match (G_FPOWI $r, $x, 1)), (apply (GIReplaceReg $r, $x))>;
// expect: unsupported
def UndefinedName : Rule<(match (G_ADD $r, $x, 0)), (apply (GIReplaceReg $r, $y))>;
// expect: unsupported
def NamedLiteral : Rule<(match (G_ADD $r, $x, $y)), (apply (G_SUB $r, $x, 0:$y))>;
// expect: unsupported
def DropsRoundingMode : Rule<(match (G_STRICT_FADD $r, $x, $y)), (apply (G_FADD $r, $x, $y))>;
// expect: unsupported
def Circular : Rule<(match (G_ADD $r, $x, 0), (G_ADD $x, $r, 0)), (apply (GIReplaceReg $r, $x))>;
// expect: unsupported
def InCxx : Rule<(match (G_ADD $d, $x, 0):$r), (apply [{ rewrite(*${r}); }])>;

// C++ conditions.

// expect: proved
def WhateverItSays : Rule<(match (G_ADD $r, $x, 0), [{ return mystery(${x}); }]), (apply (GIReplaceReg $r, $x))>;
// expect: unknown
def MayDependOnIt : Rule<(match (G_ADD $r, $x, $y), [{ return mystery(${y}); }]), (apply (GIReplaceReg $r, $x))>;
// expect: refuted
def OneUseDoesntHelp : Rule<(match (G_ADD $r, $x, $y), [{ return MRI.hasOneNonDBGUse(${y}.getReg()) || mystery(); }]),
                            (apply (GIReplaceReg $r, $x))>;
class BothZero<code test> : Rule<(match (G_ICMP $a, $p, i8:$x, 0), (G_ICMP $b, $p, $y, 0), (G_AND $r, $a, $b), test),
                                 (apply (G_OR $o, $x, $y), (G_ICMP $r, $p, $o, 0))>;
// expect: unknown
def AnyTest : BothZero<"for (;;) {}">;
// expect: refuted
def NotEqual : BothZero<[{ return ${p}.getPredicate() == CmpInst::ICMP_NE; }]>;
// expect: proved
def Equal : Rule<(match (G_ICMP $a, $p, $x, 0), (G_ICMP $b, $p, $y, 0), (G_AND $r, $a, $b),
                        [{ return ${p}.getPredicate() == CmpInst::ICMP_EQ &&
                                  MRI.getType(${x}.getReg()) == MRI.getType(${y}.getReg()); }]),
                 (apply (G_OR $o, $x, $y), (G_ICMP $r, $p, $o, 0))>;
// expect: refuted
def MasksBytesOfAVector : Rule<(match (G_AND $r, $x, 255), [{ return MRI.getType(${x}.getReg()).isVector(); }]),
                               (apply (COPY $r, $x))>;
// expect: refuted
def ScalarForAVector : Rule<(match (G_SUB $r, $x, $x), [{ return MRI.getType(${x}.getReg()).getScalarSizeInBits() == 32; }]),
                            (apply (G_CONSTANT $r, 0))>;
// expect: proved
def AddsMinusZero : Rule<(match (G_FADD f16:$r, $x, $y), [{ return Helper.matchConstantFPOp(${y}, -0.0); }]),
                         (apply (GIReplaceReg $r, $x))>;
// expect: refuted
def AddsPlusZero : Rule<(match (G_FADD f16:$r, $x, $y), [{ return Helper.matchConstantFPOp(${y}, 0.0); }]),
                        (apply (GIReplaceReg $r, $x))>;
// expect: proved
def WellDefined : Rule<(match (G_FREEZE i8:$r, $x), [{ return isGuaranteedNotToBeUndefOrPoison(${x}.getReg(), MRI); }]),
                       (apply (GIReplaceReg $r, $x))>;
// expect: refuted
def MayBeUndef : Rule<(match (G_FREEZE i8:$r, $x), [{ return isGuaranteedNotToBePoison(${x}.getReg(), MRI); }]),
                      (apply (GIReplaceReg $r, $x))>;
// expect: proved
def SignSplat : Rule<(match (G_ASHR i8:$r, $x, (i8 7)), [{ return VT->computeNumSignBits(${x}.getReg()) == 8; }]),
                     (apply (GIReplaceReg $r, $x))>;
// expect: refuted
def NearlySignSplat : Rule<(match (G_ASHR i8:$r, $x, (i8 7)), [{ return VT->computeNumSignBits(${x}.getReg()) >= 7; }]),
                           (apply (GIReplaceReg $r, $x))>;
// expect: vacuous
def NeverTrue : Rule<(match (G_ADD $r, $x, 1), [{ return false; }]), (apply (GIReplaceReg $r, $x))>;

// Equivalences.

// expect: proved
def SameShift : GINodeEquiv<G_LSHR, srl>;
// expect: refuted
def OtherShift : GINodeEquiv<G_LSHR, sra>;
// expect: refuted
def NodeSaysMore : GINodeEquiv<G_ANYEXT, zext>;
// expect: refuted
def NodeSaysLess : GINodeEquiv<G_CTLZ, ctlz_zero_undef>;
// expect: refuted
def OtherKind : GINodeEquiv<G_ADD, fadd>;
// expect: refuted
def OtherArity : GINodeEquiv<G_FMA, fadd>;
// expect: refuted
def OtherDirection : GINodeEquiv<G_TRUNC, zext>;
// expect: refuted
def NotStrict : GINodeEquiv<G_FADD, strict_fadd>;
// expect: refuted
def SameValues : GINodeEquiv<G_FRINT, fnearbyint>;
// expect: refuted
def OtherTrap : GINodeEquiv<G_TRAP, debugtrap>;
// expect: refuted
def NoFloatCompare : GINodeEquiv<G_ICMP, setcc>;
// expect: refuted
def NotConvergent : GINodeEquiv<G_INTRINSIC, intrinsic_wo_chain> { let IfConvergent = G_INTRINSIC; }
class Load<SDNode node, Instruction signed, Instruction unsigned> : GINodeEquiv<G_LOAD, node> {
  let IfSignExtend = signed;
  let IfZeroExtend = unsigned;
}
// expect: proved
def PlainLoad : Load<ld, G_SEXTLOAD, G_ZEXTLOAD> { let CheckMMOIsNonAtomic = 1; }
// expect: refuted
def SwappedExtensions : Load<ld, G_ZEXTLOAD, G_SEXTLOAD> { let CheckMMOIsNonAtomic = 1; }
// expect: refuted
def MayBeAtomic : Load<ld, G_SEXTLOAD, G_ZEXTLOAD>;
// expect: refuted
def NeverAtomic : Load<atomic_load, G_SEXTLOAD, G_ZEXTLOAD> { let CheckMMOIsNonAtomic = 1; }
// expect: refuted
def OtherUpdate : GINodeEquiv<G_ATOMICRMW_MIN, atomic_load_umin>;
def Unknown : SDNode<"OwnISD::UNKNOWN", SDTIntBinOp>;
// expect: unsupported
def UnknownNode : GINodeEquiv<G_ADD, Unknown>;

def Instructions : InstrInfo;
def AMDGPU : Target { let InstructionSet = Instructions; }
