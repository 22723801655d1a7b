"""The vector ALU's integer operations that have one result, by their instructions' names after `V_`."""

import operator
from functools import partial

from patsel.semantics import arithmetic as math
from patsel.targets.amdgpu.integer import operations as ops
from patsel.targets.amdgpu.integer.operand_access import IntOperation, TermFunction
from patsel.terms import Term, concat

_WORDS = (32, 32, 32)


def _reverse(function: TermFunction) -> TermFunction:
    return lambda a, b: function(b, a)


def _saturable(function: TermFunction, widths: tuple[int, ...], signed: bool, spare: int = 2) -> IntOperation:
    return IntOperation(function, widths, signed, partial(math.exactly, function, signed=signed, spare=spare))


def _accumulating(amount: TermFunction, widths: tuple[int, ...], signed: bool) -> IntOperation:
    """An operation that adds any third source to `amount(a, b)`, an exact signed number of over 32 bits."""

    def total(width: int, a: Term, b: Term, *addend: Term) -> Term:
        return sum((math.extend(c, width, signed) for c in addend), amount(a, b).sext(width))

    return IntOperation(partial(total, 32), widths, signed, partial(total, 64))


def _shifts(width: int) -> dict[str, IntOperation]:
    count = min(width, 32)
    shifts: list[tuple[str, str, TermFunction]] = [
        ("LSHL", "B", ops.shift_left),
        ("LSHR", "B", partial(ops.shift_right, signed=False)),
        ("ASHR", "I", partial(ops.shift_right, signed=True)),
    ]
    return {
        **{
            f"{name}_{t}{width}": IntOperation(f, (width, count), t == "I")
            for name, t, f in shifts
            if width > 16
        },
        **{
            f"{name}REV_{t}{width}": IntOperation(_reverse(f), (count, width), t == "I")
            for name, t, f in shifts
        },
    }


def _by_width(width: int) -> dict[str, IntOperation]:
    return {
        **_by_type(width, True),
        **_by_type(width, False),
        **_shifts(width),
        f"MOV_B{width}": IntOperation(lambda a: a, (width,)),
        f"NOT_B{width}": IntOperation(operator.invert, (width,)),
        f"AND_B{width}": IntOperation(operator.and_, (width, width)),
        f"OR_B{width}": IntOperation(operator.or_, (width, width)),
        f"XOR_B{width}": IntOperation(operator.xor, (width, width)),
        f"SUBREV_U{width}": _saturable(_reverse(operator.sub), (width, width), False),
        f"MUL_LO_U{width}": IntOperation(operator.mul, (width, width)),
    }


def _by_type(width: int, signed: bool) -> dict[str, IntOperation]:
    type, two, three = f"{'I' if signed else 'U'}{width}", (width,) * 2, (width,) * 3
    return {
        f"ADD_{type}": _saturable(operator.add, two, signed),
        f"SUB_{type}": _saturable(operator.sub, two, signed),
        f"MIN_{type}": IntOperation(partial(math.minimum, signed=signed), two),
        f"MAX_{type}": IntOperation(partial(math.maximum, signed=signed), two),
        f"MIN3_{type}": IntOperation(partial(ops.minimum3, signed=signed), three),
        f"MAX3_{type}": IntOperation(partial(ops.maximum3, signed=signed), three),
        f"MED3_{type}": IntOperation(partial(ops.median, signed=signed), three),
    }


def _by_sign(signed: bool) -> dict[str, IntOperation]:
    t = "I" if signed else "U"
    low, high = partial(math.minimum, signed=signed), partial(math.maximum, signed=signed)
    product = partial(ops.product24, signed=signed, width=64)
    return {
        f"MINMAX_{t}32": IntOperation(lambda a, b, c: high(low(a, b), c), _WORDS),
        f"MAXMIN_{t}32": IntOperation(lambda a, b, c: low(high(a, b), c), _WORDS),
        **{
            f"{name}_{t}64": IntOperation(pick, (64, 64), signed)
            for name, pick in (("MIN", low), ("MAX", high))
        },
        f"BFE_{t}32": IntOperation(
            lambda a, offset, width: ops.field(a, offset, width.zext(5), signed), _WORDS
        ),
        f"MUL_HI_{t}32": IntOperation(partial(math.high_product, signed=signed), (32, 32)),
        f"MUL_HI_{t}32_{t}24": IntOperation(lambda a, b: product(a, b).extract(32, 32), (32, 32)),
        f"MUL_{t}32_{t}24": _accumulating(product, (32, 32), signed),
        f"MAD_{t}32_{t}24": _accumulating(product, _WORDS, signed),
        f"MAD_{t}32_{t}16": _accumulating(
            partial(ops.product, signed=signed, width=64), (16, 16, 32), signed
        ),
        f"MAD_{t}16": _saturable(lambda a, b, c: a * b + c, (16, 16, 16), signed, spare=18),
        f"CVT_{t}32_{t}16": IntOperation(lambda a: math.extend(a, 32, signed), (16,)),
        f"CVT_PK_{t}16_{t}32": IntOperation(lambda a, b: ops.narrowed((a, b), 16, signed, signed), (32, 32)),
        f"ASHR_PK_{t}8_I32": IntOperation(
            lambda a, b, count: ops.narrowed(
                [ops.shift_right(x, count, True) for x in (a, b)], 8, True, signed
            ),
            _WORDS,
        ),
    }


