"""Operations that move data between lanes."""

from functools import partial

from patsel.semantics.arithmetic import COMBINERS
from patsel.semantics.context import ProofContext
from patsel.targets.amdgpu.subtargets import wave_size
from patsel.targets.amdgpu.uninterpreted import lane_moves
from patsel.targets.amdgpu.uninterpreted.operand_specs import OperandSpec, data, field, op_sel, register
from patsel.targets.amdgpu.uninterpreted.operation import Uninterpreted
from patsel.targets.amdgpu.uninterpreted.refutation import Operands
from patsel.terms import Term

_LANE = register("src1", width=32)
_DPP = (field("dpp_ctrl", 9), field("row_mask", 4), field("bank_mask", 4), field("bound_ctrl", 1))
_ANY_OLD = data("old")._replace(role="free")
# A DPP8 instruction encodes 0xE9 or 0xEA in place of src0. The second also fetches from inactive lanes.
_DPP8 = 0xE9
_FETCHES_INACTIVE = OperandSpec("fi", lambda reader: reader.run.field("fi", 8) ^ _DPP8, 8, "zero")
_PERMUTE = (data("vdst_in"), data("src0"), _LANE)


def _mask_lane(context: ProofContext, operands: Operands) -> Operands:
    return {"src1": operands["src1"] & wave_size(context) - 1}


def _mask_column(_: ProofContext, operands: Operands) -> Operands:
    return {"src1": operands["src1"] & 15}


def _mask_rows(context: ProofContext, operands: Operands) -> Operands:
    return {"row_mask": operands["row_mask"] & (1 << wave_size(context) // 16) - 1}


def _dpp(specs: list[OperandSpec]) -> Uninterpreted:
    return Uninterpreted([*specs, *_DPP], masked=_mask_rows, in_wave=lane_moves.dpp)


def _permutes(name: str, crosses: bool) -> dict[str, Uninterpreted]:
    in_wave, bits = partial(lane_moves.in_row, crosses), (op_sel(0), op_sel(1))
    return {
        name: Uninterpreted([*_PERMUTE, register("src2", width=32), *bits], in_wave=in_wave),
        f"{name}_var": Uninterpreted([*_PERMUTE, *bits], masked=_mask_column, in_wave=in_wave),
    }


def _first_only(_: str, operands: Operands) -> list[Term]:
    """No manual says which bits of the other operands count."""
    return [operands["src0"]]


_REDUCTIONS = COMBINERS | {"SUB": lambda a, b: -a - b}
_REDUCED = (register("src"), register("strategy", width=32))

OPERATIONS = {
    "readfirstlane": Uninterpreted([data("src0")], keeps_uniform=True, in_wave=lane_moves.first_lane),
    "readlane": Uninterpreted(
        [data("src0"), _LANE], keeps_uniform=True, masked=_mask_lane, in_wave=lane_moves.read_lane
    ),
    "writelane": Uninterpreted(
        [data("src0"), _LANE, data("vdst_in")], masked=_mask_lane, in_wave=lane_moves.write_lane
    ),
    "permlane64": Uninterpreted([data("src0")], in_wave=lane_moves.other_half),
    **_permutes("permlane16", False),
    **_permutes("permlanex16", True),
    "permlane_(bcast|up|down|xor)": Uninterpreted(
        [data("src0"), _LANE, register("src2", width=32)], significant=_first_only
    ),
    "permlane_idx_gen": Uninterpreted([register("src0", width=32), _LANE], significant=lambda *_: []),
    r"cvt_scale_pk(8|16)_\w+": Uninterpreted(  # It reads its scales from other lanes.
        [register("src0"), _LANE, field("scale_sel", 4)], significant=_first_only
    ),
    "update_dpp": _dpp([data("old"), data("src0")]),
    "mov_dpp8": Uninterpreted(
        [_ANY_OLD, data("src0"), field("dpp8", 24), _FETCHES_INACTIVE], in_wave=lane_moves.in_eight
    ),
    "set_inactive": Uninterpreted(
        [data("src0"), data("src1")], ignored=["src2"], in_wave=lane_moves.inactive
    ),
    **{
        f"wave_reduce_{name.lower()}": Uninterpreted(_REDUCED, in_wave=partial(lane_moves.reduced, combine))
        for name, combine in _REDUCTIONS.items()
    },
    "wave_reduce_f(add|sub|min|max)": Uninterpreted(_REDUCED, significant=lambda _, o: [o["src"]]),
}

# Intrinsics that map to another intrinsic's event: its name, and their own operands.
VARIANTS = {
    "mov_dpp": ("update_dpp", _dpp([_ANY_OLD, data("src0")])),
    "set_inactive_chain_arg": ("set_inactive", OPERATIONS["set_inactive"]),
}

INSTRUCTIONS = {
    "V_(READFIRSTLANE|READLANE|WRITELANE|PERMLANE\\w+|SET_INACTIVE)_B32": r"\1",
    "V_MOV_B32_dpp|V_MOV_B64_DPP_PSEUDO": "update_dpp",
    "V_MOV_B32_dpp8(_gfx\\d+)?": "mov_dpp8",
    "(WAVE_REDUCE_[A-Z]+)_PSEUDO_[BIUF](32|64)": r"\1",
    r"V_(CVT_SCALE_PK\w+)": r"\1",
}
