// Fences and the barrier. The operands have LLVM's numbers.
include "AMDGPU.td"

// acquire, release, acq_rel and seq_cst.
def ordering_is_4_to_7 : TImmLeaf<i32, [{ return Imm >= 4 && Imm <= 7; }]>;
// singlethread, system, agent, workgroup and wavefront.
def scope_is_0_to_4 : TImmLeaf<i32, [{ return Imm >= 0 && Imm <= 4; }]>;

def Fence : GCNPat<(atomic_fence ordering_is_4_to_7:$ordering, scope_is_0_to_4:$scope),
                   (ATOMIC_FENCE $ordering, $scope)>;

let SubtargetPredicate = isGFX8GFX9GFX10GFX11 in
def Barrier : GCNPat<(int_amdgcn_s_barrier), (S_BARRIER)>;
