// Work-item ids, data that crosses lanes, and the loads that take their address from M0.
include "AMDGPU.td"

// A kernel starts with its ids in v0, v1 and v2, or packed into v0 with ten bits for each.
foreach axis = 0...2 in {
  defvar letter = ["x", "y", "z"][axis];
  defvar id = !cast<SDPatternOperator>("int_amdgcn_workitem_id_" # letter);
  let SubtargetPredicate = HasUnpackedTID in
  def WorkItem_ # letter : GCNPat<(i32 (id)), (COPY (i32 !cast<Register>("VGPR" # axis)))>;
  let SubtargetPredicate = HasPackedTID in
  def PackedWorkItem_ # letter : GCNPat<(i32 (id)), (V_BFE_U32_e64 (i32 VGPR0), (i32 !mul(10, axis)), (i32 10))>;
}

class Permute<SDPatternOperator op, Instruction inst>
    : GCNPat<(i32 (op (i32 (DS1Addr1Offset i32:$base, i32:$offset)), i32:$data)), (inst $base, $data, $offset)>;
def PermuteForward : Permute<int_amdgcn_ds_permute, DS_PERMUTE_B32>;
def PermuteBackward : Permute<int_amdgcn_ds_bpermute, DS_BPERMUTE_B32>;

def offset_is_0_to_65535 : TImmLeaf<i32, [{ return isUInt<16>(Imm); }]>;
def SwizzlePattern : SDNodeXForm<timm, [{ return CurDAG->getTargetConstant(N->getZExtValue(), SDLoc(N), MVT::i32); }]>;
def PermuteByPattern : GCNPat<(i32 (int_amdgcn_ds_swizzle i32:$data, offset_is_0_to_65535:$pattern)),
                              (DS_SWIZZLE_B32 $data, (SwizzlePattern $pattern), (i1 0))>;

def attr_is_0_to_63 : TImmLeaf<i32, [{ return isUInt<6>(Imm); }]>;
def attrchan_is_0_to_3 : TImmLeaf<i32, [{ return isUInt<2>(Imm); }]>;

// The intrinsic takes the channel first, and the instruction the attribute.
multiclass LoadsByM0<Instruction direct, Instruction parameter, dag waits> {
  foreach type = [i32, f32] in
    def DirectLoad_ # type : GCNPat<(type (int_amdgcn_lds_direct_load M0)), !setdagop(waits, direct)>;
  def ParameterLoad : GCNPat<(f32 (int_amdgcn_lds_param_load attrchan_is_0_to_3:$channel, attr_is_0_to_63:$attribute, M0)),
                             !setdagop(!con((ops $attribute, $channel), waits), parameter)>;
}

let SubtargetPredicate = isGFX11Only in
defm Gfx11 : LoadsByM0<LDS_DIRECT_LOAD, LDS_PARAM_LOAD, (ops 0)>;
let SubtargetPredicate = isGFX12Plus in
defm Gfx12 : LoadsByM0<DS_DIRECT_LOAD, DS_PARAM_LOAD, (ops 0, 1)>;
