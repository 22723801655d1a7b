// Wrong or empty rules that a careless prover passes. Each `expect:` line gives the verdict of the rule below it.
include "AMDGPU.td"
include "patsel/Meaning.td"

// These end with the right bytes, but another thread may write between their two accesses.
// expect: refuted
def AddInTwoSteps : GCNPat<(i32 (atomic_load_add_local_i32 i32:$p, i32:$x)),
                           (DS_WRXCHG_RTN_B32_gfx9 $p, (V_ADD_U32_e64 (DS_READ_B32_gfx9 $p, 0, 0), $x, 0), 0, 0)>;
// expect: refuted
def TornLoad : GCNPat<(i32 (atomic_load_nonext_32_local i32:$p)),
                      (V_BFI_B32_e64 (i32 0xffff), (DS_READ_B32_gfx9 $p, 0, 0), (DS_READ_U16_D16_HI $p, 2, 0, $p))>;

// LLVM tests nothing of a ComplexPattern's outputs: not a type, a guard, or a name that stands twice.
def Mods0 : ComplexPattern<untyped, 4, "SelectVOP3Mods0">;
def Zero : ImmLeaf<i32, [{ return Imm == 0; }]>;
// expect: refuted
def OutputsMixedUp : GCNPat<(ffloor (f32 (Mods0 f32:$x, i1:$clamp, i32:$m, i32:$omod))),
                            (V_FLOOR_F32_e64 $m, $x, $clamp, $omod)>;
// expect: proved
def OutputsInOrder : GCNPat<(fceil (f32 (Mods0 f32:$x, i32:$m, i1:$clamp, i32:$omod))),
                            (V_CEIL_F32_e64 $m, $x, $clamp, $omod)>;
// expect: unsupported
def GuardedOutput : GCNPat<(frint (f32 (VOP3Mods f32:$x, Zero:$m))), (V_RNDNE_F32_e64 0, $x, 0, $m)>;
// expect: unsupported
def OutputTwice : GCNPat<(fadd (f32 (VOP3Mods f32:$x, i32:$m)), (f32 (VOP3Mods f32:$y, i32:$m))),
                         (V_ADD_F32_e64 $m, $x, $m, $y, 0, 0)>;
// expect: proved
def NodeTwice : GCNPat<(fmul (f32 (VOP3Mods f32:$x, i32:$m)), (f32 (VOP3Mods f32:$x, i32:$m))),
                       (V_MUL_F32_e64 $m, $x, $m, $x, 0, 0)>;

// expect: unsupported
def RegisterAsOffset : GCNPat<(i32 (load_local (add i32:$p, (and i32:$k, 0xffff)))), (DS_READ_B32_gfx9 $p, $k, 0)>;

// On every input, some free bits make these sources poison or undefined. Any result would do.
// expect: vacuous
def FreeAmount : GCNPat<(shl i32:$x, (i32 (anyext i16:$n))), (V_XOR_B32_e64 $x, $n)>;
// expect: vacuous
def FreeDivisor : GCNPat<(udiv i32:$x, (and (i32 (anyext i16:$n)), 0xffff0000)), (V_XOR_B32_e64 $x, $n)>;
// expect: proved
def FreeButMasked : GCNPat<(shl i32:$x, (and (i32 (anyext i16:$n)), 31)), (V_LSHLREV_B32_e64 $n, $x)>;

// The source's unspecified bits may not be chosen so as to break a precondition, which would prove anything.
def add_inbounds : PatFrag<(ops node:$a, node:$b), (add $a, $b), [{ return N->getFlags().hasInBounds(); }]>;
// expect: refuted
def ChoosesToLeave : GCNPat<(add_inbounds (i64 (or (anyext i32:$p), 0xffffffff)), (i64 1)),
                            (REG_SEQUENCE VReg_64, $p, sub0, $p, sub1)>;

