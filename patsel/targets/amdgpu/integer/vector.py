"""The vector ALU's 32- and 64-bit integer instructions."""

import operator
from collections.abc import Callable
from functools import partial

from patsel.semantics import arithmetic as math
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.semantics.shuffle import with_sign
from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.integer import operations as ops
from patsel.targets.amdgpu.operands import computes, source, sources
from patsel.terms import FALSE, Term, ite

Function = Callable[..., Term]


def _clamped(run: Execution, wrapped: Term, exact: Term, signed: bool) -> Term:
    return ite(run.field("clamp", 1), math.saturate(exact, wrapped.width, signed), wrapped)


def _saturable(function: Function, signed: bool) -> InstructionMeaning:
    def meaning(run: Execution) -> list[Term]:
        a, b = sources(run, (32, 32))
        return [_clamped(run, function(a, b), math.exactly(function, a, b, signed=signed), signed)]

    return meaning


def _accumulating(product: Callable[[Term, Term], Term], signed: bool, count: int) -> InstructionMeaning:
    """`product` gives an exact, signed number. A third source is added to it."""

    def meaning(run: Execution) -> list[Term]:
        a, b, *addend = sources(run, (32,) * count)
        exact = product(a, b)
        wrapped = exact.zext(32)
        for c in addend:
            exact, wrapped = exact + math.extend(c, exact.width, signed), wrapped + c
        return [_clamped(run, wrapped, exact, signed)]

    return meaning


def _carrying(function: Function, takes_carry: bool, reverse: bool = False) -> InstructionMeaning:
    def meaning(run: Execution) -> list[Term]:
        a, b = sources(run, (32, 32))[:: -1 if reverse else 1]
        carry = lanes.read_mask(run, "src2") if takes_carry else FALSE
        exact = function(function(a.zext(34), b.zext(34)), carry.zext(34))
        result = _clamped(run, function(function(a, b), carry.zext(32)), exact, False)
        return [result, *lanes.write_mask(run, exact.bit(32), after=1)]

    return meaning


def _wide_mad(signed: bool, run: Execution) -> list[Term]:
    a, b, c = sources(run, (32, 32, 64), signed)
    product = math.full_product(a, b, signed)
    exact = math.exactly(operator.add, product, c, signed=signed)
    return [_clamped(run, product + c, exact, signed), *lanes.write_mask(run, exact.bit(64), after=1)]


def _select(run: Execution) -> list[Term]:
    def modified(index: int) -> Term:
        value, modifiers = source(run, index, 32), run.field(f"src{index}_modifiers", 2)
        return with_sign(value, (value.sign & ~modifiers.bit(1)) ^ modifiers.bit(0))

    return [ite(lanes.read_mask(run, "src2"), modified(1), modified(0))]


def _reverse(function: Function) -> Function:
    return lambda a, b: function(b, a)


def _shifts(width: int) -> dict[str, InstructionMeaning]:
    shifts: list[tuple[str, str, Function]] = [
        ("LSHL", "B", ops.shift_left),
        ("LSHR", "B", partial(ops.shift_right, signed=False)),
        ("ASHR", "I", partial(ops.shift_right, signed=True)),
    ]
    return {
        **{f"{name}_{t}{width}": computes(f, width, 32, signed=t == "I") for name, t, f in shifts},
        **{
            f"{name}REV_{t}{width}": computes(_reverse(f), 32, width, signed=t == "I")
            for name, t, f in shifts
        },
    }


def _ternary(function: Function) -> InstructionMeaning:
    return computes(function, 32, 32, 32)


