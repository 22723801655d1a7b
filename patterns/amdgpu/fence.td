// A fence has no encoding. The pass that gives atomics their ordering expands it to waits and cache controls.

let hasSideEffects = true in
def ATOMIC_FENCE : GCNInstruction<(outs), (ins i32imm:$ordering, i32imm:$scope)>;

// It orders no memory: the fences around it do.
let hasSideEffects = true, isConvergent = true, SubtargetPredicate = isGFX8GFX9GFX10GFX11 in
def S_BARRIER : GCNInstruction<(outs), (ins)>;
