"""Integer dot products: instructions, intrinsics, and the operand that says which side is signed."""

from functools import partial

from patsel.rules.model import ValueType
from patsel.semantics import arithmetic as math
from patsel.semantics.call import NodeMeaning
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.targets.amdgpu import halves
from patsel.targets.amdgpu.halves import NEG, OP_SEL_HI
from patsel.targets.amdgpu.integer.nodes import whole
from patsel.targets.amdgpu.integer.operand_access import IntOperandAccess, clamped
from patsel.targets.amdgpu.operands import source
from patsel.terms import FALSE, TRUE, Term, concat, ite

_NO_MODIFIERS = 1 << OP_SEL_HI  # The modifiers of a packed source whose halves stay in place.
_SIZES = {2: 16, 4: 8, 8: 4}  # The element width, by the number of elements.


def _dot(
    size: int, signed: bool, a_signed: Term, a: Term, b_signed: Term, b: Term, c: Term, clamp: Term
) -> Term:
    def total(width: int) -> Term:
        xs, ys = (
            [ite(sign, x.sext(width), x.zext(width)) for x in math.pieces(bits, size)]
            for sign, bits in ((a_signed, a), (b_signed, b))
        )
        return sum((x * y for x, y in zip(xs, ys, strict=True)), math.extend(c, width, signed))

    return clamped(clamp, total(32), total(36), signed)


def _same_sign_dot(size: int, signed: bool, a: Term, b: Term, c: Term, clamp: Term) -> Term:
    sign = TRUE if signed else FALSE
    return _dot(size, signed, sign, a, sign, b, c, clamp)


def _whole_source(access: IntOperandAccess, index: int, allowed: int = 0) -> Term:
    """A source without half selection. A modifier outside `allowed` makes the result opaque."""
    if access.run.has(f"src{index}_modifiers"):
        access.unspecified_if((halves.modifiers(access.run, index) & ~allowed).ne(_NO_MODIFIERS))
    return source(access.run, index, 32)


def _instruction(size: int, signed: bool, run: Execution) -> list[Term]:
    access = IntOperandAccess(run)
    picks = size == 16 and run.has("op_sel_hi")
    a, b = (concat(*reversed(access.elements(i))) if picks else _whole_source(access, i) for i in (0, 1))
    addend, clamp = _whole_source(access, 2), run.field("clamp", 1)
    return [access.or_opaque(_same_sign_dot(size, signed, a, b, addend, clamp))]


def _mixed(size: int, run: Execution) -> list[Term]:
    """A dot product of mixed signs: a source's NEG bit says that its elements are signed."""
    access = IntOperandAccess(run)
    a, b = ((halves.modifiers(run, i).bit(NEG), _whole_source(access, i, 1 << NEG)) for i in (0, 1))
    return [access.or_opaque(_dot(size, True, *a, *b, _whole_source(access, 2), run.field("clamp", 1)))]


def flag_contract(bit: int, _: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    """The contract of a ComplexPattern that turns an i1 into this bit of a packed source's modifiers."""
    modifiers = outputs[0].read(32)
    return (modifiers & ~(1 << bit)).eq(_NO_MODIFIERS), modifiers.bit(bit).zext(type.bits)


INSTRUCTIONS: dict[str, InstructionMeaning] = {
    **{f"V_DOT{n}_U32_U{size}": partial(_instruction, size, False) for n, size in _SIZES.items()},
    **{
        f"V_DOT{n}{tied}_I32_I{size}": partial(_instruction, size, True)
        for n, size in _SIZES.items()
        for tied in ("", "C")
    },
    **{f"V_DOT{n}_I32_IU{_SIZES[n]}": partial(_mixed, _SIZES[n]) for n in (4, 8)},
}

NODES: dict[str, NodeMeaning] = {
    **{
        f"int_amdgcn_udot{n}": whole((32, 32, 32, 1), partial(_same_sign_dot, s, False))
        for n, s in _SIZES.items()
    },
    **{
        f"int_amdgcn_sdot{n}": whole((32, 32, 32, 1), partial(_same_sign_dot, s, True))
        for n, s in _SIZES.items()
    },
    **{f"int_amdgcn_sudot{n}": whole((1, 32, 1, 32, 32, 1), partial(_dot, _SIZES[n], True)) for n in (4, 8)},
}

_SIGN_PROMISE = "the modifiers are op_sel_hi, with neg if the value is true"
MODELS = {"SelectVOP3PModsNeg": ComplexModel("i", _SIGN_PROMISE, partial(flag_contract, NEG))}
