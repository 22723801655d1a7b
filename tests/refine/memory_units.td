// What the memory units do with addresses, cache bits and orderings. Each `expect:` line gives the verdict
// of the rule below it.
include "AMDGPU.td"

// Processors with errata that those of the library lack.
def FeatureGFX6 : Generation<"SOUTHERN_ISLANDS", []>;
def : GCNProcessor<"gfx600", [FeatureGFX6, Flag<"Oldest">]>;
def : GCNProcessor<"gfx1010", [FeatureGFX10, Flag<"HasFlatSegmentOffsetBug">, Flag<"LDSMisalignedBug">,
                               Flag<"NegativeUnalignedScratchOffsetBug">]>;
def isOldest : Predicate<"Subtarget->hasOldest()">;
def isGFX1010 : Predicate<"Subtarget->hasFlatSegmentOffsetBug()">;

class Load<SDPatternOperator op, string test> : PatFrag<(ops node:$p), (op $p), "auto *M = cast<MemSDNode>(N); return " # test # ";">;
class Store<SDPatternOperator op, string test> : PatFrag<(ops node:$v, node:$p), (op $v, $p), "auto *M = cast<MemSDNode>(N); return " # test # ";">;
class Plain<SDPatternOperator op, int bytes = 1> : Load<op, "!M->isVolatile() && M->getAlign().value() >= " # bytes>;
def add_nuw : PatFrag<(ops node:$a, node:$b), (add $a, $b), [{ return N->getFlags().hasNoUnsignedWrap(); }]>;
class Inst<dag inputs, dag outputs = (outs VGPR_32:$vdst)> : VectorMemory<outputs, inputs, true, false>;

// ---- Scalar loads.
let SubtargetPredicate = isGFX9Plus in {
// expect: refuted
def ScalarRegisterOffset : GCNPat<(i32 (smrd_load (add i64:$p, (zext i32:$o)))), (S_LOAD_DWORD_SGPR $p, $o, 0)>;
// expect: proved
def ScalarScaledOffset : GCNPat<(i32 (smrd_load (add i64:$p, (i64 (zext (i32 (shl i32:$o, (i32 2)))))))),
                                (S_LOAD_DWORD_SGPR $p, (S_LSHL_B32 $o, (i32 2)), 0)>;
// expect: refuted
def ScalarNegativeSum : GCNPat<(i32 (smrd_load (add i64:$p, (i64 -4)))), (S_LOAD_DWORD_SGPR_IMM $p, (S_MOV_B32 (i32 4)), -8, 0)>;
// expect: proved
def ScalarNegativePart : GCNPat<(i32 (smrd_load (add i64:$p, (i64 4)))), (S_LOAD_DWORD_SGPR_IMM $p, (S_MOV_B32 (i32 8)), -4, 0)>;
// expect: refuted
def ScalarOfWritable : GCNPat<(i32 (Plain<load_global, 4> i64:$p)), (S_LOAD_DWORD_IMM $p, 0, 0)>;
// expect: proved
def ScalarOfInvariant : GCNPat<(i32 (Load<load_global, "M->isInvariant() && M->getAlign().value() >= 4"> i64:$p)), (S_LOAD_DWORD_IMM $p, 0, 0)>;
// expect: refuted
def ScalarOfAtomic : GCNPat<(i32 (Load<atomic_load_nonext_32_constant, "M->getAlign().value() >= 4"> i64:$p)), (S_LOAD_DWORD_IMM $p, 0, 0)>;
}
let SubtargetPredicate = isGFX12Plus in {
// expect: proved
def ScalarByteOddOffset : GCNPat<(i32 (smrd_zextloadi8 (add i64:$p, (i64 1)))), (S_LOAD_U8_IMM $p, 1, 0)>;
// expect: refuted
def ScalarShortOddOffset : GCNPat<(i32 (smrd_zextloadi16 (add i64:$p, (i64 1)))), (S_LOAD_U16_IMM $p, 1, 0)>;
// expect: proved
def ScalarShortEvenOffset : GCNPat<(i32 (smrd_zextloadi16 (add i64:$p, (i64 2)))), (S_LOAD_U16_IMM $p, 2, 0)>;
}

