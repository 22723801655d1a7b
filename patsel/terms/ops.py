"""The operations of the term language, and what each computes.

Every operation is total, with SMT-LIB's answers for a zero divisor and an oversized shift.
"""

import operator
from collections.abc import Callable
from enum import StrEnum, auto
from functools import lru_cache, partial
from typing import NamedTuple

from patsel.terms import ieee
from patsel.terms.ieee import Format, Rounding


class Op(StrEnum):
    CONST = auto()  # `value`
    VAR = auto()  # `name`
    NOT = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    ADD = auto()
    SUB = auto()
    MUL = auto()
    UDIV = auto()
    UREM = auto()
    SDIV = auto()
    SREM = auto()
    SHL = auto()
    LSHR = auto()
    ASHR = auto()
    EQ = auto()
    ULT = auto()
    SLT = auto()
    ITE = auto()
    EXTRACT = auto()  # `width` bits, from bit `value` up.
    CONCAT = auto()  # The high part, then the low.
    ZEXT = auto()
    SEXT = auto()
    POPCOUNT = auto()
    CLZ = auto()  # The width, for zero.
    CTZ = auto()
    REVERSE = auto()
    # On floats, as `ieee` computes them. `value` is a packed `FloatParams`.
    FADD = auto()
    FMUL = auto()
    FDIV = auto()
    FMA = auto()
    FSQRT = auto()
    FSCALE = auto()  # The second operand is a signed integer of any width.
    FINTEGRAL = auto()
    FCONVERT = auto()
    FFROM_INT = auto()  # From a signed integer.
    FTO_INT = auto()  # To a signed integer, saturating. A NaN gives 0.


class FloatParams(NamedTuple):
    """The formats and the rounding mode of a float operation, which its term packs into `value`."""

    exponent: int  # How many bits of the result are exponent.
    mode: Rounding = Rounding.EVEN
    source: int = 0  # How many bits of a conversion's operand are exponent.

    @property
    def packed(self) -> int:
        return self.exponent | self.mode << 8 | self.source << 16

    @staticmethod
    def of(value: int) -> "FloatParams":
        return FloatParams(value & 255, Rounding(value >> 8 & 255), value >> 16)


COMMUTATIVE = frozenset({Op.AND, Op.OR, Op.XOR, Op.ADD, Op.MUL, Op.EQ, Op.FADD, Op.FMUL})
DIVISIONS = frozenset({Op.UDIV, Op.UREM, Op.SDIV, Op.SREM})
FLOAT_OPS = frozenset(op for op in Op if op.startswith("f"))
OP_BITS = {op: 1 << index for index, op in enumerate(Op)}


def mask(width: int) -> int:
    return (1 << width) - 1


def signed(value: int, width: int) -> int:
    return value - ((value >> (width - 1) & 1) << width)


def _sdiv(a: int, b: int, width: int) -> int:
    a, b = signed(a, width), signed(b, width)
    if b == 0:
        return 1 if a < 0 else -1
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _srem(a: int, b: int, width: int) -> int:
    return signed(a, width) - _sdiv(a, b, width) * signed(b, width)


@lru_cache(maxsize=1 << 12)
def function(op: Op, width: int, value: int, operand_width: int) -> Callable[..., int]:
    """The Python function that computes `op` on unsigned integers. `operand_width` is its last operand's."""
    if op in FLOAT_OPS:
        return _on_floats(op, width, FloatParams.of(value), operand_width)
    return _FUNCTIONS[op](width, mask(width), value, operand_width)


def _on_floats(op: Op, width: int, params: FloatParams, operand_width: int) -> Callable[..., int]:
    f, source = Format(width, params.exponent), Format(operand_width, params.source)
    match op:
        case Op.FSCALE:
            return lambda a, power: ieee.scale(f, params.mode, a, signed(power, operand_width))
        case Op.FCONVERT:
            return partial(ieee.convert, f, source, params.mode)
        case Op.FFROM_INT:
            return lambda a: ieee.from_integer(f, params.mode, signed(a, operand_width))
        case Op.FTO_INT:
            return lambda a: ieee.to_integer(source, width, a) & mask(width)
    return partial(_ARITHMETIC[op], f, params.mode)


_ARITHMETIC: dict[Op, Callable[..., int]] = {
    Op.FADD: ieee.add,
    Op.FMUL: ieee.multiply,
    Op.FDIV: ieee.divide,
    Op.FMA: ieee.fused,
    Op.FSQRT: ieee.square_root,
    Op.FINTEGRAL: ieee.integral,
}


# Each takes the result's width and mask, the term's `value`, and its last operand's width.
_FUNCTIONS: dict[Op, Callable[[int, int, int, int], Callable[..., int]]] = {
    Op.NOT: lambda w, m, v, n: partial(operator.xor, m),
    Op.AND: lambda w, m, v, n: operator.and_,
    Op.OR: lambda w, m, v, n: operator.or_,
    Op.XOR: lambda w, m, v, n: operator.xor,
    Op.ADD: lambda w, m, v, n: lambda a, b: (a + b) & m,
    Op.SUB: lambda w, m, v, n: lambda a, b: (a - b) & m,
    Op.MUL: lambda w, m, v, n: lambda a, b: (a * b) & m,
    Op.UDIV: lambda w, m, v, n: lambda a, b: a // b if b else m,
    Op.UREM: lambda w, m, v, n: lambda a, b: a % b if b else a,
    Op.SDIV: lambda w, m, v, n: lambda a, b: _sdiv(a, b, w) & m,
    Op.SREM: lambda w, m, v, n: lambda a, b: _srem(a, b, w) & m,
    Op.SHL: lambda w, m, v, n: lambda a, b: (a << b) & m if b < w else 0,
    Op.LSHR: lambda w, m, v, n: lambda a, b: a >> b if b < w else 0,
    Op.ASHR: lambda w, m, v, n: lambda a, b: (signed(a, w) >> min(b, w)) & m,
    Op.EQ: lambda w, m, v, n: lambda a, b: 1 if a == b else 0,
    Op.ULT: lambda w, m, v, n: lambda a, b: 1 if a < b else 0,
    Op.SLT: lambda w, m, v, n: lambda a, b: int(signed(a, n) < signed(b, n)),
    Op.ITE: lambda w, m, v, n: lambda c, a, b: a if c else b,
    Op.EXTRACT: lambda w, m, v, n: lambda a: (a >> v) & m,
    Op.CONCAT: lambda w, m, v, n: lambda a, b: a << n | b,
    Op.ZEXT: lambda w, m, v, n: operator.pos,
    Op.SEXT: lambda w, m, v, n: lambda a: signed(a, n) & m,
    Op.POPCOUNT: lambda w, m, v, n: lambda a: a.bit_count(),
    Op.CLZ: lambda w, m, v, n: lambda a: w - a.bit_length(),
    Op.CTZ: lambda w, m, v, n: lambda a: (a & -a).bit_length() - 1 if a else w,
    Op.REVERSE: lambda w, m, v, n: lambda a: int(f"{a:0{w}b}"[::-1], 2),
}
