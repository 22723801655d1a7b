#include "ToyGenSubtargetInfo.inc"

namespace llvm {
class ToySubtarget : public ToyGenSubtargetInfo {
#define GET_SUBTARGETINFO_MACRO(FIELD, DEFAULT, GETTER) bool FIELD = DEFAULT;
#include "ToyGenSubtargetInfo.inc"

public:
#define GET_SUBTARGETINFO_MACRO(FIELD, DEFAULT, GETTER) \
  bool GETTER() const { return FIELD; }
#include "ToyGenSubtargetInfo.inc"

  unsigned getOffsetBits() const { return hasLongOffsets() ? 12 : 8; }
};
} // namespace llvm