// ---- Bases and errata.
class Scratch<Predicate where, dag address, dag result> : GCNPat<(i32 (load_private address)), result> {
  let SubtargetPredicate = where;
}
def SCRATCH_LOAD_DWORD_SVS : Inst<(ins VGPR_32:$vaddr, SReg_32:$saddr, flat_offset:$offset, CPol_0:$cpol)>;
// expect: proved
def ScratchSignedBase : Scratch<isGFX12Plus, (add i32:$p, (i32 16)), (SCRATCH_LOAD_DWORD $p, 16)>;
// expect: proved
def ScratchNegativeOffset : Scratch<isGFX9Plus, (add i32:$p, (i32 -16)), (SCRATCH_LOAD_DWORD $p, -16)>;
// expect: refuted
def ScratchNegativeBesideScalar : Scratch<isGFX9Only, (add i32:$p, (i32 -16)), (SCRATCH_LOAD_DWORD_SADDR $p, -16)>;
// expect: proved
def ScratchNegativeBesideScalarLater : Scratch<isGFX10Plus, (add i32:$p, (i32 -16)), (SCRATCH_LOAD_DWORD_SADDR $p, -16)>;
// expect: refuted
def ScratchNegativeOdd : Scratch<isGFX1010, (add i32:$p, (i32 -3)), (SCRATCH_LOAD_DWORD $p, -3)>;
// expect: proved
def ScratchNegativeOddLater : Scratch<isGFX11Plus, (add i32:$p, (i32 -3)), (SCRATCH_LOAD_DWORD $p, -3)>;
// expect: refuted
def ScratchLowCarry : Scratch<isGFX11Only, (add_nuw i32:$v, i32:$s), (SCRATCH_LOAD_DWORD_SVS $v, $s, 0)>;
// expect: proved
def ScratchLowCarryLater : Scratch<isGFX12Plus, (add_nuw i32:$v, i32:$s), (SCRATCH_LOAD_DWORD_SVS $v, $s, 0)>;

let SubtargetPredicate = isOldest in {
// expect: refuted
def LocalNegativeBase : GCNPat<(i32 (load_local (add i32:$p, (i32 16)))), (DS_READ_B32 $p, 16, 0)>;
// expect: proved
def LocalNoWrap : GCNPat<(i32 (load_local (add_nuw i32:$p, (i32 16)))), (DS_READ_B32 $p, 16, 0)>;
}
let SubtargetPredicate = isGFX1010 in {
// The offset is lost in global memory, and added in local memory.
// expect: refuted
def FlatOffsetLost : GCNPat<(i32 (load_global (add i64:$p, (i64 16)))), (FLAT_LOAD_DWORD $p, 16)>;
// expect: refuted
def FlatOffsetAdded : GCNPat<(i32 (load_flat i64:$p)), (FLAT_LOAD_DWORD $p, 16)>;
}
defvar TwoWords = (v2i32 (build_vector (i32 (Plain<load_local, 4> i32:$p)), (i32 (Plain<load_local, 4> (add i32:$p, (i32 4))))));
let OtherPredicates = [HasUnalignedAccessMode] in {
let SubtargetPredicate = isGFX1010 in
// expect: refuted
def WideLocalMisaligned : GCNPat<TwoWords, (DS_READ_B64_gfx9 $p, 0, 0)>;
let SubtargetPredicate = isGFX1010 in
// expect: proved
def LocalPairAligned : GCNPat<(v4i32 (load_local i32:$p)), (DS_READ2_B64_gfx9 $p, 0, 1, 0)>;
let SubtargetPredicate = isGFX11Plus in
// expect: proved
def WideLocalMisalignedLater : GCNPat<TwoWords, (DS_READ_B64_gfx9 $p, 0, 0)>;
}

