"""Operations that move data between lanes."""

from patsel.semantics.context import Context
from patsel.targets.amdgpu.opaque.operation import Operation
from patsel.targets.amdgpu.opaque.scenarios import Operands, Scenario
from patsel.targets.amdgpu.opaque.wires import Wire, data, field, op_sel, register
from patsel.targets.amdgpu.subtargets import wave_size
from patsel.terms import FALSE

_LANE = register("src1", width=32)
_DPP = (field("dpp_ctrl", 9), field("row_mask", 4), field("bank_mask", 4), field("bound_ctrl", 1))
_ANY_OLD = data("old")._replace(role="free")
# A DPP8 instruction has one of two numbers in place of src0. The other fetches from inactive lanes too.
_DPP8 = 0xE9
_FETCHES_INACTIVE = Wire("fi", lambda reader: reader.run.field("fi", 8) ^ _DPP8, 8, "zero")
_PERMUTE = (data("vdst_in"), data("src0"), _LANE)


def _in_wave(context: Context, operands: Operands) -> Operands:
    return {"src1": operands["src1"] & wave_size(context) - 1}


def _in_row(_: Context, operands: Operands) -> Operands:
    return {"src1": operands["src1"] & 15}


def _rows(context: Context, operands: Operands) -> Operands:
    return {"row_mask": operands["row_mask"] & (1 << wave_size(context) // 16) - 1}


def _dpp(wires: list[Wire]) -> Operation:
    # A lane keeps its old value if it is masked off, or if its source is idle and `bound_ctrl` is clear.
    scenario = Scenario(
        fallback="old",
        falls_back=lambda o: o["row_mask"].zext(2).ne(3) | o["bank_mask"].ne(15) | ~o["bound_ctrl"],
        moves=lambda o: o["row_mask"].ne(0) & o["bank_mask"].ne(0),
    )
    return Operation([*wires, *_DPP], trimmed=_rows, scenario=scenario)


# The two bits fetch from an idle lane, or take it as 0. With neither, the old value stays.
_PERMUTED = Scenario(fallback="vdst_in", falls_back=lambda o: ~o["op_sel 0"] & ~o["op_sel 1"])

OPERATIONS = {
    "readfirstlane": Operation([data("src0")], keeps_uniform=True),
    "readlane": Operation([data("src0"), _LANE], keeps_uniform=True, trimmed=_in_wave),
    "writelane": Operation(
        [data("src0"), _LANE, data("vdst_in")], trimmed=_in_wave, scenario=Scenario(fallback="vdst_in")
    ),
    "permlane64": Operation([data("src0")]),
    "permlanex?16": Operation(
        [*_PERMUTE, register("src2", width=32), op_sel(0), op_sel(1)], scenario=_PERMUTED
    ),
    "permlanex?16_var": Operation([*_PERMUTE, op_sel(0), op_sel(1)], trimmed=_in_row, scenario=_PERMUTED),
    "update_dpp": _dpp([data("old"), data("src0")]),
    "mov_dpp8": Operation(
        [_ANY_OLD, data("src0"), field("dpp8", 24), _FETCHES_INACTIVE],
        scenario=Scenario(fallback="old", falls_back=lambda _: FALSE),
    ),
    "set_inactive": Operation(
        [data("src0"), data("src1")], ignored=["src2"], scenario=Scenario(fallback="src1")
    ),
    "wave_reduce_(u?min|u?max|add|sub|and|or|xor)": Operation(
        [register("src", width=32), register("strategy", width=32)], scenario=Scenario(lambda o: [o["src"]])
    ),
}

# Intrinsics that are another's operation, with other operands.
VARIANTS = {
    "mov_dpp": ("update_dpp", _dpp([_ANY_OLD, data("src0")])),
    "set_inactive_chain_arg": ("set_inactive", OPERATIONS["set_inactive"]),
}

INSTRUCTIONS = {
    "V_(READFIRSTLANE|READLANE|WRITELANE|PERMLANE\\w+|SET_INACTIVE)_B32": r"\1",
    "V_MOV_B32_dpp|V_MOV_B64_DPP_PSEUDO": "update_dpp",
    "V_MOV_B32_dpp8_gfx\\d+": "mov_dpp8",
    "(WAVE_REDUCE_[A-Z]+)_PSEUDO_[BIU]32": r"\1",
}