def _by_sign(signed: bool) -> dict[str, InstructionMeaning]:
    t = "I" if signed else "U"
    low, high = partial(math.minimum, signed=signed), partial(math.maximum, signed=signed)
    product = partial(ops.product24, signed=signed, width=64)
    return {
        f"ADD_{t}32": _saturable(operator.add, signed),
        f"SUB_{t}32": _saturable(operator.sub, signed),
        f"MIN_{t}32": computes(low, 32, 32),
        f"MAX_{t}32": computes(high, 32, 32),
        f"MIN3_{t}32": _ternary(partial(ops.minimum3, signed=signed)),
        f"MAX3_{t}32": _ternary(partial(ops.maximum3, signed=signed)),
        f"MED3_{t}32": _ternary(partial(ops.median, signed=signed)),
        f"MINMAX_{t}32": _ternary(lambda a, b, c: high(low(a, b), c)),
        f"MAXMIN_{t}32": _ternary(lambda a, b, c: low(high(a, b), c)),
        f"BFE_{t}32": _ternary(lambda a, offset, width: ops.field(a, offset, width.zext(5), signed)),
        f"MUL_LO_{t}32": computes(operator.mul, 32, 32),
        f"MUL_HI_{t}32": computes(partial(math.high_product, signed=signed), 32, 32),
        f"MUL_{t}32_{t}24": _accumulating(product, signed, 2),
        f"MAD_{t}32_{t}24": _accumulating(product, signed, 3),
        f"MUL_HI_{t}32_{t}24": computes(lambda a, b: product(a, b).extract(32, 32), 32, 32),
        f"MAD_{t}64_{t}32": partial(_wide_mad, signed),
    }


_BY_NAME: dict[str, InstructionMeaning] = {
    **_by_sign(True),
    **_by_sign(False),
    **_shifts(32),
    **_shifts(64),
    "MOV_B32": computes(lambda a: a, 32),
    "MOV_B64": computes(lambda a: a, 64),
    "MOV_B64_PSEUDO": computes(lambda a: a, 64),
    "CNDMASK_B32": _select,
    "NOT_B32": computes(operator.invert, 32),
    "BFREV_B32": computes(Term.reverse, 32),
    "FFBH_U32": computes(ops.first_from_top, 32),
    "FFBH_I32": computes(ops.first_unlike_sign, 32),
    "FFBL_B32": computes(ops.first_from_bottom, 32),
    "AND_B32": computes(operator.and_, 32, 32),
    "OR_B32": computes(operator.or_, 32, 32),
    "XOR_B32": computes(operator.xor, 32, 32),
    "XNOR_B32": computes(lambda a, b: ~(a ^ b), 32, 32),
    "BFM_B32": computes(partial(ops.field_mask, width=32), 32, 32),
    "BCNT_U32_B32": computes(lambda a, b: a.popcount() + b, 32, 32),
    "SUBREV_U32": _saturable(_reverse(operator.sub), False),
    "ADD_CO_U32": _carrying(operator.add, takes_carry=False),
    "SUB_CO_U32": _carrying(operator.sub, takes_carry=False),
    "SUBREV_CO_U32": _carrying(operator.sub, takes_carry=False, reverse=True),
    "ADDC_U32": _carrying(operator.add, takes_carry=True),
    "SUBB_U32": _carrying(operator.sub, takes_carry=True),
    "SUBBREV_U32": _carrying(operator.sub, takes_carry=True, reverse=True),
    "ADD_U64_PSEUDO": computes(operator.add, 64, 64),
    "SUB_U64_PSEUDO": computes(operator.sub, 64, 64),
    "BFI_B32": _ternary(ops.bit_select),
    "ALIGNBIT_B32": _ternary(math.funnel_right),
    "ALIGNBYTE_B32": _ternary(lambda high, low, count: math.funnel_right(high, low, count << 3)),
    "PERM_B32": _ternary(ops.permute),
    "LERP_U8": _ternary(ops.interpolate),
    "SAD_U8": _accumulating(partial(ops.distances, size=8), False, 3),
    "SAD_U16": _accumulating(partial(ops.distances, size=16), False, 3),
    "SAD_U32": _accumulating(partial(ops.distances, size=32), False, 3),
    "ADD3_U32": _ternary(lambda a, b, c: a + b + c),
    "OR3_B32": _ternary(lambda a, b, c: a | b | c),
    "XOR3_B32": _ternary(lambda a, b, c: a ^ b ^ c),
    "AND_OR_B32": _ternary(lambda a, b, c: (a & b) | c),
    "XAD_U32": _ternary(lambda a, b, c: (a ^ b) + c),
    "LSHL_ADD_U32": _ternary(lambda a, b, c: ops.shift_left(a, b) + c),
    "LSHL_OR_B32": _ternary(lambda a, b, c: ops.shift_left(a, b) | c),
    "ADD_LSHL_U32": _ternary(lambda a, b, c: ops.shift_left(a + b, c)),
}

INSTRUCTIONS = {f"V_{name}": meaning for name, meaning in _BY_NAME.items()}
