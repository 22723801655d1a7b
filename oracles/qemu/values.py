"""Edge and random values for operands."""

import random
from collections.abc import Sequence
from functools import cache

from patsel.rules.model import ValueType
from patsel.terms import mask
from patsel.terms.floats import FORMATS
from patsel.terms.ieee import Format

_SIZES = (8, 16, 32, 64)


@cache
def _integer_edges(bits: int) -> list[int]:
    powers = [1 << size - less for size in _SIZES for less in (0, 1) if size <= bits]
    near = [each + step for each in (0, 2, 32, 64, *powers) for step in (-1, 0, 1)]
    return sorted({sign * each & mask(bits) for each in near for sign in (1, -1)})


def _integer(rng: random.Random, bits: int) -> int:
    match rng.randrange(6):
        case 0:
            return rng.choice((0, 0, 1, -1, 1 << bits - 1))
        case 1 | 2:
            return rng.choice(_integer_edges(bits))
        case 3:  # Any number of leading and trailing zeros, or ones.
            return (rng.getrandbits(bits) >> rng.randrange(bits) << rng.randrange(bits)) ^ -rng.getrandbits(1)
    return rng.getrandbits(bits)


def _float(rng: random.Random, f: Format) -> int:
    sign, unit = rng.choice((0, f.sign)), 1 << f.fraction
    match rng.randrange(8):
        case 0:
            return sign
        case 1:
            return sign | rng.choice((f.infinity, f.nan, f.nan + 1, f.infinity + 1))
        case 2:
            return sign | rng.choice((1, unit - 1, unit, f.one, f.infinity - 1))
        case 3:  # At the ends of an integer type's range.
            power = f.one + rng.choice((31, 32, 63, 64)) * unit
            return sign | min(power, f.infinity - 1) - rng.getrandbits(1)
        case 4 | 5:  # Small, with few digits: many of these are ties.
            return sign | f.one + rng.randrange(-2, 4) * unit | rng.getrandbits(3) << f.fraction - 3
        case 6:
            return sign | f.one + rng.randrange(-4, 15) * unit | rng.getrandbits(f.fraction)
    return rng.getrandbits(f.width)


def value(rng: random.Random, type: ValueType, others: Sequence[int]) -> int:
    """A value of this type. It is often one of the `others`, or close, since a compare needs that."""
    if others and rng.random() < 0.2:
        found = rng.choice(others) ^ rng.choice((0, 0, 0, 1, 1 << type.bits - 1))
    else:
        found = _float(rng, FORMATS[type.name]) if type.name in FORMATS else _integer(rng, type.bits)
    return found & mask(type.bits)


def in_register(rng: random.Random, found: int, type: ValueType, bits: int) -> int:
    """The value in a register that may be wider. Above a float, the bits are mostly those of a NaN box."""
    upper = -1 if type.kind == "float" and rng.random() < 0.9 else _integer(rng, bits)
    return (upper << type.bits | found) & mask(bits)
