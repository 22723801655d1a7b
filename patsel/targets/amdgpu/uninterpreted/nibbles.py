"""gfx1250's operations on 4-bit elements, which no document at hand describes."""

from patsel.targets.amdgpu.uninterpreted.operand_specs import register
from patsel.targets.amdgpu.uninterpreted.operation import Uninterpreted

OPERATIONS = {
    "sat_pk4_(i4_i8|u4_u8)": Uninterpreted([register("src0", width=32)], result=16),
    "perm_pk16_b[468]_u4": Uninterpreted([register(f"src{index}") for index in range(3)]),
}

INSTRUCTIONS = {r"V_(SAT_PK4_\w+?|PERM_PK16_\w+?)(_t16|_fake16)?": r"\1"}
