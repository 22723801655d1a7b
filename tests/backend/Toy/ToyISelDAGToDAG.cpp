#include "ToyISelDAGToDAG.h"
#include "Utils/ToyBaseInfo.h"

using namespace llvm;

bool ToyDAGToDAGISel::isSmall(int64_t Imm) const { return Toy::fitsField(Imm); }

static std::optional<int64_t> constantOf(SDValue Value) {
  if (auto *Constant = dyn_cast<ConstantSDNode>(Value))
    return Constant->getSExtValue();
  return std::nullopt;
}

bool ToyDAGToDAGISel::selectAddress(SDValue Address, SDValue &Base, SDValue &Offset) {
  SDLoc DL(Address);
  auto Finish = [&](SDValue Register, int64_t Distance) {
    Base = Register;
    Offset = CurDAG->getSignedTargetConstant(Distance, DL, MVT::i32);
    return true;
  };
  if (Address.getOpcode() == ISD::ADD) {
    auto Added = constantOf(Address.getOperand(1));
    if (Added && Toy::isLegalOffset(*Subtarget, *Added))
      return Finish(Address.getOperand(0), *Added);
  }
  if (Address.getOpcode() == ISD::SUB) {
    auto Taken = constantOf(Address.getOperand(1));
    if (Taken && Toy::isLegalOffset(*Subtarget, -*Taken))
      return Finish(Address.getOperand(0), -*Taken);
  }
  if (auto Whole = constantOf(Address)) {
    int64_t Low = SignExtend64<8>(*Whole);
    if (Low == *Whole)
      return Finish(CurDAG->getRegister(Toy::R0, MVT::i32), Low);
    SDValue High = CurDAG->getTargetConstant(Lo_32(*Whole - Low), DL, MVT::i32);
    return Finish(SDValue(CurDAG->getMachineNode(Toy::LI, DL, MVT::i32, High), 0), Low);
  }
  return Finish(Address, 0);
}

static std::pair<SDValue, unsigned> withoutInversion(SDValue In) {
  if (In.getOpcode() == ISD::XOR && isAllOnesConstant(In.getOperand(1)))
    return {In.getOperand(0), ToyFlags::INVERT};
  return {In, ToyFlags::NONE};
}

bool ToyDAGToDAGISel::selectInverted(SDValue In, SDValue &Value, SDValue &Flags) {
  unsigned Bits;
  std::tie(Value, Bits) = withoutInversion(In);
  Flags = CurDAG->getTargetConstant(Bits, SDLoc(In), MVT::i32);
  return true;
}
