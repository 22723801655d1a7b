"""Values of the source DAG."""

from collections.abc import Sequence
from dataclasses import dataclass

from patsel.rules.model import ValueType
from patsel.terms import FALSE, Term, any_of, concat, ite

BIT = ValueType("i1", "int", 1)
_WIDEST = 1 << 16


class Unsupported(Exception):
    """Something has no meaning. `subject` names it, so that reports can count by it."""

    def __init__(self, subject: str, reason: str = "has no meaning") -> None:
        super().__init__(f"{subject} {reason}")
        self.subject = subject


def width_of(type: ValueType) -> int:
    if type.kind == "other" or type.scalable or not 0 < type.bits <= _WIDEST:
        raise Unsupported(f"type {type.name}")
    return type.bits


def element_count(type: ValueType) -> int:
    return type.vector_length or 1


def element_of(type: ValueType) -> ValueType:
    return (
        ValueType(type.element, type.kind, width_of(type) // type.vector_length)
        if type.vector_length
        else type
    )


@dataclass(frozen=True)
class Value:
    """Bits, lane 0 lowest, and for each lane whether it is poison. A scalar is one lane."""

    type: ValueType
    bits: Term
    poison: tuple[Term, ...]

    @staticmethod
    def of(type: ValueType, bits: Term, poison: Term = FALSE) -> "Value":
        if bits.width != width_of(type):
            raise Unsupported(f"type {type.name}", f"can't hold this {bits.width}-bit result")
        return Value(type, bits, (poison,) * element_count(type))

    @staticmethod
    def join(type: ValueType, lanes: Sequence["Value"]) -> "Value":
        bits = concat(*(lane.bits for lane in reversed(lanes)))
        if len(lanes) != element_count(type) or bits.width != width_of(type):
            raise Unsupported(f"type {type.name}", f"can't hold {len(lanes)} lanes of {lanes[0].type.name}")
        return Value(type, bits, tuple(lane.poison[0] for lane in lanes))

    @property
    def elements(self) -> list["Value"]:
        element = element_of(self.type)
        return [
            Value(element, self.bits.extract(index * element.bits, element.bits), (poison,))
            for index, poison in enumerate(self.poison)
        ]

    @property
    def any_poison(self) -> Term:
        return any_of(self.poison)

    def poisoned(self, condition: Term) -> "Value":
        return Value(self.type, self.bits, tuple(poison | condition for poison in self.poison))

    def poison_in(self, low: int, width: int) -> Term:
        """Whether any of these bits lies in a poison lane."""
        size = element_of(self.type).bits
        return any_of(self.poison[low // size : (low + width - 1) // size + 1])


def pick(condition: Term, then: Value, otherwise: Value) -> Value:
    """One of two values. The other's poison does no harm."""
    poison = tuple(ite(condition, a, b) for a, b in zip(then.poison, otherwise.poison, strict=True))
    return Value(then.type, ite(condition, then.bits, otherwise.bits), poison)
