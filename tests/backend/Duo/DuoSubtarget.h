namespace llvm {
class DuoSubtarget : public DuoGenSubtargetInfo {
public:
#define GET_SUBTARGETINFO_MACRO(FIELD, DEFAULT, GETTER) \
  bool GETTER() const { return FIELD; }
#include "DuoGenSubtargetInfo.inc"

  MVT getWord() const { return isWide() ? MVT::i64 : MVT::i32; }
};

bool wantsFences(const DuoSubtarget &Subtarget);
} // namespace llvm