// Each lane has its own bit right, and the others wrong.
def int_amdgcn_ballot : Intrinsic<[llvm_anyint_ty], [llvm_i1_ty], [IntrNoMem]>;
let WaveSizePredicate = isWave32 in
// expect: unsupported
def BallotPerLane : GCNPat<(i32 (int_amdgcn_ballot i1:$c)), (V_CNDMASK_B32_e64 0, (i32 0), 0, (i32 EXEC_LO), $c)>;

// A rule must hold for every value of what an instruction's meaning leaves unspecified.
let mayLoad = true in def LOAD_BY_HALF : GCNInstruction<(outs VGPR_32:$vdst), (ins SReg_128:$r, VGPR_32:$a)>;
def : Meaning<(LOAD_BY_HALF v4i32:$r, i32:$a),
              (i32 (int_amdgcn_raw_buffer_load $r, (i32 (anyext (i16 (trunc $a)))), 0, 0))>;
// expect: refuted
def HardwareChooses : GCNPat<(i32 (int_amdgcn_raw_buffer_load v4i32:$r, i32:$x, 0, 0)), (LOAD_BY_HALF $r, $x)>;

// A mode that doesn't preserve all denormals may still preserve those of inputs, or those of outputs.
def NotAllKept : Predicate<"!MF->getInfo<SIMachineFunctionInfo>()->getMode().allFP32Denormals()">;
let OtherPredicates = [NotAllKept] in
// expect: refuted
def HalfFlushed : GCNPat<(fadd (fmul f32:$x, f32:$y), f32:$z), (V_MAD_F32_e64 0, $x, 0, $y, 0, $z, 0, 0)>;

// The upper bits of an address can't be picked to suit what is read there.
// expect: unknown
def SuitsMemory : GCNPat<(i32 (xor (srl (xor (i32 (load_local (i32 (anyext i16:$x)))), (i32 (anyext i16:$x))), (i32 31)),
                                   (i32 (load_local i32:$p)))),
                         (V_XOR_B32_e64 (DS_READ_B32_gfx9 $p, 0, 0), (V_BFI_B32_e64 (i32 -1), (i32 1), $x))>;

// In each rule below, all uses of `Wide` are one node, with one choice of upper bits.
defvar Wide = (i32 (anyext i16:$x));
// Wherever the word that `$v` names was read, the upper bits of its address needn't be 0.
// expect: unsupported
def NamedLoad : GCNPat<(i32 (sub (xor (i32 (load_local:$v Wide)), Wide), (i32 (load_local i32:$p)))),
                       (V_SUB_U32_e64 (V_XOR_B32_e64 $v, (V_AND_B32_e64 (i32 0xffff), $x)),
                                      (DS_READ_B32_gfx9 $p, 0, 0), 0)>;

// Twice 1.0 or -1.0 has the same sign, however inexact the sum may be.
def ContractedAdd : PatFrag<(ops node:$a, node:$b), (fadd $a, $b), [{ return N->getFlags().hasAllowContract(); }]>;
defvar Unit = (f32 (bitconvert (i32 (or (and Wide, 0x80000000), 0x3f800000))));
// expect: unknown
def SuitsInexact : GCNPat<(srl (xor (i32 (bitconvert (f32 (ContractedAdd Unit, Unit)))), Wide), (i32 31)),
                          (V_BFI_B32_e64 (i32 -1), (i32 1), $x)>;

// Where bit 16 of every word differs from that of its offset, no choice divides by zero.
let mayLoad = true in def LOAD : GCNInstruction<(outs VGPR_32:$vdst), (ins SReg_128:$r, VGPR_32:$a)>;
def : Meaning<(LOAD v4i32:$r, i32:$a), (i32 (int_amdgcn_raw_buffer_load $r, $a, 0, 0))>;
defvar Differs = (srl (xor (i32 (int_amdgcn_raw_buffer_load v4i32:$r, Wide, 0, 0)), Wide), (i32 16));
// expect: unknown
def UndefinedSuitsEvent : GCNPat<(udiv (i32 1), (or (and Differs, 1), (and i32:$y, 1))),
                                 (V_BFI_B32_e64 (i32 1), $y, (V_AND_B32_e64 (i32 0), (LOAD $r, $x)))>;
