"""Parameter interpolation, which reads LDS or the other lanes of a quad."""

from patsel.targets.amdgpu.uninterpreted.operand_specs import M0, field, register, single
from patsel.targets.amdgpu.uninterpreted.operation import Uninterpreted

_ATTRIBUTE = (field("attrchan", 2), field("attr", 6))
_NO_CLAMP = field("clamp", 1)._replace(role="zero")

OPERATIONS = {
    "interp_p1": Uninterpreted([register("vsrc"), *_ATTRIBUTE, M0]),
    "interp_p2": Uninterpreted([register("src0"), register("vsrc"), *_ATTRIBUTE, M0]),
    "interp_mov": Uninterpreted([field("vsrc", 2), *_ATTRIBUTE, M0]),
    "interp_p1_f16": Uninterpreted([single(0), *_ATTRIBUTE, field("high", 1), M0, _NO_CLAMP]),
    "interp_p2_f16": Uninterpreted(
        [single(2), single(0), *_ATTRIBUTE, field("high", 1), M0, _NO_CLAMP], result=16
    ),
    "interp_inreg_p(10|2)": Uninterpreted([*map(single, range(3)), _NO_CLAMP], ignored=["waitexp"]),
}

INSTRUCTIONS = {
    r"V_INTERP_(P1|P2|MOV)_F32(_16bank)?": r"interp_\1",
    r"V_INTERP_(P1|P2)(LL)?_F16": r"interp_\1_f16",
    r"V_INTERP_(P10|P2)_F32_inreg": r"interp_inreg_\1",
}
