"""Models of `APFloat`, as the bits of an IEEE format."""

from collections.abc import Callable

from patsel.cxx import bits
from patsel.cxx.models import Models
from patsel.cxx.values import APFloat
from patsel.terms import Term, floats, ite, mask
from patsel.terms.ieee import Format

EXPONENT_BITS = {name: format.exponent for name, format in floats.FORMATS.items()}

APFLOAT = Models()


def fields(x: APFloat) -> tuple[Term, Term]:
    """The exponent and the fraction."""
    fraction = x.term.width - 1 - x.exponent
    return x.term.extract(fraction, x.exponent), x.term.extract(0, fraction)


def _is_exactly(x: APFloat, number: float) -> Term:
    return x.term.eq(floats.number(Format(x.term.width, x.exponent), number))


def _exact_log2(x: APFloat) -> Term:
    """Return log2 of the magnitude, or `INT_MIN` if the magnitude is not a power of two."""
    exponent, fraction = fields(x)
    bias = mask(x.exponent - 1)
    normal = exponent.zext(32) - bias
    subnormal = fraction.ctz().zext(32) + (1 - bias - fraction.width)
    exact = ite(exponent.eq(0), bits.is_power_of_2(fraction), exponent.ne(-1) & fraction.eq(0))
    return ite(exact, ite(exponent.eq(0), subnormal, normal), 1 << 31)


def _test(names: str, model: Callable[[Term, Term, Term], Term]) -> None:
    APFLOAT.add(names, "APFloat -> bool", lambda x: model(x.term.sign, *fields(x)))


_test("isNegative", lambda s, e, f: s)
_test("isZero", lambda s, e, f: e.eq(0) & f.eq(0))
_test("isNonZero", lambda s, e, f: e.ne(0) | f.ne(0))
_test("isPosZero", lambda s, e, f: ~s & e.eq(0) & f.eq(0))
_test("isNegZero", lambda s, e, f: s & e.eq(0) & f.eq(0))
_test("isInfinity", lambda s, e, f: e.eq(-1) & f.eq(0))
_test("isPosInfinity", lambda s, e, f: ~s & e.eq(-1) & f.eq(0))
_test("isNegInfinity", lambda s, e, f: s & e.eq(-1) & f.eq(0))
_test("isNaN", lambda s, e, f: e.eq(-1) & f.ne(0))
_test("isSignaling", lambda s, e, f: e.eq(-1) & f.ne(0) & ~f.sign)
_test("isFinite", lambda s, e, f: e.ne(-1))
_test("isFiniteNonZero", lambda s, e, f: e.ne(-1) & (e.ne(0) | f.ne(0)))
_test("isDenormal", lambda s, e, f: e.eq(0) & f.ne(0))
_test("isNormal", lambda s, e, f: e.ne(0) & e.ne(-1))
APFLOAT.add("bitcastToAPInt", "APFloat -> ap", lambda x: x.term)
APFLOAT.add("isExactlyValue", "APFloat Double -> bool", lambda x, real: _is_exactly(x, real.number))
APFLOAT.add("isExactlyValue", "APFloat n -> bool", lambda x, whole: _is_exactly(x, float(whole)))
APFLOAT.add("getExactLog2Abs", "APFloat -> i32", _exact_log2)
APFLOAT.add("getExactLog2", "APFloat -> i32", lambda x: ite(~x.term.sign, _exact_log2(x), 1 << 31))
