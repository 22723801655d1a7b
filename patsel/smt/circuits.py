"""The operations that SMT-LIB lacks, or leaves unspecified for some operands, in terms of the others."""

from collections.abc import Callable, Sequence

from patsel.terms import Op, Term, concat, const, floats, ite
from patsel.terms.ieee import Format
from patsel.terms.ops import FloatParams


def _bits(a: Term) -> list[Term]:
    """Lowest first."""
    return [a.bit(index) for index in range(a.width)]


def _count_ones(bits: Sequence[Term], width: int) -> Term:
    """A tree of narrow adders is far easier on a solver than a chain of wide ones."""
    if len(bits) == 1:
        return bits[0].zext(width)
    needed, half = len(bits).bit_length(), len(bits) // 2
    return (_count_ones(bits[:half], needed) + _count_ones(bits[half:], needed)).zext(width)


def _zeros_before_one(bits: Sequence[Term]) -> Term:
    count = const(len(bits), len(bits).bit_length())
    for index in reversed(range(len(bits))):
        count = ite(bits[index], count.like(index), count)
    return count.zext(len(bits))


def _to_integer(term: Term, a: Term) -> Term:
    f, width = Format(a.width, FloatParams.of(term.value).source), term.width
    magnitude, size, point = a.zext(f.width - 1), max(width, f.width) + 1, f.bias + f.fraction
    exponent = magnitude.lshr(f.fraction).zext(size)
    digits = a.zext(f.fraction).zext(size) | 1 << f.fraction
    shift = exponent - point
    whole = ite(exponent.uge(point), digits << shift, digits.lshr(-shift))
    highest = const((1 << width - 1) - 1, width)
    beyond = magnitude.uge(min((f.bias + width - 1) << f.fraction, f.infinity))
    number = ite(beyond, ite(a.sign, ~highest, highest), ite(a.sign, -whole, whole).zext(width))
    return ite(floats.is_nan(f, a), term.like(0), number)


def _scale(term: Term, a: Term, power: Term) -> Term:
    """Adds to the exponent in a format where no value is denormal or overflows, then rounds once."""
    params = FloatParams.of(term.value)
    f = Format(a.width, params.exponent)
    reach = 2 * f.bias + f.width
    spare = (4 * reach).bit_length() + 1 - f.exponent
    wide = Format(f.width + spare, f.exponent + spare)
    power = power.sext(power.width + wide.width)
    power = ite(power.sgt(reach), power.like(reach), ite(power.slt(-reach), power.like(-reach), power))
    scaled = floats.convert(wide, f, a) + (power.zext(wide.width) << f.fraction)
    is_special = floats.is_zero(a) | ~floats.is_finite(f, a)
    return ite(is_special, floats.plain_nan(f, a), floats.convert(f, wide, scaled, params.mode))


# Each takes the term, and then its operands.
CIRCUITS: dict[Op, Callable[..., Term]] = {
    Op.POPCOUNT: lambda _, a: _count_ones(_bits(a), a.width),
    Op.CLZ: lambda _, a: _zeros_before_one(_bits(a)[::-1]),
    Op.CTZ: lambda _, a: _zeros_before_one(_bits(a)),
    Op.REVERSE: lambda _, a: concat(*_bits(a)),
    Op.FTO_INT: _to_integer,
    Op.FSCALE: _scale,
}