// ---- Alignment, volatility and cache bits of vector memory.
let SubtargetPredicate = isGFX9Plus in {
defvar MiddleBytes = (i32 (and (srl (i32 (Plain<load_global, 4> i64:$p)), (i32 8)), (i32 0xffff)));
// expect: refuted
def NarrowedMisaligned : GCNPat<MiddleBytes, (GLOBAL_LOAD_USHORT $p, 1)>;
let OtherPredicates = [HasUnalignedAccessMode] in
// expect: proved
def NarrowedInUnalignedMode : GCNPat<MiddleBytes, (GLOBAL_LOAD_USHORT $p, 1)>;
// expect: proved
def NarrowedAligned : GCNPat<(i32 (srl (i32 (Plain<load_global> i64:$p)), (i32 16))), (GLOBAL_LOAD_USHORT $p, 2)>;

// expect: refuted
def VolatileDropped : GCNPat<(i32 (add (and (i32 (load_global (i64 srcvalue))), (i32 0)), (i32 (load_local i32:$p)))), (DS_READ_B32_gfx9 $p, 0, 0)>;
// expect: proved
def PlainDropped : GCNPat<(i32 (add (and (i32 (Plain<load_global> (i64 srcvalue))), (i32 0)), (i32 (load_local i32:$p)))), (DS_READ_B32_gfx9 $p, 0, 0)>;
// expect: refuted
def VolatileRepeated : GCNPat<(i32 (load_global i64:$p)), (V_AND_B32_e64 (GLOBAL_LOAD_DWORD $p, 0), (GLOBAL_LOAD_DWORD $p, 0))>;
// expect: refuted
def VolatileMerged : GCNPat<(i32 (and (i32 (load_global i64:$p)), (i32 (load_global i64:$p)))), (GLOBAL_LOAD_DWORD $p, 0)>;
// A pattern doesn't say which of two operands comes first on the chain.
class TwoLoads<SDPatternOperator first, SDPatternOperator second>
    : GCNPat<(i32 (sub (i32 (first i64:$p)), (i32 (second i64:$q)))),
             (V_SUB_U32_e64 (GLOBAL_LOAD_DWORD $p, 0), (GLOBAL_LOAD_DWORD $q, 0))>;
// expect: refuted
def VolatileBoth : TwoLoads<load_global, load_global>;
// expect: proved
def VolatileOne : TwoLoads<load_global, Plain<load_global>>;
// expect: proved
def AcquireFirst : TwoLoads<atomic_load_nonext_32_global, Plain<load_global>>;
// expect: refuted
def AcquireLast : TwoLoads<Plain<load_global>, atomic_load_nonext_32_global>;
// expect: refuted
def AtomicBoth : TwoLoads<Plain<atomic_load_nonext_32_global>, Plain<atomic_load_nonext_32_global>>;
// expect: refuted
def UpdateBesideLoad : GCNPat<(i32 (sub (i32 (atomic_load_add_global_i32 i64:$p, i32:$v)), (i32 (Plain<load_global> i64:$q)))),
                              (V_SUB_U32_e64 (GLOBAL_ATOMIC_ADD_RTN $p, $v, 0), (GLOBAL_LOAD_DWORD $q, 0))>;
// expect: proved
def VolatileChase : GCNPat<(i32 (load_global (i64 (load_global i64:$p)))), (GLOBAL_LOAD_DWORD (GLOBAL_LOAD_DWORDX2 $p, 0), 0)>;
// expect: proved
def StoreAsExchange : GCNPat<(Store<atomic_store_32_global, "!M->isVolatile()"> i32:$v, i64:$p), (GLOBAL_ATOMIC_SWAP $p, $v, 0)>;
// expect: refuted
def StoreAsAdd : GCNPat<(Store<atomic_store_32_global, "!M->isVolatile()"> i32:$v, i64:$p), (GLOBAL_ATOMIC_ADD $p, $v, 0)>;
class LoadedAgain<SDPatternOperator op> : GCNPat<(i32 (and (i32 (op:$l i64:$p)), (i32 -1))), (V_AND_B32_e64 $l, (GLOBAL_LOAD_DWORD $p, 0))>;
// expect: refuted
def VolatileByNameAndAgain : LoadedAgain<load_global>;
// expect: refuted
def AtomicByNameAndAgain : LoadedAgain<Plain<atomic_load_nonext_32_global>>;
// expect: proved
def PlainByNameAndAgain : LoadedAgain<Plain<load_global>>;
// expect: refuted
def ShortAddressExtended : GCNPat<(i32 (load_constant i32:$p)),
                                  (GLOBAL_LOAD_DWORD (REG_SEQUENCE VReg_64, $p, sub0, (V_MOV_B32_e32 (i32 0)), sub1), 0)>;
// expect: refuted
def RegionWithoutM0 : GCNPat<(i32 (load_region i32:$p)), (DS_READ_B32_gfx9 $p, 0, 1)>;
defvar PlainStore = (Store<store_local, "!M->isVolatile()"> i32:$v, i32:$p);
// expect: proved
def PairWritesFirst : GCNPat<PlainStore, (DS_WRITE2_B32_gfx9 $p, $v, $p, 0, 0, 0)>;
// expect: refuted
def PairDropsSecond : GCNPat<PlainStore, (DS_WRITE2_B32_gfx9 $p, $p, $v, 0, 0, 0)>;
// expect: refuted
def VolatileSplit : GCNPat<(i64 (load_global i64:$p)),
                           (REG_SEQUENCE VReg_64, (GLOBAL_LOAD_DWORD $p, 0), sub0, (GLOBAL_LOAD_DWORD $p, 4), sub1)>;
// expect: proved
def PlainSplit : GCNPat<(i64 (Plain<load_global> i64:$p)),
                        (REG_SEQUENCE VReg_64, (GLOBAL_LOAD_DWORD $p, 0), sub0, (GLOBAL_LOAD_DWORD $p, 4), sub1)>;

// expect: refuted
def UnusedAtomicWithGlc : GCNPat<(atomic_load_add_global_noret_i32 i64:$p, i32:$v), (GLOBAL_ATOMIC_ADD $p, $v, 0, 1)>;
// expect: proved
def LoadWithGlc : GCNPat<(i32 (load_global i64:$p)), (GLOBAL_LOAD_DWORD $p, 0, 1)>;
// expect: refuted
def LoadAsLastUse : GCNPat<(i32 (load_global i64:$p)), (GLOBAL_LOAD_DWORD $p, 0, 3)>;
// expect: unknown
def LoadWithScaledOffset : GCNPat<(i32 (load_global i64:$p)), (GLOBAL_LOAD_DWORD $p, 0, 0x800)>;
// SIMemoryLegalizer skips an instruction without `maybeAtomic`.
def GLOBAL_LOAD_B32 : Inst<(ins VReg_64:$vaddr)> { bit maybeAtomic = false; }
// expect: refuted
def AtomicLeftUnordered : GCNPat<(i32 (atomic_load_nonext_32_global i64:$p)), (GLOBAL_LOAD_B32 $p)>;
// expect: proved
def PlainLeftUnordered : GCNPat<(i32 (load_global i64:$p)), (GLOBAL_LOAD_B32 $p)>;
}

