"""gfx1250's matrix multiplies, whose intrinsics give their sign modifiers as operands."""

from collections.abc import Iterator, Sequence
from functools import partial

from patsel.semantics.arithmetic import joined, pieces
from patsel.semantics.context import ProofContext
from patsel.targets.amdgpu.halves import ABS, NEG, OP_SEL_HI, signed_by
from patsel.targets.amdgpu.uninterpreted.matrix import (
    EIGHT,
    INTEGERS,
    SPARSE,
    addend_spec,
    factor_spec,
    significant_parts,
)
from patsel.targets.amdgpu.uninterpreted.operand_specs import ModifierReader, OperandSpec, field, register
from patsel.targets.amdgpu.uninterpreted.operation import Uninterpreted
from patsel.targets.amdgpu.uninterpreted.refutation import Operands
from patsel.terms import Term, const


def _signs(index: int) -> OperandSpec:
    """The intrinsic's modifiers of a source. The instruction's read as 0, since its source has them."""
    if index == 2:
        return OperandSpec("signs of src2", lambda _: const(0, 2), 2, "immediate")
    return OperandSpec(f"signs of src{index}", lambda _: const(0, 1), 1, "optional")


def _signs_applied(sizes: Sequence[int], _: ProofContext, operands: Operands) -> Operands:
    applied: dict[str, Term] = {}
    for index, size in enumerate(sizes):
        if (signs := operands.get(f"signs of src{index}")) is not None:
            elements = [signed_by(each, signs.zext(2)) for each in pieces(operands[f"src{index}"], size)]
            applied |= {f"src{index}": joined(elements), f"signs of src{index}": signs.like(0)}
    return applied


def _wide_factor(index: int, element: int) -> OperandSpec:
    """At f32 and f64, `neg_lo` negates every element and `neg_hi` does nothing."""

    def read(reader: ModifierReader) -> Term:
        negation = reader.modifiers(index, NEG, ABS, OP_SEL_HI).bit(NEG).zext(2)
        return joined([signed_by(each, negation) for each in pieces(reader.register(f"src{index}"), element)])

    return OperandSpec(f"src{index}", read)


def _float_factors(element: int) -> Iterator[OperandSpec]:
    for index in (0, 1):
        yield _signs(index)
        yield factor_spec(index) if element == 16 else _wide_factor(index, element)


def _significant(name: str, operands: Operands) -> list[Term]:
    """The reuse bits are hints, and no document at hand says which bytes of a scale count."""
    return significant_parts(
        name, {k: v for k, v in operands.items() if "reuse" not in k and "scale" not in k}
    )


def _matrix(factors: int | Sequence[OperandSpec], addend: int, *rest: Sequence[OperandSpec]) -> Uninterpreted:
    """An element size stands for floats with sign modifiers. An `addend` of 0 leaves that to `rest`."""
    size, specs = (factors, [*_float_factors(factors)]) if isinstance(factors, int) else (0, [*factors])
    specs += [_signs(2), addend_spec(addend)] if addend else []
    specs += [spec for part in rest for spec in part]
    return Uninterpreted(
        specs, masked=partial(_signs_applied, (size, size, addend)), significant=_significant
    )


_SMALL = [factor_spec(0, False), factor_spec(1, False)]
_ANY_FORMAT = [field("matrix_a_fmt", 3), _SMALL[0], field("matrix_b_fmt", 3), _SMALL[1]]
_REUSE = [field("matrix_a_reuse", 1), field("matrix_b_reuse", 1)]
_CLAMP = [field("clamp", 1)._replace(role="optional")]
_SCALES = [
    spec
    for index, side in enumerate("ab")
    for spec in (
        field(f"matrix_{side}_scale", 1),
        field(f"matrix_{side}_scale_fmt", 2),
        register(f"scale_src{index}"),
    )
]

OPERATIONS = {
    "wmma_f64_16x16x4_f64": _matrix(64, 64, _REUSE),
    "wmma_f32_16x16x4_f32": _matrix(32, 32, _REUSE),
    "wmma_(bf16)?f32_16x16x32_b?f16": _matrix(16, 32, _REUSE),
    "wmma_b?f16_16x16x32_b?f16": _matrix(16, 16, _REUSE),
    f"wmma_f32_16x16x(64|128)_{EIGHT}": _matrix(_SMALL, 32, _REUSE),
    f"wmma_f16_16x16x(64|128)_{EIGHT}": _matrix(_SMALL, 16, _REUSE),
    "wmma_i32_16x16x64_iu8": _matrix(INTEGERS, 0, [addend_spec(0)], _REUSE, _CLAMP),
    "wmma_f32_16x16x128_f8f6f4": _matrix(_ANY_FORMAT, 32),
    "wmma_scale(16)?_f32_16x16x128_f8f6f4": _matrix(_ANY_FORMAT, 32, _SCALES, _REUSE),
    "wmma_f32_32x16x128_f4": _matrix(_SMALL, 32),
    "wmma_scale(16)?_f32_32x16x128_f4": _matrix(_SMALL, 32, _SCALES, _REUSE),
    r"swmmac_\w+_16x16x64_b?f16": _matrix(16, 0, SPARSE, _REUSE),
    f"swmmac_f(16|32)_16x16x128_{EIGHT}": _matrix(_SMALL, 0, SPARSE, _REUSE),
    "swmmac_i32_16x16x128_iu8": _matrix(INTEGERS, 0, SPARSE, _REUSE, _CLAMP),
}
