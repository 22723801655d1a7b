"""Operations that move data between lanes."""

from patsel.targets.amdgpu.opaque.operation import Operation
from patsel.targets.amdgpu.opaque.wires import Wire, data, field, op_sel, register

_LANE = register("src1", width=32)
_DPP = (field("dpp_ctrl", 9), field("row_mask", 4), field("bank_mask", 4), field("bound_ctrl", 1))
_ANY_OLD = data("old")._replace(role="free")
# A DPP8 instruction has one of two numbers in place of src0. The other fetches from inactive lanes too.
_DPP8 = 0xE9
_FETCHES_INACTIVE = Wire("fi", lambda reader: reader.run.field("fi", 8) ^ _DPP8, 8, "zero")
_PERMUTE = (data("vdst_in"), data("src0"), _LANE)

OPERATIONS = {
    "readfirstlane": Operation([data("src0")], keeps_uniform=True),
    "readlane": Operation([data("src0"), _LANE], keeps_uniform=True),
    "writelane": Operation([data("src0"), _LANE, data("vdst_in")]),
    "permlane64": Operation([data("src0")]),
    "permlanex?16": Operation([*_PERMUTE, register("src2", width=32), op_sel(0), op_sel(1)]),
    "permlanex?16_var": Operation([*_PERMUTE, op_sel(0), op_sel(1)]),
    "update_dpp": Operation([data("old"), data("src0"), *_DPP]),
    "mov_dpp8": Operation([_ANY_OLD, data("src0"), field("dpp8", 24), _FETCHES_INACTIVE]),
    "set_inactive": Operation([data("src0"), data("src1")], ignored=["src2"]),
    "wave_reduce_(u?min|u?max|add|sub|and|or|xor)": Operation(
        [register("src", width=32), register("strategy", width=32)]
    ),
}

# Intrinsics that are another's operation, with other operands.
VARIANTS = {
    "mov_dpp": ("update_dpp", Operation([_ANY_OLD, data("src0"), *_DPP])),
    "set_inactive_chain_arg": ("set_inactive", OPERATIONS["set_inactive"]),
}

INSTRUCTIONS = {
    "V_(READFIRSTLANE|READLANE|WRITELANE|PERMLANE\\w+|SET_INACTIVE)_B32": r"\1",
    "V_MOV_B32_dpp|V_MOV_B64_DPP_PSEUDO": "update_dpp",
    "V_MOV_B32_dpp8_gfx\\d+": "mov_dpp8",
    "(WAVE_REDUCE_[A-Z]+)_PSEUDO_[BIU]32": r"\1",
}
