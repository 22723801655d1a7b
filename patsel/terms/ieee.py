"""IEEE 754 arithmetic on bit patterns, at any format. Each result is exact, then rounded once.

Every NaN that an operation yields is the format's `nan`.
"""

import functools
import math
from enum import IntEnum
from typing import NamedTuple


class Rounding(IntEnum):
    """Numbered as LLVM's `RoundingMode`."""

    ZERO = 0
    EVEN = 1
    UP = 2
    DOWN = 3
    AWAY = 4  # To nearest, with ties away from zero.


class Format(NamedTuple):
    width: int
    exponent: int

    @property
    def fraction(self) -> int:
        return self.width - 1 - self.exponent

    @property
    def bias(self) -> int:
        return (1 << (self.exponent - 1)) - 1

    @property
    def sign(self) -> int:
        return 1 << (self.width - 1)

    @property
    def infinity(self) -> int:
        return self.sign - (1 << self.fraction)

    @property
    def nan(self) -> int:
        return self.infinity | 1 << (self.fraction - 1)

    @property
    def one(self) -> int:
        return self.bias << self.fraction

    def holds(self, other: "Format") -> bool:
        return self.exponent >= other.exponent and self.fraction >= other.fraction


class _Number(NamedTuple):
    """±`digits` * 2**`scale`. Both are 0 in an infinity."""

    negative: bool
    digits: int
    scale: int
    infinite: bool = False

    @property
    def zero(self) -> bool:
        return not self.digits and not self.infinite


@functools.lru_cache(maxsize=1 << 12)
def _decode(f: Format, bits: int) -> _Number | None:
    """The exact value of a bit pattern, or None for a NaN."""
    negative, magnitude = bits >= f.sign, bits & (f.sign - 1)
    if magnitude >= f.infinity:
        return _Number(negative, 0, 0, True) if magnitude == f.infinity else None
    above = max((magnitude >> f.fraction) - 1, 0)
    return _Number(negative, magnitude - (above << f.fraction), above + 1 - f.bias - f.fraction)


def _multiple(x: _Number, scale: int, mode: Rounding) -> int:
    """The magnitude of `x`, rounded to a multiple of 2**`scale` and divided by that power."""
    if scale <= x.scale:
        return x.digits << (x.scale - scale)
    whole, rest = divmod(x.digits, 1 << (scale - x.scale))
    half = 1 << (scale - x.scale - 1)
    if mode is Rounding.EVEN:
        return whole + (rest + whole % 2 > half)
    if mode is Rounding.AWAY:
        return whole + (rest >= half)
    return whole + (rest > 0 and mode is (Rounding.DOWN if x.negative else Rounding.UP))


def _encode(f: Format, x: _Number | None, mode: Rounding) -> int:
    if x is None:
        return f.nan
    sign = f.sign * x.negative
    if not x.digits:
        return sign | f.infinity * x.infinite
    lowest = 1 - f.bias - f.fraction
    scale = max(x.scale + x.digits.bit_length() - 1 - f.fraction, lowest)
    # The leading one, and a carry out of the rounding, add into the exponent's field.
    magnitude = ((scale - lowest) << f.fraction) + _multiple(x, scale, mode)
    inward = mode in (Rounding.ZERO, Rounding.UP if x.negative else Rounding.DOWN)
    return sign | min(magnitude, f.infinity - inward)


def _sum(x: _Number | None, y: _Number | None, mode: Rounding) -> _Number | None:
    if x is None or y is None or (x.infinite and y.infinite and x.negative != y.negative):
        return None
    if x.infinite or y.infinite:
        return x if x.infinite else y
    scale = min(x.scale, y.scale)
    total = sum((-n.digits if n.negative else n.digits) << (n.scale - scale) for n in (x, y))
    negative_zero = x.negative if x.negative == y.negative else mode is Rounding.DOWN
    return _Number(total < 0 if total else negative_zero, abs(total), scale)


def _product(x: _Number | None, y: _Number | None) -> _Number | None:
    if x is None or y is None or (x.infinite and y.zero) or (x.zero and y.infinite):
        return None
    return _Number(x.negative != y.negative, x.digits * y.digits, x.scale + y.scale, x.infinite or y.infinite)


def add(f: Format, mode: Rounding, a: int, b: int) -> int:
    return _encode(f, _sum(_decode(f, a), _decode(f, b), mode), mode)


def multiply(f: Format, mode: Rounding, a: int, b: int) -> int:
    return _encode(f, _product(_decode(f, a), _decode(f, b)), mode)


@functools.lru_cache(maxsize=1 << 14)  # A hint's search tries the same samples on many edits of a rule.
def fused(f: Format, mode: Rounding, a: int, b: int, c: int) -> int:
    return _encode(f, _sum(_product(_decode(f, a), _decode(f, b)), _decode(f, c), mode), mode)


def divide(f: Format, mode: Rounding, a: int, b: int) -> int:
    x, y = _decode(f, a), _decode(f, b)
    if x is None or y is None or (x.infinite and y.infinite) or (x.zero and y.zero):
        return f.nan
    negative = x.negative != y.negative
    if not x.digits or not y.digits:
        return _encode(f, _Number(negative, 0, 0, x.infinite or y.zero), mode)
    # With enough spare digits, one sticky bit stands for the whole remainder.
    spare = 2 * f.width
    whole, rest = divmod(x.digits << spare, y.digits)
    return _encode(f, _Number(negative, 2 * whole + (rest > 0), x.scale - y.scale - spare - 1), mode)


def square_root(f: Format, mode: Rounding, a: int) -> int:
    x = _decode(f, a)
    if x is None or (x.negative and not x.zero):
        return f.nan
    spare = 2 * f.width + x.scale % 2
    root = math.isqrt(x.digits << spare)
    sticky = root * root != x.digits << spare
    return _encode(f, x._replace(digits=2 * root + sticky, scale=(x.scale - spare) // 2 - 1), mode)


def scale(f: Format, mode: Rounding, a: int, power: int) -> int:
    x, reach = _decode(f, a), 2 * f.bias + f.width
    return _encode(f, x and x._replace(scale=x.scale + max(-reach, min(power, reach))), mode)


def integral(f: Format, mode: Rounding, a: int) -> int:
    x = _decode(f, a)
    return _encode(f, x and x._replace(digits=_multiple(x, 0, mode), scale=0), mode)


def convert(f: Format, source: Format, mode: Rounding, a: int) -> int:
    return _encode(f, _decode(source, a), mode)


def from_integer(f: Format, mode: Rounding, number: int) -> int:
    return _encode(f, _Number(number < 0, abs(number), 0), mode)


def to_integer(f: Format, width: int, a: int) -> int:
    """Converts to a signed integer, rounding toward zero and saturating. A NaN gives 0."""
    x, limit = _decode(f, a), 1 << (width - 1)
    if x is None:
        return 0
    magnitude = limit if x.infinite else _multiple(x, 0, Rounding.ZERO)
    return -min(magnitude, limit) if x.negative else min(magnitude, limit - 1)
