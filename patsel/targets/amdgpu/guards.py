"""The functions that guards may call in files with no C++, such as the library, and LLVM's analyses."""

from patsel.semantics.context import ProofContext
from patsel.semantics.isd.float_freedom import format_of
from patsel.semantics.values import Value
from patsel.targets.amdgpu.floats.modes import MODES
from patsel.targets.amdgpu.isa_area import IsaArea
from patsel.targets.amdgpu.memory import spaces
from patsel.targets.amdgpu.operands import INVERSE_TWO_PI
from patsel.targets.amdgpu.subtargets import AGPR_FORMS, FLAT_SCRATCH, FLAT_SCRATCH_RENAMED
from patsel.terms import Term, all_of, floats
from patsel.terms.floats import F32, F64


def _inline(width: int) -> str:
    f = F32 if width == 32 else F64
    numbers = " || ".join(f"Magnitude == {floats.number(f, n).value:#x}" for n in (0.5, 1, 2, 4))
    return f"""bool isInline{width}(int{width}_t Bits) {{
      int{width}_t Magnitude = Bits & INT{width}_MAX;
      return (Bits >= -16 && Bits <= 64) || {numbers}
          || (Bits == {INVERSE_TWO_PI[width]:#x} && Subtarget->hasInv2PiInlineImm());
    }}"""


# The `SDNode` overload handles no float constants: the guards that pass a node use it on integers.
_FUNCTIONS = f"""
{_inline(32)}
{_inline(64)}
bool isInlineImmediate(const APInt &Value) {{
  if (Value.getBitWidth() == 1)
    return true;
  if (Value.getBitWidth() == 64)
    return isInline64(Value.getSExtValue());
  return isInline32(Value.getSExtValue());
}}
bool isInlineImmediate(const APFloat &Value) {{
  assert(Value.bitcastToAPInt().getBitWidth() >= 32);
  return isInlineImmediate(Value.bitcastToAPInt());
}}
bool isInlineImmediate(const SDNode *Node) {{
  if (const auto *Constant = dyn_cast<ConstantSDNode>(Node))
    return isInlineImmediate(Constant->getAPIntValue());
  return Node->getOpcode() == ISD::UNDEF;
}}
bool isUnneededShiftMask(const SDNode *And, unsigned Bits) {{
  APInt Kept = And->getConstantOperandAPInt(1) | CurDAG->computeKnownBits(And->getOperand(0)).Zero;
  return Kept.countr_one() >= Bits;
}}
"""


def _canonical(context: ProofContext, value: Value) -> Term:
    """Whether no element is a signalling NaN, or a denormal that the mode would flush."""
    f = format_of(value.type)
    mode = MODES.flushing(context, f)
    flushes, bits = mode.inputs | mode.outputs, (each.bits for each in value.elements)
    return all_of(~floats.is_signalling(f, a) & floats.flush(f, a, flushes).eq(a) for a in bits)


AREA = IsaArea(
    functions=_FUNCTIONS,
    analyses={"isCanonicalized": _canonical},
    answers={
        FLAT_SCRATCH_RENAMED: lambda context: context.answer(FLAT_SCRATCH),
        "MF->getInfo<SIMachineFunctionInfo>()->get32BitAddressHighBits()": spaces.high_half,
    },
    defaults=dict.fromkeys(AGPR_FORMS, 1),
)
