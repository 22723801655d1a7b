#include "ToySubtarget.h"
#include "llvm/CodeGen/SelectionDAGISel.h"

namespace llvm {
class ToyDAGToDAGISel : public SelectionDAGISel {
  const ToySubtarget *Subtarget;

  bool selectAddress(SDValue Address, SDValue &Base, SDValue &Offset);
  bool selectInverted(SDValue In, SDValue &Value, SDValue &Flags);
  bool isSmall(int64_t Imm) const;
  bool keepsAmount(int64_t Imm) const { return (Imm & 31) == 31; }

#include "ToyGenDAGISel.inc"
};
} // namespace llvm
