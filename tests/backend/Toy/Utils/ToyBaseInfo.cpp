#include "ToyBaseInfo.h"
#include "ToySubtarget.h"

namespace llvm::Toy {
bool isLegalOffset(const ToySubtarget &ST, int64_t Offset) { return isIntN(ST.getOffsetBits(), Offset); }

bool fitsField(int64_t Value, unsigned Bits) { return Value >= 0 && Value < (1 << Bits); }

unsigned getStackAlignment() { return 16; }
} // namespace llvm::Toy
