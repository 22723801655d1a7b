"""Conversions of values between types."""

from collections.abc import Callable
from functools import partial
from typing import Any

from patsel.tablegen.types import RecordType, Type
from patsel.tablegen.values import Bit, BitRef, Bits, Dag, Symbolic, Unresolved

MASK = (1 << 64) - 1
_SIGN = 1 << 63

Conversion = Callable[[Any], Any]


def wrap(number: int) -> int:
    """Wrap to TableGen's `int`: 64 bits, signed."""
    return number if -_SIGN <= number < _SIGN else ((number + _SIGN) & MASK) - _SIGN


def as_int(value: Any) -> int:
    if type(value) is int:
        return value
    if type(value) is Bits and not value.partial:
        return value.number if value.width < 64 else wrap(value.number)
    raise Unresolved


def known_int(value: Any) -> int | None:
    try:
        return as_int(value)
    except Unresolved:
        return None


def conversion(target: Type) -> Conversion:
    """A function that converts a value to `target`, or raises `Unresolved`. It leaves `?` alone."""
    if target.kind == "bits":
        return partial(_to_bits, target.width)
    if target.kind == "list":
        return partial(_to_list, conversion(target.element))
    if isinstance(target, RecordType):
        return partial(_to_record, target)
    return _SIMPLE[target.kind]


def _to_int(value: Any) -> Any:
    return value if type(value) is int or value is None else as_int(value)


def _to_bit(value: Any) -> Any:
    if type(value) is Bits and value.width == 1:
        return value.partial[0] if value.partial else value.number
    if value in (0, 1, None) or type(value) is BitRef:
        return value
    raise Unresolved


def _to_bits(width: int, value: Any) -> Any:
    if type(value) is int:
        if width >= 64 or value >> width == 0 or (width and value >> (width - 1) == -1):
            return Bits(width, value & MASK & ((1 << width) - 1))
    elif value is None or (type(value) is Bits and value.width == width):
        return value
    elif type(value) is BitRef and width == 1:
        return Bits(1, 0, (value,))
    raise Unresolved


def _to_list(element: Conversion, value: Any) -> Any:
    if type(value) is tuple:
        return tuple([element(item) for item in value])
    return _only_unset(value)


def _to_record(target: RecordType, value: Any) -> Any:
    return value if is_instance(value, target) else _only_unset(value)


def _only_unset(value: Any) -> None:
    if value is not None:
        raise Unresolved


_SIMPLE: dict[str, Conversion] = {
    "int": _to_int,
    "bit": _to_bit,
    "string": lambda value: value if isinstance(value, str) else _only_unset(value),
    "dag": lambda value: value if type(value) is Dag else _only_unset(value),
    "?": _only_unset,
}


def is_instance(value: Any, target: RecordType) -> bool:
    shape = getattr(value, "shape", None)
    return shape is not None and target.required <= shape.type.ancestors


def as_bits(value: Any, width: int) -> Bits:
    """Return a value of static type `bits<width>` as `Bits`. It may still be an `int`, as after `!if`."""
    kind = type(value)
    if kind is Bits and value.width >= width:
        return value if value.width == width else Bits.of(value.bits[:width])
    if kind is int:
        return Bits(width, value & MASK & ((1 << width) - 1))
    if kind is Symbolic:
        return Bits.of([_bit_of(value, index) for index in range(width)])
    if value is None or (kind is BitRef and width == 1):
        return Bits.of((value,) * width)
    raise Unresolved


def _bit_of(value: Symbolic, index: int) -> Bit:
    return BitRef(value.text, index) if value.kind == "var" else Symbolic(f"{value.text}{{{index}}}")


def finalizer(target: Type) -> Conversion | None:
    """Return the conversion to apply to a computed field of this type, or None if none is needed."""
    if not target.numeric and target.kind not in ("dag", "record"):
        return None
    if target.kind == "bits":
        return partial(as_bits, width=target.width)
    return _finalize_bit if target.kind == "bit" else conversion(target)


def _finalize_bit(value: Any) -> Any:
    bit = _to_bit(value)
    if type(bit) is BitRef and bit.index is not None:
        return None  # Only `bits` keep a reference to a bit that is unset.
    if type(bit) is BitRef or type(bit) is Symbolic:
        raise Unresolved
    return bit
