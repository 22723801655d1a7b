"""IEEE 754 numbers as exact fractions."""

import functools
import math
from fractions import Fraction
from typing import NamedTuple

FORMATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}  # Exponent and fraction bits.


@functools.cache
def power(exponent):
    return Fraction(2) ** exponent


def width_of(format):
    return 1 + sum(FORMATS[format])


def _bias(format):
    return (1 << (FORMATS[format][0] - 1)) - 1


def log2(size):
    """Return the floor of the base-2 logarithm."""
    guess = size.numerator.bit_length() - size.denominator.bit_length()
    return guess - (size < power(guess))


class Sized(int):
    """An integer that remembers its width, for `{ a, b }`."""

    def __new__(cls, value, width):
        self = super().__new__(cls, value)
        self.width = width
        return self


class Real(NamedTuple):
    format: str
    negative: bool
    size: Fraction | float  # A Python float only for infinity and NaN. It need not fit the format yet.
    signalling: bool = False
    payload: int = 0  # The payload of a NaN that has only been copied.

    @staticmethod
    def of(format, number, negative_zero=False):
        size = (
            abs(number) if isinstance(number, float) and not math.isfinite(number) else Fraction(abs(number))
        )
        return Real(format, number < 0 or (number == 0 and negative_zero), size)

    @staticmethod
    def from_bits(format, bits):
        exponent_bits, fraction_bits = FORMATS[format]
        rest, fraction = divmod(bits, 1 << fraction_bits)
        sign, exponent = divmod(rest, 1 << exponent_bits)
        negative = bool(sign & 1)
        if exponent == (1 << exponent_bits) - 1:
            signalling = 0 < fraction < 1 << (fraction_bits - 1)
            return Real(format, negative, math.nan if fraction else math.inf, signalling, fraction)
        digits = fraction + (bool(exponent) << fraction_bits)
        return Real(format, negative, digits * power(max(exponent, 1) - _bias(format) - fraction_bits))

    @property
    def finite(self):
        return not isinstance(self.size, float)

    @property
    def nan(self):
        return not self.finite and math.isnan(self.size)

    @property
    def number(self):
        return -self.size if self.negative else self.size

    @property
    def denormal(self):
        return self.finite and 0 < self.size < power(1 - _bias(self.format))

    @property
    def bits(self):
        """Return the encoding. The number must already be rounded to its format."""
        exponent_bits, fraction_bits = FORMATS[self.format]
        if self.finite:
            exponent = max(log2(self.size), 1 - _bias(self.format)) if self.size else 1 - _bias(self.format)
            digits = int(self.size / power(exponent - fraction_bits))
            body = ((exponent + _bias(self.format) - 1) << fraction_bits) + digits
        else:
            quiet = 1 << (fraction_bits - 1)
            payload = self.payload % quiet
            fraction = max(payload, 1) if self.signalling else payload | self.nan * quiet
            body = ((1 << exponent_bits) - 1) << fraction_bits | fraction
        return self.negative << (exponent_bits + fraction_bits) | body

    def rounded(self, format, toward_zero=False):
        if not self.finite or not self.size:
            return self._replace(format=format)
        bias, fraction_bits = _bias(format), FORMATS[format][1]
        step = power(max(log2(self.size), 1 - bias) - fraction_bits)
        size = (int if toward_zero else round)(self.size / step) * step
        if size >= 2 << bias:
            size = Fraction((2 << bias) - (1 << (bias - fraction_bits))) if toward_zero else math.inf
        return Real(format, self.negative, size)

    def negated(self):
        return self._replace(negative=not self.negative)

    def quiet(self):
        return self._replace(signalling=False)

    def flushed(self):
        return self._replace(size=Fraction(0)) if self.denormal else self


def _rough(a):
    """Reduce an operand to a signed 0, 1, infinity or NaN, which suffices if the other isn't finite."""
    return math.copysign(float(bool(a.size)) if a.finite else a.size, -a.negative)


def add(a, b):
    total = a.number + b.number if a.finite and b.finite else _rough(a) + _rough(b)
    return Real.of(a.format, total, a.negative and b.negative)


def multiply(a, b):
    product = a.number * b.number if a.finite and b.finite else _rough(a) * _rough(b)
    return Real.of(a.format, product, a.negative != b.negative)


def divide(a, b):
    inverse = b.size if b.nan else math.inf if not b.size else 1 / b.size if b.finite else Fraction(0)
    return multiply(a, b._replace(size=inverse))


def whole(rounding, a):
    return Real.of(a.format, rounding(a.number), a.negative) if a.finite else a.quiet()