// ---- Float atomics.
defvar AddF32 = (f32 (atomic_load_fadd_global_f32 i64:$p, f32:$v));
let SubtargetPredicate = isGFX90APlus in {
// expect: refuted
def AddFlushes : GCNPat<AddF32, (GLOBAL_ATOMIC_ADD_F32_RTN $p, $v, 0)>;
let OtherPredicates = [NoFP32Denormals] in
// expect: proved
def AddMayFlush : GCNPat<AddF32, (GLOBAL_ATOMIC_ADD_F32_RTN $p, $v, 0)>;
}
let SubtargetPredicate = isGFX11Plus in {
// expect: proved
def AddKeepsDenormals : GCNPat<AddF32, (GLOBAL_ATOMIC_ADD_F32_RTN $p, $v, 0)>;
// expect: refuted
def AddOfMagnitude : GCNPat<AddF32, (GLOBAL_ATOMIC_ADD_F32_RTN $p, (V_AND_B32_e64 (i32 0x7fffffff), $v), 0)>;
// expect: refuted
def MinAsMax : GCNPat<(f32 (atomic_load_fmin_global_f32 i64:$p, f32:$v)), (GLOBAL_ATOMIC_FMAX_RTN $p, $v, 0)>;
}

// ---- Buffers.
def two_cache_bits : SDNodeXForm<timm, [{ return CurDAG->getTargetConstant(N->getZExtValue() & 3, SDLoc(N), MVT::i32); }]>;
def isGFX900 : Predicate<"Subtarget->getGeneration() == AMDGPUSubtarget::GFX9 && !Subtarget->hasGFX90AInsts()">;
def BUFFER_STORE_B32_OFFEN : VectorMemory<(outs), (ins VGPR_32:$vdata, VGPR_32:$vaddr, SReg_128:$srsrc, SReg_32:$soffset), false, true>;
def BUFFER_STORE_B32_OFFEN_exact : VectorMemory<(outs), (ins VGPR_32:$vdata, VGPR_32:$vaddr, SReg_128:$srsrc, SReg_32:$soffset), false, true>;
let SubtargetPredicate = isGFX9GFX10, OtherPredicates = [isGFX9Plus] in {
defvar RawLoad = (i32 (int_amdgcn_raw_buffer_load v4i32:$r, i32:$o, i32:$s, timm:$x));
defvar WithTwoBits = (BUFFER_LOAD_DWORD_OFFEN $o, $r, $s, 0, (two_cache_bits $x), (extract_swz $x));
// expect: refuted
def DlcDropped : GCNPat<RawLoad, WithTwoBits>;
let OtherPredicates = [isGFX900] in
// expect: proved
def DlcAbsent : GCNPat<RawLoad, WithTwoBits>;
defvar RawPair = (v2i32 (int_amdgcn_raw_buffer_load v4i32:$r, i32:$o, i32:$s, (i32 0)));
// expect: unknown
def FirstWordAlone : GCNPat<(i32 (vector_extract RawPair, (i32 0))), (BUFFER_LOAD_DWORD_OFFEN $o, $r, $s, 0, 0, 0)>;
// expect: refuted
def SecondWordAlone : GCNPat<(i32 (vector_extract RawPair, (i32 1))), (BUFFER_LOAD_DWORD_OFFEN $o, $r, $s, 0, 0, 0)>;
defvar RawStore = (int_amdgcn_raw_buffer_store i32:$v, v4i32:$r, i32:$o, i32:$s, (i32 0));
// expect: refuted
def StoreInHelperLanes : GCNPat<RawStore, (BUFFER_STORE_B32_OFFEN $v, $o, $r, $s)>;
// expect: proved
def StoreExactly : GCNPat<RawStore, (BUFFER_STORE_B32_OFFEN_exact $v, $o, $r, $s)>;
// expect: refuted
def SwizzleDropped : GCNPat<RawLoad, (BUFFER_LOAD_DWORD_OFFEN $o, $r, $s, 0, (extract_cpol $x), 0)>;
// expect: refuted
def GlcAdded : GCNPat<RawLoad, (BUFFER_LOAD_DWORD_OFFEN $o, $r, $s, 0, (extract_cpol_set_glc $x), (extract_swz $x))>;
// expect: refuted
def IndexOfZero : GCNPat<(i32 (int_amdgcn_struct_buffer_load v4i32:$r, 0, i32:$o, i32:$s, 0)), (BUFFER_LOAD_DWORD_OFFEN $o, $r, $s, 0)>;
// expect: proved
def SubtractAsAdd : GCNPat<(i32 (int_amdgcn_raw_buffer_atomic_sub i32:$v, v4i32:$r, i32:$o, i32:$s, 0)),
                           (BUFFER_ATOMIC_ADD_OFFEN_RTN (V_SUB_U32_e64 (i32 0), $v), $o, $r, $s, 0)>;
// expect: refuted
def SubtractAsPlainAdd : GCNPat<(i32 (int_amdgcn_raw_buffer_atomic_sub i32:$v, v4i32:$r, i32:$o, i32:$s, 0)),
                                (BUFFER_ATOMIC_ADD_OFFEN_RTN $v, $o, $r, $s, 0)>;
// expect: refuted
def AtomicPolicyDropped : GCNPat<(i32 (int_amdgcn_raw_buffer_atomic_add i32:$v, v4i32:$r, i32:$o, i32:$s, timm)),
                                 (BUFFER_ATOMIC_ADD_OFFEN_RTN $v, $o, $r, $s, 0, 1)>;
}

