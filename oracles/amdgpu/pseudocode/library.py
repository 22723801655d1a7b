"""The functions that the pseudocode calls and doesn't define. They follow the manuals' prose."""

import math
import re
from fractions import Fraction
from functools import partial

from oracles.amdgpu.pseudocode import reals
from oracles.amdgpu.pseudocode.reals import FORMATS, Real


def saturate(type, number):
    width = int(type[1:])
    lowest = -(1 << (width - 1)) if type[0] == "i" else 0
    return max(lowest, min(lowest + (1 << width) - 1, number))


def _convert(to, toward_zero, a):
    if to in FORMATS:
        return (a.quiet() if isinstance(a, Real) else Real.of(to, a)).rounded(to, toward_zero)
    if isinstance(a, Real):
        return 0 if a.nan else int(saturate(to, a.number))
    return saturate(to, a)


def conversion(name, toward_zero):
    found = re.fullmatch(r"(?:b?f|[iu])\d+_to_((?:b?f|[iu])\d+)", name)
    found = found or re.fullmatch(r"v_cvt_([iu]16)_f32", name)  # The manuals call these, and define neither.
    return found and partial(_convert, found[1], toward_zero)


def _sign_extend(bits, width):
    return width and (bits + (1 << (width - 1))) % (1 << width) - (1 << (width - 1))


def _normalized(lowest, full, a):
    return 0 if a.nan else round(max(lowest, min(1, a.number)) * full)


def _mantissa(a):
    return a._replace(size=a.size / reals.power(reals.log2(a.size) + 1)) if a.size else a


def _approximate(function, a):
    """Evaluate `function` in host doubles. Meanings specify only the special cases of such functions."""
    try:
        value = function(math.copysign(float(a.size), -a.negative))
    except ValueError:
        value = math.nan
    except OverflowError:
        value = math.inf
    return Real.of(a.format, value, math.copysign(1, value) < 0)


CONSTANTS = {
    "INF": Real.of("f64", math.inf),
    **{f"UNDERFLOW_F{width}": Real.of(f"f{width}", 0) for width in (32, 64)},
    "PI": Real.of("f64", math.pi),
    "ROUND_NEAREST_EVEN": 0,
    "ROUND_TOWARD_ZERO": 3,
    "CVT_OFF_TABLE": {n % 16: Real.of("f32", Fraction(n, 16)) for n in range(-8, 8)},
}

FUNCTIONS = {
    "signext": lambda a: a,  # Integers have no width here, so a signed one is extended already.
    "signext_from_bit": _sign_extend,
    "isNAN": lambda a: a.nan,
    "isSignalNAN": lambda a: a.signalling,
    "isQuietNAN": lambda a: a.nan and not a.signalling,
    "isTinyQuotient": lambda a, b: reals.divide(a, b)._replace(format=b.format).denormal,
    "isEven": lambda a: a.finite and a.size % 2 == 0,
    "cvtToQuietNAN": Real.quiet,
    "sign": lambda a: a.negative,
    "abs": lambda a: a._replace(negative=False),
    "exponent": lambda a: a._replace(negative=False).bits >> FORMATS[a.format][1],
    "f32_to_snorm": partial(_normalized, -1, 0x7FFF),
    "f32_to_unorm": partial(_normalized, 0, 0xFFFF),
    "mantissa": _mantissa,
    "frexp_exponent": lambda a: math.frexp(a.size)[1],
    "ldexp": lambda a, n: a._replace(size=a.size * reals.power(n)) if a.finite else a,
    "trunc": partial(reals.whole, math.trunc),
    "floor": partial(reals.whole, math.floor),
    "fract": lambda a: reals.add(a, reals.whole(math.floor, a).negated()),
    "fma": lambda a, b, c: reals.add(reals.multiply(a, b), c),
    "sqrt": partial(_approximate, math.sqrt),
    "sin": partial(_approximate, math.sin),
    "cos": partial(_approximate, math.cos),
    "log2": partial(_approximate, lambda x: math.log2(x) if x else -math.inf),
    "pow": lambda base, a: _approximate(partial(math.pow, base.number), a),
}
