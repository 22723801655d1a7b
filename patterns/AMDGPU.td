// An AMDGPU target description with no rules. Record names and operand lists are LLVM 21's.
#ifndef PATSEL_AMDGPU_TD
#define PATSEL_AMDGPU_TD

include "llvm/Target/Target.td"
include "patsel/Meaning.td"

include "amdgpu/subtargets.td"
include "amdgpu/registers.td"
include "amdgpu/nodes.td"
include "amdgpu/fragments.td"
include "amdgpu/formats.td"
include "amdgpu/scalar.td"
include "amdgpu/vector.td"
include "amdgpu/float-nodes.td"
include "amdgpu/float.td"
include "amdgpu/half.td"
include "amdgpu/modifiers.td"
include "amdgpu/spaces.td"
include "amdgpu/memory.td"
include "amdgpu/fence.td"
include "amdgpu/ds.td"
include "amdgpu/flat.td"
include "amdgpu/buffer.td"
include "amdgpu/addressing.td"
include "amdgpu/image.td"
include "amdgpu/matrix.td"

def AMDGPUInstrInfo : InstrInfo;
def AMDGPU : Target { let InstructionSet = AMDGPUInstrInfo; }

#endif
