// Rules that leave to LLVM's other passes what patsel's matchers must test themselves.
include "AMDGPU.td"

def SWIZZLE : GCNInstruction<(outs VGPR_32:$vdst), (ins VGPR_32:$addr, i32imm:$offset)>;

// LLVM's buffer node: descriptor, index, three offsets, cache policy and `idxen`.
def SIbuffer_load : SDNode<"AMDGPUISD::BUFFER_LOAD", SDTypeProfile<1, 7, []>,
                           [SDNPMemOperand, SDNPHasChain, SDNPMayLoad]>;
def BufferLoad : GCNPat<(i32 (SIbuffer_load v4i32:$rsrc, (i32 0), i32:$at, i32:$base, (i32 0), (i32 timm), (i1 0))),
                        (BUFFER_LOAD_DWORD_OFFEN $at, $rsrc, $base, 0, 0, 0)>;

// An access with no chain.
def SIsbuffer_load : SDNode<"AMDGPUISD::SBUFFER_LOAD", SDTypeProfile<1, 1, []>, [SDNPMemOperand, SDNPMayLoad]>;
def PureLoad : GCNPat<(i32 (SIsbuffer_load i64:$p)), (S_LOAD_DWORD_IMM $p, 0, 0)>;
def FoldedPureLoad : GCNPat<(i32 (bitreverse (i32 (SIsbuffer_load i64:$p)))),
                            (S_BREV_B32 (S_LOAD_DWORD_IMM $p, 0, 0))>;

def Constant : GCNPat<(i32 imm:$k), (S_MOV_B32 imm:$k)>;

let AddedComplexity = 10 in {
  def ScalarXor : GCNPat<(xor i32:$a, i32:$b), (S_XOR_B32 $a, $b)>;
  def ThroughVector : GCNPat<(or i32:$a, i32:$b), (S_OR_B32 (V_MOV_B32_e32 $a), $b)>;
  def ScalarSelect : GCNPat<(select SCC, i32:$a, i32:$b), (S_CSELECT_B32 $a, $b)>;
  def ScalarLoad : GCNPat<(i32 (load_constant (i64 (SMRDImm i64:$base, i32:$offset)))),
                          (S_LOAD_DWORD_IMM $base, $offset, 0)>;
}
def FrozenXor : GCNPat<(xor (freeze i32:$a), (freeze i32:$b)), (V_XOR_B32_e64 $a, $b)>;
def Freeze : GCNPat<(freeze i32:$a), (COPY $a)>;
def VectorXor : GCNPat<(xor i32:$a, i32:$b), (V_XOR_B32_e64 $a, $b)>;
def VectorOr : GCNPat<(or i32:$a, i32:$b), (V_OR_B32_e64 $a, $b)>;
def VectorSelect : GCNPat<(select i1:$c, i32:$a, i32:$b), (V_CNDMASK_B32_e64 0, $b, 0, $a, $c)>;
def VectorLoad : GCNPat<(i32 (load_constant i64:$p)), (GLOBAL_LOAD_DWORD $p, 0, 0)>;
def Masks : GCNPat<(and i1:$a, i1:$b), (S_AND_B64 $a, $b)>;
def OnlyScalar : GCNPat<(and i32:$a, i32:$b), (S_AND_B32 $a, $b)>;
def Widen : GCNPat<(i64 (zext i32:$a)), (REG_SEQUENCE SReg_64, $a, sub0, (S_MOV_B32 (i32 0)), sub1)>;
def Pair : GCNPat<(v2i32 (build_vector i32:$a, i32:$b)), (REG_SEQUENCE VReg_64, $a, sub0, $b, sub1)>;
def CarryToVCC : GCNPat<(i32 (addc i32:$a, i32:$b)), (V_ADD_CO_U32_e32 $a, $b)>;
def CarryFromSCC : GCNPat<(i32 (adde i32:$a, i32:$b)), (S_ADDC_U32 $a, $b)>;

def MultiplyAdd : GCNPat<(fmad f32:$a, f32:$b, f32:$c), (V_MAD_F32_e64 0, $a, 0, $b, 0, $c, 0, 0)>;
def Least : GCNPat<(fminnum_ieee f32:$a, f32:$b), (V_MIN_F32_e64 0, $a, 0, $b, 0, 0)>;
def Sum : GCNPat<(fadd f32:$a, f32:$b), (V_ADD_F32_e64 0, $a, 0, $b, 0, 0)>;
def LocalLoad : GCNPat<(i32 (load_local i32:$p)), (DS_READ_B32 $p, 0, (i1 0))>;
def RegionLoad : GCNPat<(i32 (load_region i32:$p)), (DS_READ_B32 $p, 0, (i1 1))>;
def LoadOfTruth : GCNPat<(i1 (load_global i64:$p)), (V_CMP_NE_U32_e64 (GLOBAL_LOAD_UBYTE $p, 0, 0), (i32 0))>;
def SwizzleByAnyValue : GCNPat<(i32 (int_amdgcn_ds_swizzle i32:$a, i32:$pattern)), (SWIZZLE $a, $pattern)>;
def DirectLoad : GCNPat<(i32 (int_amdgcn_lds_direct_load M0)), (LDS_DIRECT_LOAD 0)>;
def AtomicLoad : GCNPat<(i32 (atomic_load i64:$p)), (GLOBAL_LOAD_DWORD $p, 0, 0)>;
def Swap : GCNPat<(i32 (atomic_swap i64:$p, i32:$a)), (GLOBAL_ATOMIC_SWAP_RTN $p, $a, 0, 1)>;
def ByteLoad : GCNPat<(i32 (sextloadi8_global i64:$p)), (GLOBAL_LOAD_SBYTE $p, 0, 0)>;
