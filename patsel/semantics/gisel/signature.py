"""The types that a generic instruction may have. A register has a size and a length, but no kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from patsel.rules.model import ValueType
from patsel.semantics.values import BIT, Unsupported, element_count, element_of, width_of

IMMEDIATE, PREDICATE, ATTRIBUTE = "#", "?", "@"
FLOAT_WIDTHS = (16, 32, 64)
_REPEATED = "..."


def register_type(bits: int, length: int = 0) -> ValueType:
    if not length:
        return ValueType(f"i{bits}", "int", bits)
    return ValueType(f"v{length}i{bits}", "int", bits * length, length, f"i{bits}")


def size(type: ValueType) -> int:
    """The bits of one element."""
    return width_of(type) // element_count(type)


def as_register(type: ValueType) -> ValueType:
    return register_type(size(type), type.vector_length)


def as_float(type: ValueType) -> ValueType:
    """The IEEE type that a float opcode takes a register's bits for."""
    bits, length = size(type), type.vector_length
    if bits not in FLOAT_WIDTHS:
        raise Unsupported(f"type {element_of(type).name}", "has no float arithmetic")
    name = f"f{bits}"
    return ValueType(f"v{length}{name}" if length else name, "float", type.bits, length, name * bool(length))


class Bound(NamedTuple):
    """The types that an instruction gives to the letters of its signature."""

    a: ValueType = BIT
    b: ValueType = BIT
    c: ValueType = BIT
    repeats: int = 0  # How many operands the repeated slot has.


Relation: TypeAlias = Callable[[Bound], bool]


@dataclass(frozen=True)
class Signature:
    """`text` has a slot for each result, then "=", then a slot for each operand.

    A slot is a value type, or a letter that stands for one type, in upper case where the opcode takes it as
    a float. "..." after a letter repeats it. The other slots aren't registers: `IMMEDIATE`, `PREDICATE`, and
    `ATTRIBUTE` for what a node holds in itself and not as an operand.
    """

    text: str
    fits: Relation = lambda _: True  # What valid MIR requires.
    usual: Relation = lambda _: True  # Which of the valid types are tried where a rule leaves them open.

    def slots(self, defs: int, uses: int) -> list[str] | None:
        """The slot of each operand, results first. None if the instruction can't have that many."""
        found = []
        for side, count in zip(self._sides, (defs, uses), strict=True):
            if side and side[-1].endswith(_REPEATED) and count >= len(side):
                side = side[:-1] + [side[-1][0]] * (count - len(side) + 1)
            if len(side) != count:
                return None
            found += side
        return found

    def counts(self, repeats: int) -> tuple[int, int]:
        """The number of results and of operands."""
        defs, uses = (sum(repeats if _REPEATED in slot else 1 for slot in side) for side in self._sides)
        return defs, uses

    @property
    def _sides(self) -> list[list[str]]:
        return [side.split() for side in self.text.split("=")]

    def bind(self, slots: Sequence[str], types: Sequence[ValueType]) -> Bound:
        letters = {slot.lower(): type for slot, type in zip(slots, types, strict=True) if slot.isalpha()}
        repeated = self.text.partition(_REPEATED)[0][-1] if _REPEATED in self.text else ""
        a, b, c = (letters.get(letter, BIT) for letter in "abc")
        return Bound(a, b, c, slots.count(repeated))


def is_letter(slot: str) -> bool:
    return len(slot) == 1 and slot.isalpha()


def same_length(t: Bound) -> bool:
    return t.a.vector_length == t.b.vector_length


def widens(t: Bound) -> bool:
    return same_length(t) and t.a.bits > t.b.bits


def narrows(t: Bound) -> bool:
    return same_length(t) and t.a.bits < t.b.bits


def is_address(type: ValueType) -> bool:
    """Whether a type is a usual one for a pointer or an index."""
    return type.name in ("i32", "i64")


def is_element(scalar: ValueType, vector: ValueType) -> bool:
    return bool(vector.vector_length) and element_of(vector) == scalar
