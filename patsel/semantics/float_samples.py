"""Approximate values of the transcendental functions at a few points, which let a wrong one be refuted."""

import contextlib
import math
import struct
from collections.abc import Callable, Iterator

from patsel.terms import Term, const, floats, ite
from patsel.terms.ieee import Format

ACCURATE_BITS = 5  # Fraction bits that every approximation gets right, in every format.

_POINTS = (0.125, -0.375, 2.375)
_DENORMAL_POWER = -127.0  # Two to this is a denormal f32, which a library's `exp2` yields.

_PLAIN = ("exp", "exp2", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan")
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in (*_PLAIN, "sinh", "cosh", "tanh", "sqrt")},
    "exp10": lambda x: math.pow(10, x),
    "rcp": lambda x: 1 / x,
    "rsq": lambda x: 1 / math.sqrt(x),
    "sin of turns": lambda x: math.sin(math.tau * x),
    "cos of turns": lambda x: math.cos(math.tau * x),
}


def _samples(name: str, denormals: bool) -> Iterator[tuple[float, float]]:
    for x in (*_POINTS, _DENORMAL_POWER) if denormals and name == "exp2" else _POINTS:
        with contextlib.suppress(ValueError):  # `x` is outside the function's domain.
            yield x, _FUNCTIONS[name](x)


def nearest(name: str, f: Format, bits: int) -> Term | None:
    """The function as Python computes it in doubles, rounded to `f`. None if that has no value."""
    x = floats.convert(floats.F64, f, const(bits, f.width)).value
    try:
        y = _FUNCTIONS[name](struct.unpack(">d", x.to_bytes(8))[0])
    except (KeyError, ArithmeticError, ValueError):
        return None
    return floats.convert(f, floats.F64, const(int.from_bytes(struct.pack(">d", y)), 64))


def bounded(name: str, f: Format, a: Term, value: Term, denormals: bool) -> Term:
    """`value`, the function's unknown result at `a`, kept near the true result if `a` is a sample point."""
    if name not in _FUNCTIONS:
        return value
    steps = 1 << (f.fraction - ACCURATE_BITS)
    result = value
    for x, y in _samples(name, denormals):
        near = floats.number(f, y)
        if near.value & ~f.sign > steps:
            too_far = (value - near + steps).ugt(2 * steps)
            result = ite(a.eq(floats.number(f, x)) & too_far, near, result)
    return result
