#include "ToySubtarget.h"
#include "Utils/ToyBaseInfo.h"

using namespace llvm;
using namespace MIPatternMatch;

class ToyInstructionSelector : public InstructionSelector {
  struct Parts {
    Register Base;
    int64_t Offset = 0;
  };

  const ToySubtarget &STI;
  const ToySubtarget *Subtarget;
  MachineRegisterInfo *MRI;

  Parts split(Register Address) const;
  ComplexRendererFns matchAddress(MachineOperand &Root) const;
  ComplexRendererFns matchInverted(MachineOperand &Root) const;
  void renderNegated(MachineInstrBuilder &MIB, const MachineInstr &MI, int OpIdx) const;
  bool takesTurns(const MachineInstr &Sub) const;
  bool isSmall(int64_t Imm) const { return Toy::fitsField(Imm); }
  bool keepsAmount(int64_t Imm) const { return (~Imm & 31) == 0; }

#include "ToyGenGlobalISel.inc"
};

bool ToyInstructionSelector::takesTurns(const MachineInstr &Sub) const {
  int64_t Turns;
  Register Operand = Sub.getOperand(2).getReg();
  if (mi_match(Operand, *MRI, m_ICst(Turns)))
    return Turns % 32 == 0;
  return mi_match(Operand, *MRI, m_Copy(m_ICst(Turns))) && Turns == 64;
}

void ToyInstructionSelector::renderNegated(MachineInstrBuilder &MIB, const MachineInstr &MI, int) const {
  MIB.addImm(-MI.getOperand(1).getCImm()->getSExtValue());
}

ToyInstructionSelector::Parts ToyInstructionSelector::split(Register Address) const {
  Parts Found;
  Found.Base = Address;
  MachineInstr *Sum = getDefIgnoringCopies(Address, *MRI);
  if (Sum->getOpcode() != TargetOpcode::G_ADD)
    return Found;
  auto Added = getIConstantVRegValWithLookThrough(Sum->getOperand(2).getReg(), *MRI);
  if (Added && Toy::isLegalOffset(STI, Added->Value.getSExtValue()))
    return {Sum->getOperand(1).getReg(), Added->Value.getSExtValue()};
  return Found;
}

InstructionSelector::ComplexRendererFns ToyInstructionSelector::matchAddress(MachineOperand &Root) const {
  Parts Address = split(Root.getReg());
  int64_t Whole;
  if (mi_match(Root.getReg(), *MRI, m_ICst(Whole))) {
    Address.Base = MRI->createVirtualRegister(&Toy::GPRRegClass);
    Address.Offset = Whole & 127;
    MachineIRBuilder B(*Root.getParent());
    B.buildInstr(Toy::LI).addDef(Address.Base).addImm(Whole & ~127);
  }
  return {{[=](MachineInstrBuilder &MIB) { MIB.addReg(Address.Base); },
           [=](MachineInstrBuilder &MIB) { MIB.addImm(Address.Offset); }}};
}

static void addNoFlags(MachineInstrBuilder &MIB) { MIB.addImm(ToyFlags::NONE); }

InstructionSelector::ComplexRendererFns ToyInstructionSelector::matchInverted(MachineOperand &Root) const {
  Register Value;
  if (!mi_match(Root.getReg(), *MRI, m_GXor(m_Reg(Value), m_SpecificICst(-1))))
    return {{[=](MachineInstrBuilder &MIB) { MIB.add(Root); }, addNoFlags}};
  return {{[=](MachineInstrBuilder &MIB) { MIB.addReg(Value); },
           [=](MachineInstrBuilder &MIB) { MIB.addImm(ToyFlags::INVERT); }}};
}