def _quad(masked: bool, size: int) -> IntOperation:
    """Four sums of absolute differences, over windows a byte apart. Each has an addend of `size` bits."""

    def sums(data: Term, reference: Term, addends: Term) -> Term:
        windows = (ops.distances(data.extract(8 * n, 32), reference, 8, masked) for n in range(4))
        pairs = zip(windows, math.pieces(addends, size), strict=True)
        return concat(*reversed([total.zext(size) + addend for total, addend in pairs]))

    return IntOperation(sums, (64, 32, 4 * size))


OPERATIONS: dict[str, IntOperation] = {
    **_by_width(16),
    **_by_width(32),
    **_by_sign(True),
    **_by_sign(False),
    **_shifts(64),
    "MOV_B64": IntOperation(lambda a: a, (64,)),
    "ADD_U64": IntOperation(operator.add, (64, 64)),
    "SUB_U64": IntOperation(operator.sub, (64, 64)),
    "MUL_U64": IntOperation(operator.mul, (64, 64)),
    "MAD_U32": IntOperation(lambda a, b, c: a * b + c, _WORDS),
    "MUL_LO_I32": IntOperation(operator.mul, (32, 32)),
    "BFREV_B32": IntOperation(Term.reverse, (32,)),
    "FFBH_U32": IntOperation(ops.first_from_top, (32,)),
    "FFBH_I32": IntOperation(ops.first_unlike_sign, (32,)),
    "FFBL_B32": IntOperation(ops.first_from_bottom, (32,)),
    "PRNG_B32": IntOperation(ops.next_random, (32,)),
    "SAT_PK_U8_I16": IntOperation(lambda a: ops.narrowed(math.pieces(a, 16), 8, True, False), (32,)),
    "XNOR_B32": IntOperation(lambda a, b: ~(a ^ b), (32, 32)),
    "BFM_B32": IntOperation(partial(ops.field_mask, width=32), (32, 32)),
    "BCNT_U32_B32": IntOperation(lambda a, b: a.popcount() + b, (32, 32)),
    "BFI_B32": IntOperation(ops.bit_select, _WORDS),
    "ALIGNBIT_B32": IntOperation(math.funnel_right, _WORDS),
    "ALIGNBYTE_B32": IntOperation(lambda high, low, count: math.funnel_right(high, low, count << 3), _WORDS),
    "PERM_B32": IntOperation(ops.permute, _WORDS),
    "LERP_U8": IntOperation(ops.interpolate, _WORDS),
    **{f"SAD_U{n}": _accumulating(partial(ops.distances, size=n), _WORDS, False) for n in (8, 16, 32)},
    "SAD_HI_U8": _accumulating(lambda a, b: ops.distances(a, b, 8) << 16, _WORDS, False),
    "MSAD_U8": _accumulating(partial(ops.distances, size=8, masked=True), _WORDS, False),
    "QSAD_PK_U16_U8": _quad(masked=False, size=16),
    "MQSAD_PK_U16_U8": _quad(masked=True, size=16),
    "MQSAD_U32_U8": _quad(masked=True, size=32),
    "ADD3_U32": IntOperation(lambda a, b, c: a + b + c, _WORDS),
    "OR3_B32": IntOperation(lambda a, b, c: a | b | c, _WORDS),
    "XOR3_B32": IntOperation(lambda a, b, c: a ^ b ^ c, _WORDS),
    "AND_OR_B32": IntOperation(lambda a, b, c: (a & b) | c, _WORDS),
    "XAD_U32": IntOperation(lambda a, b, c: (a ^ b) + c, _WORDS),
    "LSHL_ADD_U32": IntOperation(lambda a, b, c: ops.shift_left(a, b) + c, _WORDS),
    "LSHL_OR_B32": IntOperation(lambda a, b, c: ops.shift_left(a, b) | c, _WORDS),
    "ADD_LSHL_U32": IntOperation(lambda a, b, c: ops.shift_left(a + b, c), _WORDS),
}
