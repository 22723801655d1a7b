// Stands in for LLVM's selector, beside the library's target. It folds no modifier.
class AMDGPUDAGToDAGISel : public SelectionDAGISel {
  bool SelectVOP3Mods(SDValue Operand, SDValue &Value, SDValue &Bits) const {
    Value = Operand;
    Bits = CurDAG->getTargetConstant(0, SDLoc(Operand), MVT::i32);
    return true;
  }

#include "AMDGPUGenDAGISel.inc"
};
