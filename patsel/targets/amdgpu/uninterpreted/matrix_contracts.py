"""The ComplexPatterns of the matrix multiplies' operands."""

from functools import partial

from patsel.rules.model import ValueType
from patsel.semantics.arithmetic import joined, pieces
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.values import element_count, element_of
from patsel.targets.amdgpu import literals
from patsel.targets.amdgpu.halves import OP_SEL, OP_SEL_HI, signed_by
from patsel.targets.amdgpu.integer.dots import flag_contract
from patsel.targets.amdgpu.uninterpreted.matrix import negated_halves
from patsel.terms import Term

_PLAIN = 1 << OP_SEL_HI  # The modifiers of an unmodified source. The instructions ignore OP_SEL_HI.
# The inline floats of a 16-bit element. Before gfx1250, LLVM writes a matrix of bf16 as one of i16.
_HALF_FLOATS = {"f16": "FP16", "bf16": "BF16", "i16": "BF16"}


def _modified(element: int, _: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    value, modifiers = outputs[0].read(type.bits), outputs[1].read(32)
    holds = (modifiers - _PLAIN).ult(4)
    if not element:
        return holds, negated_halves(value, modifiers)
    return holds, joined([signed_by(each, modifiers) for each in pieces(value, element)])


def _modifiers(element: int, promise: str) -> ComplexModel:
    return ComplexModel("ri", promise, partial(_modified, element))


def _repeated(_: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    element = element_of(type)
    inline = literals.inline_constants(_HALF_FLOATS.get(element.name, str(max(element.bits, 32))), True)
    return inline.holds(outputs[0].read(64)), joined([outputs[0].read(element.bits)] * element_count(type))


def _keyed(step: int, _: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    width, key = max(2 * step, 32), outputs[1].read(32)
    return key.ult(width // step), outputs[0].read(width).lshr(key.zext(width) * step).zext(type.bits)


_SIGNED = "each element is the source's, with the sign modifiers applied"

MODELS = {
    "SelectWMMAModsF16Neg": _modifiers(0, "each half is the source's, negated if its neg bit is set"),
    "SelectWMMAModsF16NegAbs": _modifiers(16, _SIGNED),
    "SelectWMMAModsF32NegAbs": _modifiers(32, _SIGNED),
    "SelectWMMAOpSelVOP3PMods": ComplexModel(
        "i", "the op_sel bit is the value", partial(flag_contract, OP_SEL)
    ),
    "SelectWMMAVISrc": ComplexModel(
        "i", "the output is an inline constant, and every element is it", _repeated
    ),
    **{
        f"SelectSWMMACIndex{step}": ComplexModel(
            "ri",
            f"the value is the source, shifted right by {step} bits for each step of the key",
            partial(_keyed, step),
        )
        for step in (8, 16, 32)
    },
}
