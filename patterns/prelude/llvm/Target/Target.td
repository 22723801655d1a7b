// Stands in for LLVM's generic includes: the part of them that selection needs, under LLVM 21's names.
// With LLVM's own include directory after -I, nothing under prelude/ is read.
#ifndef PATSEL_PRELUDE_TD
#define PATSEL_PRELUDE_TD

include "generic/types.td"
include "generic/modes.td"
include "generic/machine.td"
include "generic/patterns.td"
include "generic/integer.td"
include "generic/vector.td"
include "generic/float.td"
include "generic/memory.td"
include "generic/atomics.td"
include "generic/control.td"
include "generic/intrinsics.td"
include "generic/amdgcn.td"

#endif
