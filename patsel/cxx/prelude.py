"""Models of LLVM's generic functions that are easier to say in C++: they write to references, or loop."""

from patsel.cxx.program import Program
from patsel.cxx.sources import Sources

_SIZED = """
bool isShiftedMask_{width}(uint{width}_t Bits, unsigned &Low, unsigned &Length) {{
  bool Found = isShiftedMask_{width}(Bits);
  if (Found) {{ Length = popcount(Bits); Low = countr_zero(Bits); }}
  return Found;
}}
bool AddOverflow(int{width}_t A, int{width}_t B, int{width}_t &Sum) {{
  Sum = uint{width}_t(A) + B;
  return (B < 0) != (Sum < A);
}}
bool SubOverflow(int{width}_t A, int{width}_t B, int{width}_t &Difference) {{
  Difference = uint{width}_t(A) - B;
  return (B > 0) != (Difference < A);
}}
bool MulOverflow(int{width}_t A, int{width}_t B, int{width}_t &Product) {{
  Product = uint{width}_t(A) * B;
  return B == -1 ? A == INT{width}_MIN : B && Product / B != A;
}}"""

_GENERIC = """
template <class T> void swap(T &A, T &B) { auto First = A; A = B; B = First; }
template <class T> auto size(T List) { return List.size(); }
template <class A, class B> auto pair(A First, B Second) { return {First, Second}; }
template <class A, class B> auto make_pair(A First, B Second) { return {First, Second}; }
template <class R, class F> bool any_of(R List, F Test) {
  for (auto Each : List)
    if (Test(Each)) return true;
  return false;
}
template <class R, class F> bool none_of(R List, F Test) { return !any_of(List, Test); }
template <class R, class F> bool all_of(R List, F Test) {
  return none_of(List, [&](auto Each) -> bool { return !Test(Each); });
}
template <class R, class T> bool is_contained(R List, T Value) {
  return any_of(List, [&](auto Each) { return Each == Value; });
}
SDValue peekThroughBitcasts(SDValue Value) {
  return Value.getOpcode() == ISD::BITCAST ? peekThroughBitcasts(Value.getOperand(0)) : Value;
}
ConstantSDNode *isConstOrConstSplat(SDValue Value) {
  if (Value.getOpcode() != ISD::BUILD_VECTOR && Value.getOpcode() != ISD::SPLAT_VECTOR)
    return dyn_cast<ConstantSDNode>(Value);
  if (!isa<ConstantSDNode>(Value.getOperand(0))) return nullptr;
  if (Value.getOperand(0).getValueType() != Value.getValueType().getScalarType()) return nullptr;
  for (SDValue Element : Value->op_values())
    if (Element != Value.getOperand(0)) return nullptr;
  return cast<ConstantSDNode>(Value.getOperand(0));
}
bool isBaseWithConstantOffset(const MachineOperand &Root, const MachineRegisterInfo &MRI) {
  MachineInstr *Sum = MRI.getVRegDef(Root.getReg());
  return Sum->getOpcode() == TargetOpcode::G_PTR_ADD &&
         MRI.getVRegDef(Sum->getOperand(2).getReg())->getOpcode() == TargetOpcode::G_CONSTANT;
}
bool isConstantIntBuildVectorOrConstantInt(SDValue Value) {
  Value = peekThroughBitcasts(Value);
  if (Value.getOpcode() != ISD::BUILD_VECTOR) return isa<ConstantSDNode>(Value);
  return all_of(Value->op_values(), [](SDValue Each) { return isa<ConstantSDNode>(Each) || Each.isUndef(); });
}
"""

PRELUDE = Program(Sources.of_text("".join(_SIZED.format(width=width) for width in (32, 64)) + _GENERIC))
