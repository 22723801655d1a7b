#include "DuoSubtarget.h"

namespace llvm {
class DuoDAGToDAGISel : public SelectionDAGISel {
  const DuoSubtarget *Subtarget;

  bool readsBits(SDNode *Node, unsigned Count) const { return Node->use_empty() && Count > 0; }
  bool readsWord(SDNode *Node) const { return readsBits(Node, 32); }

  bool selectAddress(SDValue Address, SDValue &Base, SDValue &Offset) {
    int64_t Added = 0;
    Base = Address;
    if (Address.getOpcode() == ISD::ADD)
      if (auto *Constant = dyn_cast<ConstantSDNode>(Address.getOperand(1)); Constant && isInt<8>(Constant->getSExtValue())) {
        Added = Constant->getSExtValue();
        Base = Address.getOperand(0);
      }
    Offset = CurDAG->getSignedTargetConstant(Added, SDLoc(Address), Subtarget->getWord());
    return true;
  }

  bool selectEqual(SDValue Test, SDValue &Difference) {
    if (Test.getOpcode() != ISD::SETCC || cast<CondCodeSDNode>(Test.getOperand(2))->get() != ISD::SETEQ ||
        !Test.getOperand(0).getValueType().isScalarInteger())
      return false;
    Difference = SDValue(
        CurDAG->getMachineNode(Duo::SUB, SDLoc(Test), Test.getValueType(), Test.getOperand(0), Test.getOperand(1)), 0);
    return true;
  }

#include "DuoGenDAGISel.inc"
};
} // namespace llvm
