"""Float operations that both nodes and instructions are built from."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from patsel.semantics.context import ProofContext
from patsel.semantics.float_samples import bounded
from patsel.terms import Term, any_of, concat, floats, ite
from patsel.terms.floats import is_infinite, is_nan, is_negative, is_zero, magnitude
from patsel.terms.ieee import Format, Rounding

# Pairs of a condition and the bits of the result. The first pair whose condition holds applies.
SpecialCases: TypeAlias = Sequence[tuple[Term, Term | int]]


def min_max(f: Format, a: Term, b: Term, greatest: bool, force_nan: Term) -> Term:
    """The minimum, or with `greatest` the maximum. A NaN if `force_nan` holds or both operands are NaNs."""
    a, b = sorted((a, b), key=lambda term: term.order)
    number = ite(floats.precedes(a, b) ^ greatest, a, b)
    chosen = ite(is_nan(f, a), b, ite(is_nan(f, b), a, number))
    return ite(force_nan | (is_nan(f, a) & is_nan(f, b)), a.like(f.nan), chosen)


def min_max_or_nan(f: Format, a: Term, b: Term, greatest: bool) -> Term:
    return min_max(f, a, b, greatest, floats.unordered(f, a, b))


def either_signals(f: Format, a: Term, b: Term) -> Term:
    return floats.is_signalling(f, a) | floats.is_signalling(f, b)


def relation(f: Format, a: Term, b: Term, outcomes: int) -> Term:
    """Compare floats. From the lowest, the bits of `outcomes` accept equal, greater, less, unordered."""
    tests = (floats.equal(f, a, b), floats.less(f, b, a), floats.less(f, a, b), floats.unordered(f, a, b))
    return any_of(test for bit, test in enumerate(tests) if outcomes >> bit & 1)


def in_classes(f: Format, a: Term, mask: Term) -> Term:
    return (floats.classes(f, a) & mask.zext(10)).ne(0)


def _is_ordinary(f: Format, a: Term) -> Term:
    return floats.is_finite(f, a) & ~is_zero(a)


def frexp_power(f: Format, a: Term) -> Term:
    return ite(_is_ordinary(f, a), floats.exponent_of(f, a) + 1, 0).zext(min(f.width, 32))


def frexp_fraction(f: Format, a: Term) -> Term:
    digits = a.zext(f.fraction)
    digits = ite(floats.is_tiny(f, a), digits << (digits.clz() + 1), digits)
    fraction = concat(a.sign, digits.zext(f.width - 1) | (f.bias - 1) << f.fraction)
    return ite(_is_ordinary(f, a), fraction, floats.plain_nan(f, a))


def unknown_number(
    context: ProofContext,
    name: str,
    f: Format,
    args: Sequence[Term],
    cases: SpecialCases,
    hardware: bool = False,
) -> Term:
    """An uninterpreted function: exact in `cases`, close at a few sample points, and else not a NaN."""
    label = f"the hardware's {name}" if hardware else name
    value = context.approximation(name, f, args) if hardware else None
    if value is None:
        value = context.function(f"{label} e{f.exponent}", args, f.width, opaque=f"the values of {label}")
    value = bounded(name, f, args[0], ite(is_nan(f, value), value.like(0), value), denormals=not hardware)
    for condition, special in reversed(cases):
        value = ite(condition, value.like(special), value)
    return value


def _beyond_one(f: Format, a: Term) -> Term:
    return magnitude(a).ugt(f.one)


def exponential(f: Format, a: Term) -> SpecialCases:
    return [(is_zero(a), f.one), (is_infinite(f, a), ite(a.sign, a.like(0), a))]


def logarithm(f: Format, a: Term) -> SpecialCases:
    return [(is_zero(a), f.sign | f.infinity), (a.sign, f.nan), (a.eq(f.one), 0), (is_infinite(f, a), a)]


def sine(f: Format, a: Term) -> SpecialCases:
    return [(is_zero(a), a), (is_infinite(f, a), f.nan)]


def cosine(f: Format, a: Term) -> SpecialCases:
    return [(is_zero(a), f.one), (is_infinite(f, a), f.nan)]


def hyperbolic_tangent(f: Format, a: Term) -> SpecialCases:
    return [(is_zero(a), a), (is_infinite(f, a), a & f.sign | f.one)]


def _remainder(f: Format, a: Term, b: Term) -> SpecialCases:
    return [(is_infinite(f, a) | is_zero(b), f.nan), (magnitude(a).ult(magnitude(b)), a)]


def _angle(f: Format, y: Term, x: Term) -> SpecialCases:
    return [(~x.sign & (is_zero(y) | (is_infinite(f, x) & ~is_infinite(f, y))), y & f.sign)]


def _parity(f: Format, a: Term) -> tuple[Term, Term]:
    """Whether a number is whole, and whether it is odd."""
    whole = floats.integral(f, a, Rounding.ZERO).eq(a)
    exponent = magnitude(a).lshr(f.fraction).zext(f.width)
    point = a.like(f.bias + f.fraction)
    units = (a | 1 << f.fraction).lshr(point - exponent).bit(0)
    return whole, whole & exponent.uge(f.bias) & exponent.ule(point) & units


def power(context: ProofContext, f: Format, x: Term, y: Term) -> Term:
    """C's `pow`."""
    whole, odd = _parity(f, y)
    sign = ite(x.sign & odd, x.like(f.sign), 0)
    limit = ite(_beyond_one(f, x) ^ y.sign, x.like(f.infinity), 0)
    cases: SpecialCases = [
        (is_zero(y) | x.eq(f.one), f.one),
        (floats.unordered(f, x, y) | (is_negative(x) & floats.is_finite(f, x) & ~whole), f.nan),
        (magnitude(x).eq(f.one), sign | f.one),
        (is_zero(x) | is_infinite(f, x) | is_infinite(f, y), sign | limit),
    ]
    return unknown_number(context, "pow", f, (x, y), cases)


def transcendental(
    name: str, special: Callable[..., SpecialCases], hardware: bool = False
) -> Callable[..., Term]:
    """An `unknown_number` operation that yields a NaN if any operand is one."""

    def operation(context: ProofContext, f: Format, *args: Term) -> Term:
        cases = [(any_of(is_nan(f, a) for a in args), f.nan), *special(f, *args)]
        return unknown_number(context, name, f, args, cases, hardware)

    return operation


# For each function: the number of operands, and the special cases.
SPECIAL: dict[str, tuple[int, Callable[..., SpecialCases]]] = {
    **dict.fromkeys(("exp", "exp2", "exp10"), (1, exponential)),
    **dict.fromkeys(("log", "log2", "log10"), (1, logarithm)),
    **dict.fromkeys(("sin", "tan"), (1, sine)),
    "cos": (1, cosine),
    "asin": (1, lambda f, a: [(is_zero(a), a), (_beyond_one(f, a), f.nan)]),
    "acos": (1, lambda f, a: [(a.eq(f.one), 0), (_beyond_one(f, a), f.nan)]),
    "atan": (1, lambda f, a: [(is_zero(a), a)]),
    "sinh": (1, lambda f, a: [(is_zero(a) | is_infinite(f, a), a)]),
    "cosh": (1, lambda f, a: [(is_zero(a), f.one), (is_infinite(f, a), f.infinity)]),
    "tanh": (1, hyperbolic_tangent),
    "atan2": (2, _angle),
    "rem": (2, _remainder),
}
