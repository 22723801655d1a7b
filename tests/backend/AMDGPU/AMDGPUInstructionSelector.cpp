// Stands in for LLVM's selector, beside the library's target. It folds no modifier.
class AMDGPUInstructionSelector : public InstructionSelector {
  ComplexRendererFns selectVOP3Mods(MachineOperand &Operand) const {
    return {{[=](MachineInstrBuilder &New) { New.add(Operand); }, [](MachineInstrBuilder &New) { New.addImm(0); }}};
  }

#include "AMDGPUGenGlobalISel.inc"
};
