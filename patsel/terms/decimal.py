"""Floats in decimal, for people to read."""

import struct

from patsel.terms import ieee
from patsel.terms.floats import F64
from patsel.terms.ieee import Format, Rounding

_MOST_DIGITS = 17  # Enough for any f64.


def as_decimal(f: Format, bits: int) -> str:
    """A short decimal that rounds to `bits`. It is exact if six digits can make it so."""
    sign, magnitude = "-" * (bits >= f.sign), bits & (f.sign - 1)
    if magnitude > f.infinity:
        return sign + ("NaN" if magnitude >= f.nan else "sNaN")
    [number] = struct.unpack(">d", ieee.convert(F64, f, Rounding.EVEN, bits).to_bytes(8))
    if float(f"{number:.6g}") == number:
        return repr(number)
    rounded = (float(f"{number:.{digits}g}") for digits in range(1, _MOST_DIGITS + 1))
    return repr(next(each for each in rounded if _bits_of(f, each) == bits))


def _bits_of(f: Format, number: float) -> int:
    return ieee.convert(f, F64, Rounding.EVEN, int.from_bytes(struct.pack(">d", number)))
