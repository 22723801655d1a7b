"""The vector ALU's integer instructions: each family in its forms, and those that use lane masks."""

import operator
from functools import partial

from patsel.semantics import arithmetic as math
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.targets.amdgpu import halves, lanes
from patsel.targets.amdgpu.integer import operations as ops
from patsel.targets.amdgpu.integer.families import OPERATIONS
from patsel.targets.amdgpu.integer.operand_access import IntOperandAccess, TermFunction, clamped, saturates
from patsel.targets.amdgpu.operands import sources
from patsel.terms import FALSE, Term, const, ite

_PACKED = [
    *(f"{name}_{t}16" for name in ("ADD", "SUB", "MIN", "MAX", "MAD", "MIN3", "MAX3") for t in "IU"),
    *("MUL_LO_U16", "LSHLREV_B16", "LSHRREV_B16", "ASHRREV_I16"),
]


def _carrying(function: TermFunction, takes_carry: bool, reverse: bool = False) -> InstructionMeaning:
    def meaning(run: Execution) -> list[Term]:
        a, b = sources(run, (32, 32))[:: -1 if reverse else 1]
        carry = lanes.read_mask(run, "src2") if takes_carry else FALSE
        exact = function(function(a.zext(34), b.zext(34)), carry.zext(34))
        result = clamped(saturates(run), function(function(a, b), carry.zext(32)), exact, False)
        return [result, *lanes.write_mask(run, exact.bit(32), after=1)]

    return meaning


def _wide_mad(signed: bool, run: Execution) -> list[Term]:
    a, b, c = sources(run, (32, 32, 64), signed)
    product = math.full_product(a, b, signed)
    exact = math.exactly(operator.add, product, c, signed=signed)
    result = clamped(saturates(run), product + c, exact, signed)
    if "_gfx11" not in run.instruction.name and run.context.fact("hasMADIntraFwdBug()"):
        # The erratum strikes if the result overlaps a source. Only the `_gfx11` form rules that out.
        result = run.context.new_input(f"{run.instruction.name} (MADIntraFwdBug)", 64)
    return [result, *lanes.write_mask(run, exact.bit(64), after=1)]


def _select(width: int, run: Execution) -> list[Term]:
    access = IntOperandAccess(run)

    def modified(index: int) -> Term:
        return halves.signed_by(access.bits(index, width), halves.modifiers(run, index))

    return [access.register(ite(lanes.read_mask(run, "src2"), modified(1), modified(0)))]


def _by_table(width: int, run: Execution) -> list[Term]:
    access = IntOperandAccess(run)
    return [access.register(ops.by_table(run.field("bitop3", 8), *access.sources((width,) * 3)))]


def _wide_shift_add(run: Execution) -> list[Term]:
    access = IntOperandAccess(run)
    a, count, b = access.sources((64, 32, 64))
    # The manual supports counts up to 4. Its text and its pseudocode disagree on larger ones.
    access.unspecified_if(count.ugt(4))
    return [access.register((a << count.zext(64)) + b)]


def count_below(lane: Term, low: int, mask: Term, addend: Term) -> Term:
    """`mask` has a bit for each of the 32 lanes from `low` up. Counts those set for lanes below `lane`."""
    below = (const(1, 64) << lane.zext(64)) - 1
    return (mask & below.extract(low, 32)).popcount() + addend


def _count_below(low: int, run: Execution) -> list[Term]:
    return [count_below(lanes.index(run.context), low, *sources(run, (32, 32)))]


_BY_NAME: dict[str, InstructionMeaning] = {
    **OPERATIONS,
    **{f"PK_{name}": OPERATIONS[name].packed for name in _PACKED},
    **{f"{name}_NC_U16": OPERATIONS[f"{name}_U16"] for name in ("ADD", "SUB")},
    **{f"CNDMASK_B{width}": partial(_select, width) for width in (16, 32)},
    **{f"BITOP3_B{width}": partial(_by_table, width) for width in (16, 32)},
    "ADD_CO_U32": _carrying(operator.add, takes_carry=False),
    "SUB_CO_U32": _carrying(operator.sub, takes_carry=False),
    "SUBREV_CO_U32": _carrying(operator.sub, takes_carry=False, reverse=True),
    "ADDC_U32": _carrying(operator.add, takes_carry=True),
    "SUBB_U32": _carrying(operator.sub, takes_carry=True),
    "SUBBREV_U32": _carrying(operator.sub, takes_carry=True, reverse=True),
    "MAD_I64_I32": partial(_wide_mad, True),
    "MAD_U64_U32": partial(_wide_mad, False),
    "LSHL_ADD_U64": _wide_shift_add,
    "MBCNT_LO_U32_B32": partial(_count_below, 0),
    "MBCNT_HI_U32_B32": partial(_count_below, 32),
}

INSTRUCTIONS = {f"V_{name}": meaning for name, meaning in _BY_NAME.items()}
