"""The pseudocode's conversions of small floats, implemented by searching a table of every value."""

import functools
import math
import re
from fractions import Fraction

from tinygrad.dtype import dtypes, fp8_to_float

from oracles.amdgpu.pseudocode.reals import Real, Sized, power

_EIGHT = {"fp8": "fp8e4m3", "bf8": "fp8e5m2"}
# The positive values of OCP's microscaling formats, in order.
_SIZES = {
    "fp4": [0, 0.5, 1, 1.5, 2, 3, 4, 6],
    "fp6": [n / 8 for n in (*range(16), *range(16, 32, 2), *range(32, 64, 4))],
    "bf6": [0, 1 / 16, 2 / 16, 3 / 16, *(n * 2**e / 16 for e in range(7) for n in range(4, 8))],
}
WIDTHS = {"fp8": 8, "bf8": 8, "fp6": 6, "bf6": 6, "fp4": 4}


class Open(Exception):
    """The result depends on a mode, or on random bits."""


@functools.cache
def table(name, fnuz=False):
    """Each encoding's value."""
    if name in _EIGHT:
        return [fp8_to_float(bits, getattr(dtypes, _EIGHT[name] + "fnuz" * fnuz)) for bits in range(256)]
    return [sign * float(size) for sign in (1, -1) for size in _SIZES[name]]


def _widen(name, to, fnuz, bits, scale=None):
    number = table(name, fnuz and scale is None)[bits]
    if math.isnan(number) or scale == 255 or (math.isinf(number) and scale is not None):
        raise Open
    value = Real.of(to, number * 2.0 ** (0 if scale is None else scale - 127), math.copysign(1, number) < 0)
    if value.denormal or value.rounded(to) != value:
        raise Open
    return value


def _narrow(name, fnuz, stochastic, a, *rest):
    scale = rest[-1] if len(rest) > stochastic else None
    values = table(name, bool(fnuz) and scale is None)
    sizes = [Fraction(value) for value in values[: len(values) // 2] if math.isfinite(value)]
    if not a.finite or a.denormal or scale == 255:
        raise Open
    size = a.size / power(0 if scale is None else scale - 127)
    bits = min(range(len(sizes)), key=lambda bits: (abs(sizes[bits] - size), bits % 2))
    if size > sizes[-1] or (stochastic and sizes[bits] != size):
        raise Open
    negative = a.negative and (bits or not math.isnan(values[len(values) // 2]))
    return Sized(bits + len(values) // 2 * bool(negative), WIDTHS[name])


def _stochastic(to, a, _seed):
    if not a.finite or a.rounded(to).size != a.size or (a.size and a.rounded(to).denormal):
        raise Open
    return a.rounded(to)


def conversion(name, fnuz):
    if found := re.fullmatch(r"([bf][fp][468])_to_(b?f\d+)(_scale)?", name):
        return functools.partial(_widen, found[1], found[2], bool(fnuz))
    if found := re.fullmatch(r"b?f\d+_to_([bf][fp][468])(_sr)?(_scale)?", name):
        return functools.partial(_narrow, found[1], fnuz, bool(found[2]))
    found = re.fullmatch(r"f32_to_(b?f16)_(sr|SR)", name)
    return found and functools.partial(_stochastic, found[1])
