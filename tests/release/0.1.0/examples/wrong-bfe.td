// A plausible rule that is wrong: V_BFE_U32 reads only five bits of its width, so 32 extracts nothing.
// patterns/bfe.td has the guarded version.
include "AMDGPU.td"

def LowBits : GCNPat<(srl (shl i32:$x, (sub 32, i32:$w)), (sub 32, i32:$w)),
                     (V_BFE_U32_e64 $x, (i32 0), $w)>;
