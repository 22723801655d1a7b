// The real instructions. Only `patsel select --format asm` reads this directory.
include "AMDGPU.td"

include "asm/real.td"
include "asm/scalar-opcodes.td"
include "asm/vector-opcodes.td"
include "asm/memory-opcodes.td"
include "asm/scalar.td"
include "asm/vector.td"
include "asm/ds.td"
include "asm/flat.td"
include "asm/buffer.td"
include "asm/image.td"
include "asm/control.td"