class Through<int records, int flags, int offset = 0> : GCNPat<(i32 (load_global (add_nuw i64:$p, (i64 8)))),
  (BUFFER_LOAD_DWORD_OFFSET (v4i32 (REG_SEQUENCE SReg_128, $p, sub0_sub1, (S_MOV_B32 (i32 records)), sub2, (S_MOV_B32 (i32 flags)), sub3)),
                            (i32 0), !add(8, offset))> {
  let SubtargetPredicate = isGFX9Only;
}
// expect: proved
def ThroughDescriptor : Through<-1, 0x27000>;
// expect: refuted
def ThroughWrongOffset : Through<-1, 0x27000, 4>;
// expect: refuted
def ThroughShortBuffer : Through<8, 0x27000>;
// This descriptor adds the lane's number to the index.
// expect: unknown
def ThroughLaneIndex : Through<-1, 0x827000>;

// A lowered node that leaves `idxen` open is right only behind a rule that takes 0.
def SIbuffer_load : SDNode<"AMDGPUISD::BUFFER_LOAD",
  SDTypeProfile<1, 7, [SDTCisVT<1, v4i32>, SDTCisVT<2, i32>, SDTCisVT<3, i32>, SDTCisVT<4, i32>, SDTCisVT<5, i32>,
                       SDTCisVT<6, i32>, SDTCisVT<7, i1>]>, [SDNPMemOperand, SDNPHasChain, SDNPMayLoad]>;
