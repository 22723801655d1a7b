"""Converts the `value` of a constant node to its bits."""

import math
import re

from patsel.dag.vocabulary import DagType, Mistake

_INTEGER = re.compile(r"-?(0[xX][0-9a-fA-F]{1,16384}|[0-9]{1,4000})")
_EXPONENT_BITS = {"f16": 5, "bf16": 8, "f32": 8, "f64": 11}


def constant_bits(value: int | float | str, type: DagType) -> int:
    _, kind, bits, vector_length, _ = type
    if vector_length or not bits:
        raise Mistake(f"a constant must be a scalar, which {type.name} isn't")
    if kind == "float":
        if not isinstance(value, str):
            return _round(value, type)
        if value[:2] not in ("0x", "0X"):
            raise Mistake('a float\'s value is a number, or its bits in a string such as "0x3f800000"')
    if isinstance(value, float) or (isinstance(value, str) and not _INTEGER.fullmatch(value)):
        raise Mistake(f"`{value}` is not an integer")
    number = int(value, 16 if "x" in value.lower() else 10) if isinstance(value, str) else value
    if not -(1 << bits - 1) <= number < 1 << bits:
        raise Mistake(f"{value} doesn't fit in {type.name}")
    return number & (1 << bits) - 1


def _round(value: float, type: DagType) -> int:
    """The float's bits, rounded to nearest, ties to even. `struct` isn't used since it has no bf16."""
    if type.name not in _EXPONENT_BITS:
        raise Mistake(f'give a constant of {type.name} as its bits, in a string such as "0x1"')
    exponent_bits = _EXPONENT_BITS[type.name]
    fraction_bits, least = type.bits - 1 - exponent_bits, 2 - (1 << exponent_bits - 1)
    try:
        exponent = max(math.frexp(value)[1] - 1, least) if value else least
        # The implicit leading one, and any carry from rounding, add to the exponent field.
        bits = (exponent - least << fraction_bits) + round(math.ldexp(abs(value), fraction_bits - exponent))
    except OverflowError:
        bits = 1 << type.bits
    if bits >> fraction_bits >= (1 << exponent_bits) - 1:
        raise Mistake(f"{value} doesn't fit in {type.name}")
    return bits | (math.copysign(1, value) < 0) << type.bits - 1
