"""Float operations as Z3 expressions, from bit vectors to bit vectors.

Z3 leaves the bits of a NaN and an out-of-range conversion unspecified, so this module defines both.
"""

from typing import Any, TypeAlias

import z3

from patsel.terms.ieee import Format, Rounding
from patsel.terms.ops import FloatParams, Op
from patsel.terms.term import Term

Z3Expr: TypeAlias = Any

_MODES = {
    Rounding.ZERO: z3.RTZ,
    Rounding.EVEN: z3.RNE,
    Rounding.UP: z3.RTP,
    Rounding.DOWN: z3.RTN,
    Rounding.AWAY: z3.RNA,
}
_ARITHMETIC = {
    Op.FADD: z3.fpAdd,
    Op.FMUL: z3.fpMul,
    Op.FDIV: z3.fpDiv,
    Op.FMA: z3.fpFMA,
    Op.FSQRT: z3.fpSqrt,
    Op.FINTEGRAL: z3.fpRoundToIntegral,
}


def lower(term: Term, args: list[Z3Expr]) -> Z3Expr:
    params = FloatParams.of(term.value)
    f, source = Format(term.width, params.exponent), Format(term.args[0].width, params.source)
    mode = _MODES[params.mode]()
    match term.op:
        case Op.FTO_INT:
            return _to_integer(source, args[0], term.width)
        case Op.FCONVERT:
            result = z3.fpFPToFP(mode, _read(source, args[0]), _sort(f))
        case Op.FFROM_INT:
            result = z3.fpSignedToFP(mode, z3.SignExt(1, args[0]), _sort(f))
        case Op.FSCALE:
            result = _scale(f, mode, *args)
        case _:
            result = _ARITHMETIC[term.op](mode, *(_read(f, arg) for arg in args))
    return z3.If(z3.fpIsNaN(result), z3.BitVecVal(f.nan, f.width), z3.fpToIEEEBV(result))


def _sort(f: Format) -> Z3Expr:
    return z3.FPSort(f.exponent, f.fraction + 1)


def _read(f: Format, bits: Z3Expr) -> Z3Expr:
    return z3.fpBVToFP(bits, _sort(f))


def _resize(bits: Z3Expr, width: int) -> Z3Expr:
    spare = width - bits.size()
    return z3.ZeroExt(spare, bits) if spare >= 0 else z3.Extract(width - 1, 0, bits)


def _to_integer(f: Format, a: Z3Expr, width: int) -> Z3Expr:
    magnitude, negative = z3.Extract(f.width - 2, 0, a), a < 0
    size = max(width, f.width) + 1
    exponent = _resize(z3.LShR(magnitude, f.fraction), size)
    digits = _resize(z3.Extract(f.fraction - 1, 0, a), size) | (1 << f.fraction)
    point = f.bias + f.fraction
    whole = z3.If(z3.UGE(exponent, point), digits << (exponent - point), z3.LShR(digits, point - exponent))
    highest = z3.BitVecVal((1 << (width - 1)) - 1, width)
    beyond = z3.UGE(magnitude, min((f.bias + width - 1) << f.fraction, f.infinity))
    inside = _resize(z3.If(negative, -whole, whole), width)
    number = z3.If(beyond, z3.If(negative, ~highest, highest), inside)
    return z3.If(z3.UGT(magnitude, f.infinity), z3.BitVecVal(0, width), number)


def _scale(f: Format, mode: Z3Expr, a: Z3Expr, power: Z3Expr) -> Z3Expr:
    """Adds to the exponent in a format where no value is denormal or overflows, then rounds once."""
    reach = 2 * f.bias + f.width
    spare = (4 * reach).bit_length() + 1 - f.exponent
    wide = Format(f.width + spare, f.exponent + spare)
    power = z3.SignExt(wide.width, power)
    power = _resize(z3.If(power > reach, reach, z3.If(power < -reach, -reach, power)), wide.width)
    x = _read(f, a)
    scaled = _read(wide, z3.fpToIEEEBV(z3.fpFPToFP(z3.RNE(), x, _sort(wide))) + (power << f.fraction))
    special = z3.Or(z3.fpIsNaN(x), z3.fpIsInf(x), z3.fpIsZero(x))
    return z3.If(special, x, z3.fpFPToFP(mode, scaled, _sort(f)))
