"""Parameter interpolation, which reads LDS or the other lanes of a quad."""

from functools import partial

from patsel.semantics.context import ProofContext
from patsel.targets.amdgpu.floats.operand_access import half_of
from patsel.targets.amdgpu.uninterpreted.operand_specs import M0, OperandSpec, field, half, register, single
from patsel.targets.amdgpu.uninterpreted.operation import Uninterpreted
from patsel.targets.amdgpu.uninterpreted.refutation import Operands
from patsel.terms import FALSE

_ATTRIBUTE = (field("attrchan", 2), field("attr", 6))
_NO_CLAMP = field("clamp", 1)._replace(role="zero")


def _halves_picked(names: list[str], _: ProofContext, operands: Operands) -> Operands:
    return {"high": FALSE, **{name: half_of(operands[name], operands["high"]).zext(32) for name in names}}


def _of_halves(indices: tuple[int, ...], result: int = 0) -> Uninterpreted:
    """The instruction reads a half of these sources. The intrinsic has pairs, and a bit that picks."""

    def source(index: int) -> OperandSpec:
        picked = OperandSpec(f"src{index}", lambda reader: half(index).read(reader).zext(32), 32)
        return picked if index in indices else single(index)

    specs = [*map(source, range(3)), OperandSpec("high", lambda _: FALSE, 1, "immediate"), _NO_CLAMP]
    masked = partial(_halves_picked, [f"src{index}" for index in indices])
    return Uninterpreted(specs, ignored=["waitexp"], result=result, masked=masked)


OPERATIONS = {
    "interp_p1": Uninterpreted([register("vsrc"), *_ATTRIBUTE, M0]),
    "interp_p2": Uninterpreted([register("src0"), register("vsrc"), *_ATTRIBUTE, M0]),
    "interp_mov": Uninterpreted([field("vsrc", 2), *_ATTRIBUTE, M0]),
    "interp_p1_f16": Uninterpreted([single(0), *_ATTRIBUTE, field("high", 1), M0, _NO_CLAMP]),
    "interp_p2_f16": Uninterpreted(
        [single(2), single(0), *_ATTRIBUTE, field("high", 1), M0, _NO_CLAMP], result=16
    ),
    "interp_inreg_p(10|2)": Uninterpreted([*map(single, range(3)), _NO_CLAMP], ignored=["waitexp"]),
    "interp_(inreg_p10|p10_rtz)_f16": _of_halves((0, 2)),
    "interp_(inreg_p2|p2_rtz)_f16": _of_halves((0,), result=16),
}

INSTRUCTIONS = {
    r"V_INTERP_(P1|P2|MOV)_F32(_16bank)?": r"interp_\1",
    r"V_INTERP_(P1|P2)(LL)?_F16": r"interp_\1_f16",
    r"V_INTERP_(P10|P2)_F32_inreg": r"interp_inreg_\1",
    r"V_INTERP_(P10|P2)_F16_F32_inreg(_t16|_fake16)?": r"interp_inreg_\1_f16",
    r"V_INTERP_(P10|P2)_RTZ_F16_F32_inreg(_t16|_fake16)?": r"interp_\1_rtz_f16",
}
