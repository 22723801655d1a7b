"""The values of fields, other than records, and the ways in which computing one can fail."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Protocol, TypeAlias

from msgspec import Struct

from patsel.diagnostics import Span
from patsel.tablegen import limits
from patsel.tablegen.source import Place


class RecordValue(Protocol):
    """A record as a value. `record.Record`, which is built on this module, implements it."""

    name: str

    def is_a(self, class_name: str) -> bool: ...
    def __hash__(self) -> int: ...


FieldValue: TypeAlias = "int | str | tuple[FieldValue, ...] | Bits | Dag | RecordValue | None"


class Unresolved(Exception):
    """An operand is `?` or symbolic. Only a declaration with the keyword `field` may stay unresolved."""


class EvalError(Exception):
    """An error without a location. The record or statement being evaluated adds its own."""


class NoSuchRecord(EvalError):
    """A failed lookup by name. Constant folding ignores it, since the record may be defined later."""


class Code(str):
    """A `[{ }]` literal, or a string that was joined from one."""

    __slots__ = ("place",)
    place: Place

    @property
    def span(self) -> Span:
        """Where the literal's first character is."""
        return self.place[0].shifted_span(self.place[1], len("[{"))

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def code(text: str, place: Place) -> Code:
    result = Code(text)
    result.place = place
    return result


class BitRef(Struct, frozen=True, gc=False):
    """A bit of a field that is unset, as in an encoding. `index` is None if the field is a `bit`."""

    field: str
    index: int | None

    def __repr__(self) -> str:
        return self.field if self.index is None else f"{self.field}{{{self.index}}}"


@dataclass(slots=True, unsafe_hash=True)
class Symbolic:
    """An expression that can't be resolved, as text. `kind` is "var" for a bare field's name."""

    text: str
    kind: str = field(default="complex", compare=False)

    def __repr__(self) -> str:
        return self.text


Bit: TypeAlias = int | BitRef | Symbolic | None


class Bits:
    """A `bits<n>`: a number if every bit is known, and `partial` otherwise."""

    __slots__ = ("number", "partial", "width")

    def __init__(self, width: int, number: int, partial: tuple[Bit, ...] | None = None) -> None:
        self.width = width
        self.number = number
        self.partial = partial

    @staticmethod
    def of(bits: Sequence[Bit]) -> "Bits":
        number = 0
        for bit in reversed(bits):
            if type(bit) is not int:
                return Bits(len(bits), 0, tuple(bits))
            number += number + bit
        return Bits(len(bits), number)

    @property
    def bits(self) -> tuple[Bit, ...]:
        """Least significant first."""
        return self.partial or _digits(self.width, self.number)

    def to_int(self) -> int | None:
        """The unsigned value, or None unless every bit is known."""
        return None if self.partial else self.number

    def __eq__(self, other: object) -> bool:
        if type(other) is not Bits:
            return False
        return self.number == other.number and self.width == other.width and self.partial == other.partial

    def __hash__(self) -> int:
        return hash(self.partial or self.number)

    def __repr__(self) -> str:
        return show(self)


@lru_cache(maxsize=1024)
def _digits(width: int, number: int) -> tuple[int, ...]:
    return tuple([number >> index & 1 for index in range(width)])


class Dag:
    """`(operator:$name arg:$name, ...)`. Equal dags may have been written in different places."""

    __slots__ = ("_hash", "args", "name", "names", "operator", "place", "size")

    def __init__(
        self,
        operator: FieldValue,
        name: str | None,
        args: tuple[FieldValue, ...],
        names: tuple[str | None, ...],
        place: Place,
    ) -> None:
        self.operator = operator
        self.name = name
        self.args = args
        self.names = names
        self.place = place
        self.size = count_elements(args if type(operator) not in _NESTED else (operator, *args))
        self._hash = 0

    @property
    def span(self) -> Span:
        return self.place[0].span(self.place[1])

    def __eq__(self, other: object) -> bool:
        if type(other) is not Dag or self.operator != other.operator:
            return False
        return self.name == other.name and self.names == other.names and self.args == other.args

    def __hash__(self) -> int:
        if not self._hash:
            self._hash = hash((self.operator, self.args, self.names))
        return self._hash

    def __repr__(self) -> str:
        return show(self)


_NESTED = frozenset([Dag, tuple])


def count_elements(items: tuple[Any, ...]) -> int:
    """Count the elements at every depth, and enforce the limit: shared sublists can grow exponentially."""
    size = len(items)
    for item in items:
        if type(item) in _NESTED:
            size += item.size if type(item) is Dag else count_elements(item)
            if size > limits.ELEMENTS:
                break
    if size > limits.ELEMENTS:
        raise EvalError(limits.TOO_MANY_ELEMENTS)
    return size


def is_concrete(value: Any) -> bool:
    """Whether nothing in the value refers to a field. `?` is concrete."""
    kind = type(value)
    if kind is tuple:
        return all([is_concrete(item) for item in value])  # noqa: C419 (a generator would use the C stack)
    if kind is Dag:
        return is_concrete(value.operator) and is_concrete(value.args)
    if kind is Bits:
        return not value.partial or is_concrete(value.partial)
    return kind is not Symbolic and kind is not BitRef


def show(value: Any) -> str:
    """The value as llvm-tblgen prints it."""
    kind = type(value)
    if value is None:
        return "?"
    if kind is str:
        return f'"{value}"'
    if kind is Code:
        return f"[{{{value}}}]"
    if kind is tuple:
        return "[" + ", ".join([show(item) for item in value]) + "]"
    if kind is Bits:
        return "{ " + ", ".join([show(bit) for bit in reversed(value.bits)]) + " }"
    if kind is Dag:
        args = ", ".join([_named(arg, name) for arg, name in zip(value.args, value.names, strict=True)])
        return f"({_named(value.operator, value.name)}{' ' if args else ''}{args})"
    return str(value)


def _named(value: Any, name: str | None) -> str:
    return show(value) if name is None else f"{show(value)}:${name}"
