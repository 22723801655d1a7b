"""Operations that move data between lanes."""

import operator
from collections.abc import Callable
from functools import partial

from patsel.semantics.arithmetic import maximum, minimum
from patsel.semantics.context import ProofContext
from patsel.targets.amdgpu.subtargets import wave_size
from patsel.targets.amdgpu.uninterpreted import lane_moves
from patsel.targets.amdgpu.uninterpreted.operand_specs import OperandSpec, data, field, op_sel, register
from patsel.targets.amdgpu.uninterpreted.operation import UninterpretedOperation
from patsel.targets.amdgpu.uninterpreted.refutation import Operands
from patsel.terms import Term

_LANE = register("src1", width=32)
_DPP = (field("dpp_ctrl", 9), field("row_mask", 4), field("bank_mask", 4), field("bound_ctrl", 1))
_ANY_OLD = data("old")._replace(role="free")
# A DPP8 instruction has one of two numbers in place of src0. The other fetches from inactive lanes too.
_DPP8 = 0xE9
_FETCHES_INACTIVE = OperandSpec("fi", lambda reader: reader.run.field("fi", 8) ^ _DPP8, 8, "zero")
_PERMUTE = (data("vdst_in"), data("src0"), _LANE)


def _in_wave(context: ProofContext, operands: Operands) -> Operands:
    return {"src1": operands["src1"] & wave_size(context) - 1}


def _in_row(_: ProofContext, operands: Operands) -> Operands:
    return {"src1": operands["src1"] & 15}


def _rows(context: ProofContext, operands: Operands) -> Operands:
    return {"row_mask": operands["row_mask"] & (1 << wave_size(context) // 16) - 1}


def _dpp(wires: list[OperandSpec]) -> UninterpretedOperation:
    return UninterpretedOperation([*wires, *_DPP], trimmed=_rows, shown=lane_moves.dpp)


def _permutes(name: str, crosses: bool) -> dict[str, UninterpretedOperation]:
    shown, bits = partial(lane_moves.in_row, crosses), (op_sel(0), op_sel(1))
    return {
        name: UninterpretedOperation([*_PERMUTE, register("src2", width=32), *bits], shown=shown),
        f"{name}_var": UninterpretedOperation([*_PERMUTE, *bits], trimmed=_in_row, shown=shown),
    }


_REDUCTIONS: dict[str, Callable[[Term, Term], Term]] = {
    "min": partial(minimum, signed=True),
    "max": partial(maximum, signed=True),
    "umin": partial(minimum, signed=False),
    "umax": partial(maximum, signed=False),
    "add": operator.add,
    "sub": lambda a, b: -a - b,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
_REDUCED = (register("src", width=32), register("strategy", width=32))

OPERATIONS = {
    "readfirstlane": UninterpretedOperation([data("src0")], keeps_uniform=True, shown=lane_moves.first_lane),
    "readlane": UninterpretedOperation(
        [data("src0"), _LANE], keeps_uniform=True, trimmed=_in_wave, shown=lane_moves.read_lane
    ),
    "writelane": UninterpretedOperation(
        [data("src0"), _LANE, data("vdst_in")], trimmed=_in_wave, shown=lane_moves.write_lane
    ),
    "permlane64": UninterpretedOperation([data("src0")], shown=lane_moves.other_half),
    **_permutes("permlane16", False),
    **_permutes("permlanex16", True),
    "update_dpp": _dpp([data("old"), data("src0")]),
    "mov_dpp8": UninterpretedOperation(
        [_ANY_OLD, data("src0"), field("dpp8", 24), _FETCHES_INACTIVE], shown=lane_moves.in_eight
    ),
    "set_inactive": UninterpretedOperation(
        [data("src0"), data("src1")], ignored=["src2"], shown=lane_moves.inactive
    ),
    **{
        f"wave_reduce_{name}": UninterpretedOperation(_REDUCED, shown=partial(lane_moves.reduced, combine))
        for name, combine in _REDUCTIONS.items()
    },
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
