"""What a DAG or its selected code gives on some values."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from patsel.dag.constants import constant_bits
from patsel.dag.types import spelled_type
from patsel.dag.vocabulary import DagType, Mistake

# An integer is the value's bits, signed or not. A sequence has a vector's elements.
Argument: TypeAlias = int | float | Sequence[int | float]
Number: TypeAlias = int | float | None

_FORMATS = {"f16": ">e", "f32": ">f", "f64": ">d"}


def argument_bits(value: Argument, type: DagType) -> int:
    """Raises `Mistake` if the value doesn't fit the type."""
    if isinstance(value, int):
        return constant_bits(int(value), DagType(type.name, "int", type.bits))
    if isinstance(value, float) and not type.vector_length:
        if type.name in (*_FORMATS, "bf16") and value - value:  # An infinity or a NaN.
            packed = struct.pack(_FORMATS.get(type.name, ">f"), value)
            return int.from_bytes(packed[: type.bits // 8])
        return constant_bits(value, type)
    if not isinstance(value, list | tuple) or len(value) != type.vector_length or not value:
        raise Mistake(f"{value!r} is no value of type {type.name}")
    element = DagType(type.element, type.kind, type.bits // type.vector_length)
    return sum(argument_bits(each, element) << number * element.bits for number, each in enumerate(value))


class Bits(NamedTuple):
    """A root or a byte. Element 0 of a vector is lowest, and the other integers are masks over `bits`."""

    type: str
    bits: int  # Where it is `free`, the most usual value.
    poison: int = 0
    free: int = 0  # It may be otherwise: an `undef`, a NaN's payload, a result that fast-math flags loosen.
    unknown: int = 0  # It depends on what patsel doesn't know, as `fsin` does. Such a bit is also `free`.

    @property
    def value(self) -> Number | tuple[Number, ...]:
        """An unsigned integer or a float, or a tuple of them. None for one that is poison or unknown."""
        type = spelled_type(self.type)
        if type is None:
            return None if self.poison | self.unknown else self.bits
        width = type.bits // (type.vector_length or 1)
        numbers = [self._number(type.element or type.name, low, width) for low in range(0, type.bits, width)]
        return tuple(numbers) if type.vector_length else numbers[0]

    def _number(self, type: str, low: int, width: int) -> Number:
        mask = (1 << width) - 1
        if (self.poison | self.unknown) >> low & mask:
            return None
        bits = self.bits >> low & mask
        if type == "bf16":
            type, bits, width = "f32", bits << 16, 32
        return (
            float(struct.unpack(_FORMATS[type], bits.to_bytes(width // 8))[0]) if type in _FORMATS else bits
        )

    def allows(self, other: "Bits") -> bool:
        """Whether `other` has these bits wherever they are fixed. Its unknown bits may be right."""
        differing = (self.bits ^ other.bits) | other.poison | other.free
        return not differing & ~(self.poison | self.free | other.unknown)

    def __str__(self) -> str:
        masks = (
            f", {key} {mask:#x}" for key in ("poison", "free", "unknown") if (mask := getattr(self, key))
        )
        return f"{self.type} {self.bits:#x}{''.join(masks)}"


@dataclass(frozen=True)
class Evaluation:
    roots: Mapping[str, Bits]
    # The bytes that were written, by address space and address. One memory has one space here, although
    # several may reach it.
    written: Mapping[tuple[int, int], Bits]
    undefined: bool = False  # It has undefined behaviour, so that nothing else here means anything.
    events: tuple[str, ...] = ()  # The effects that have no meaning in patsel, and were left out.
    estimates: tuple[str, ...] = ()  # The hardware's approximations that were taken as correctly rounded.
    branch: str | int | None = None  # Where a taken branch goes: the id of a `bb` node, or an address.

    def bytes_at(self, space: int, address: int, size: int) -> bytes:
        """Raises `KeyError` unless each of these bytes was written."""
        return bytes(self.written[space, address + offset].bits for offset in range(size))

    def differences(self, other: "Evaluation") -> list[str]:
        """Where `other` does what this doesn't allow. It is empty if `other` refines this."""
        if self.undefined or other.undefined:
            return [] if self.undefined else ["it has undefined behaviour"]
        return [*self._differences(other)]

    def _differences(self, other: "Evaluation") -> Iterator[str]:
        if self.branch != other.branch:
            went, should = ("the next block" if e.branch is None else f"`{e.branch}`" for e in (other, self))
            yield f"it goes to {went}, and should go to {should}"
        for name, ours in self.roots.items():
            if name not in other.roots or not ours.allows(other.roots[name]):
                yield f"`{name}` is {other.roots.get(name, 'missing')}, and should be {ours}"
        for space, address in sorted({*self.written, *other.written}):
            wanted, found = self.written.get((space, address)), other.written.get((space, address))
            # A store of bits that may be anything can be left out.
            if wanted and (wanted.allows(found) if found else wanted.poison | wanted.free == 0xFF):
                continue
            place = f"byte {address:#x} of address space {space}"
            yield f"{place} is {found or 'not written'}, and should be {wanted or 'left alone'}"
