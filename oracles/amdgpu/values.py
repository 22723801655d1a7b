"""Seeded operands, biased to the edges at which a meaning is likely to be wrong."""

from oracles.amdgpu.pseudocode.reals import FORMATS, width_of


def integer(rng, width):
    match rng.randrange(8):
        case 0:
            value = rng.choice((0, 1, -1, 1 << (width - 1), (1 << (width - 1)) - 1))
        case 1:
            value = rng.choice((8, 16, 24, 32, 64)) + rng.randint(-1, 1)
        case 2:
            value = rng.randint(-70, 70)
        case 3:
            value = rng.choice((1, -1)) * (1 << rng.randrange(width)) + rng.randint(-1, 1)
        case 4 | 5 if width >= 16:
            # Packed operands, byte selectors and bit fields have edges in each piece.
            half = width // 2
            value = integer(rng, width - half) << half | integer(rng, half)
        case _:
            value = rng.getrandbits(width)
    return value % (1 << width)


def real(rng, format):
    exponent_bits, fraction_bits = FORMATS[format]
    bias = (1 << (exponent_bits - 1)) - 1
    limit = rng.choice((15, 16, 31, 32, fraction_bits, -14, -24, -126, 127)) + rng.randint(-1, 0)
    near = [bias + rng.randint(-2, 3)] * 4
    exponent = rng.choice(
        (0, 0, 1, -1, -1, -2, bias + limit, bias + limit, rng.getrandbits(exponent_bits), *near)
    )
    bit = 1 << rng.randrange(fraction_bits)
    tie = 1 << max(fraction_bits - 1 - rng.choice((0, 1, 7, 10, 23)), 0)
    fraction = rng.choice((0, 0, 0, 1, -1, bit, -bit, tie, 3 * tie, *(rng.getrandbits(fraction_bits),) * 3))
    body = exponent % (1 << exponent_bits) << fraction_bits | fraction % (1 << fraction_bits)
    return rng.getrandbits(1) << (exponent_bits + fraction_bits) | body


def register(rng, type, width):
    """Return `width` random bits, as packed elements of a float type or as an integer."""
    if type not in FORMATS:
        return integer(rng, width)
    return sum(real(rng, type) << low for low in range(0, width, width_of(type)))


def operands(rng, types, widths):
    """Return a value for each type. Some equal an earlier one, or differ from it in one bit."""
    values = []
    for type, width in zip(types, widths, strict=True):
        value = register(rng, type, width)
        if values and rng.random() < 0.2:
            value = rng.choice(values) ^ rng.choice((0, 0, 1, 1 << 15, 1 << (width - 1)))
        values.append(value % (1 << width))
    return values
