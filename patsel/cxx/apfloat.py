"""Models of `APFloat`, as the bits of an IEEE format."""

from collections.abc import Callable
from functools import partial

from patsel.cxx import bits
from patsel.cxx.models import Models
from patsel.cxx.run import Run
from patsel.cxx.values import APFloat, Name, Untranslatable
from patsel.terms import FALSE, Term, floats, ite, mask
from patsel.terms.ieee import Format

EXPONENT_BITS = {name: format.exponent for name, format in floats.FORMATS.items()}

# LLVM's name for each format, by its width and its exponent's.
_SEMANTICS = {(16, 5): "IEEEhalf", (16, 8): "BFloat", (32, 8): "IEEEsingle", (64, 11): "IEEEdouble"}

APFLOAT = Models()
FLOAT_STATICS = Models()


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


def _semantics(name: str) -> Name:
    """A format, which is also its own enumerator."""
    return Name(f"APFloatBase::S_{name}")


def _from_bits(run: Run, semantics: Name, bits: Term) -> APFloat:
    for (width, exponent), name in _SEMANTICS.items():
        if (_semantics(name), width) == (semantics, bits.width):
            return APFloat(bits, exponent)
    run.require(FALSE, f"makes an `APFloat` of another size from {bits.width} bits")
    raise Untranslatable(f"no model of an `APFloat` of {bits.width} bits in `{semantics.text}`")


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
APFLOAT.add("getSemantics", "APFloat -> any", lambda x: _semantics(_SEMANTICS[x.term.width, x.exponent]))
FLOAT_STATICS.add("APFloat", "run Name ap -> any", _from_bits)
FLOAT_STATICS.add("APFloat::SemanticsToEnum", "Name -> any", lambda semantics: semantics)
for _name in _SEMANTICS.values():
    FLOAT_STATICS.add(f"APFloat::{_name} APFloatBase::{_name}", "-> any", partial(_semantics, _name))
