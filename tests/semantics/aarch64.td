// Rules on AArch64's packaged meanings. Each `expect:` line gives the verdict of the rule below it.
include "aarch64-qemu.td"

def IsBE : Predicate<"!Subtarget->isLittleEndian()">;

class AllI32<int results, int operands>
  : SDTypeProfile<results, operands, !foreach(n, !range(!add(results, operands)), SDTCisVT<n, i32>)>;
def AArch64add_flag : SDNode<"AArch64ISD::ADDS", AllI32<2, 2>>;
def AArch64csel : SDNode<"AArch64ISD::CSEL", AllI32<1, 4>>;
def neg_addsub_shifted_imm32 : ComplexPattern<i32, 2, "negated">;
def arith_shifted_reg32 : ComplexPattern<i32, 2, "arithmetic">;
def logical_shifted_reg32 : ComplexPattern<i32, 2, "logical">;
def am_indexed32 : ComplexPattern<iPTR, 2, "indexed">;

// Flags.

// expect: proved
def NegatedImmediate : Pat<(AArch64add_flag W:$a, (neg_addsub_shifted_imm32 i32:$k, i32:$shift)), (SUBSWri $a, $k, $shift)>;
// expect: refuted
def CarryOfZero : Pat<(AArch64add_flag W:$a, 0), (SUBSWri $a, 0, 0)>;

def Inverse : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(N->getZExtValue() ^ 1, SDLoc(N), MVT::i32);
}]>;
// expect: proved
def Inverted : Pat<(AArch64csel 1, W:$b, imm:$code, NZCV), (CSINCWr $b, WZR, (Inverse imm:$code))>;
// expect: refuted
def NotInverted : Pat<(AArch64csel 1, W:$b, imm:$code, NZCV), (CSINCWr $b, WZR, imm:$code)>;

// Operands.

// expect: proved
def Shifted : Pat<(add W:$a, (arith_shifted_reg32 W:$b, i32:$shift)), (ADDWrs $a, $b, $shift)>;
// expect: refuted
def Rotated : Pat<(add W:$a, (logical_shifted_reg32 W:$b, i32:$shift)), (ADDWrs $a, $b, $shift)>;
// expect: proved
def EveryOtherBit : Pat<(and W:$a, 0x55555555), (ANDWri $a, 0x3c)>;
// expect: refuted
def ReservedMask : Pat<(and W:$a, -1), (ANDWri $a, 0x1f)>;
// expect: proved
def Cleared : Pat<(and X:$a, 0xffffffff), (SUBREG_TO_REG (i64 0), (ORRWrr WZR, (EXTRACT_SUBREG $a, sub_32)), sub_32)>;
// expect: refuted
def NotCleared : Pat<(and X:$a, 0xffffffff), (SUBREG_TO_REG (i64 0), (i32 (EXTRACT_SUBREG $a, sub_32)), sub_32)>;

// Memory.

// expect: proved
def Scaled : Pat<(i32 (load (am_indexed32 X:$p, i64:$k))), (LDRWui $p, $k)>;
// expect: refuted
def Unscaled : Pat<(i32 (load (am_indexed32 X:$p, i64:$k))), (LDURWi $p, $k)>;

class StoreOfHalves<Predicate order>
  : Pat<(store X:$v, X:$p),
        (STNPWi (EXTRACT_SUBREG $v, sub_32), (EXTRACT_SUBREG (UBFMXri $v, 32, 63), sub_32), $p, 0)>,
    Requires<[order]>;
// expect: proved
def LowHalfFirst : StoreOfHalves<IsLE>;
// expect: refuted
def LowHalfFirstInBigEndian : StoreOfHalves<IsBE>;

let IsAtomic = true, MinAlignment = 4 in {
  def aligned_atomic : PatFrag<(ops node:$p), (atomic_load_nonext_32 $p)>;
  let IsAtomicOrderingAcquire = true in def acquiring : PatFrag<(ops node:$p), (aligned_atomic $p)>;
}
// expect: proved
def AnyOrdering : Pat<(i32 (aligned_atomic X:$p)), (LDARW $p)>;
// expect: proved
def Acquire : Pat<(i32 (acquiring X:$p)), (LDAPRW $p)>;
// expect: refuted
def AcquireForSeqCst : Pat<(i32 (aligned_atomic X:$p)), (LDAPRW $p)>;
// expect: refuted
def Misaligned : Pat<(i32 (load X:$p)), (LDARW $p)>;

// An exclusive load has its size only in its memory operand.

def int_aarch64_ldxr : SDNode<"AArch64ISD::LDXR", SDTypeProfile<1, 1, [SDTCisVT<0, i64>, SDTCisVT<1, i64>]>,
                              [SDNPHasChain, SDNPMayLoad]>;
def exclusive_64 : PatFrag<(ops node:$p), (int_aarch64_ldxr $p), [{
  return cast<MemIntrinsicSDNode>(N)->getMemoryVT() == MVT::i64;
}]>;
foreach op = ["LDXR", "LDAXR"] in def op # X : Op<op, (outs X:$Rt), (ins X:$Rn), " $Rt, [$Rn]">;
// expect: proved
def Exclusive : Pat<(exclusive_64 X:$p), (LDXRX $p)>;
// expect: refuted
def ExclusiveOfAnySize : Pat<(int_aarch64_ldxr X:$p), (LDXRX $p)>;
// expect: refuted
def ExclusiveThatAcquires : Pat<(exclusive_64 X:$p), (LDAXRX $p)>;
// expect: refuted
def NotExclusive : Pat<(exclusive_64 X:$p), (LDRXui $p, 0)>;