class Raw<ValueType type> : GCNPat<(type (SIbuffer_load v4i32:$r, 0, 0, i32:$s, timm:$k, 0, 0)), (BUFFER_LOAD_DWORD_OFFSET $r, $s, $k)>;
class Indexed<ValueType type> : GCNPat<(type (SIbuffer_load v4i32:$r, i32:$i, 0, i32:$s, timm:$k, 0, timm)),
                                       (BUFFER_LOAD_DWORD_IDXEN $i, $r, $s, $k)>;
let SubtargetPredicate = isGFX9GFX10 in {
// expect: proved
def RawFirst : Raw<i32>;
// expect: proved
def IndexedBehindRaw : Indexed<i32>;
// expect: refuted
def IndexedAlone : Indexed<f32>;
// expect: proved
def RawLast : Raw<v2i16>;
let AddedComplexity = 100 in
// expect: refuted
def IndexedBeforeRaw : Indexed<v2i16>;
let OtherPredicates = [isGFX9Only] in
// expect: proved
def RawOnOneProcessor : Raw<v2f16>;
// expect: refuted
def IndexedOnTheOthers : Indexed<v2f16>;
}

// ---- Undefined bits.
// expect: refuted
def FrozenUpperHalfUndefined : GCNPat<(i64 (freeze (i64 (anyext i32:$x)))), (REG_SEQUENCE VReg_64, $x, sub0, (i32 (IMPLICIT_DEF)), sub1)>;
// expect: refuted
def FrozenElementNeverInserted : GCNPat<(v2i32 (freeze (v2i32 (scalar_to_vector i32:$x)))), (INSERT_SUBREG (v2i32 (IMPLICIT_DEF)), $x, sub0)>;
// expect: refuted
def FrozenUpperHalfOnlyClaimed : GCNPat<(i64 (freeze (i64 (anyext i32:$x)))), (SUBREG_TO_REG (i32 0), $x, sub0)>;
// expect: proved
def UpperHalfUndefined : GCNPat<(i64 (anyext (i32 (freeze (shl i32:$x, i32:$y))))),
                                (REG_SEQUENCE VReg_64, (V_LSHLREV_B32_e64 $y, $x), sub0, (i32 (IMPLICIT_DEF)), sub1)>;
// expect: proved
def FrozenByAMove : GCNPat<(i32 (freeze (i32 undef))), (V_MOV_B32_e32 (i32 (IMPLICIT_DEF)))>;
// expect: refuted
def FrozenByACopy : GCNPat<(i32 (freeze (i32 undef:$u))), (COPY $u)>;
// expect: refuted
def FrozenPoisonUndefined : GCNPat<(i32 (freeze (shl (i32 srcvalue), (i32 32)))), (IMPLICIT_DEF)>;
// expect: refuted
def UndefUsedTwice : GCNPat<(i32 (and (i32 undef:$u), (i32 0))), (V_XOR_B32_e64 $u, $u)>;
