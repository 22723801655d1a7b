#include "DuoSubtarget.h"

bool llvm::wantsFences(const DuoSubtarget &Subtarget) { return !Subtarget.hasOrdered(); }
