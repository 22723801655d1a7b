"""Values of the source DAG."""

from collections.abc import Sequence
from dataclasses import dataclass

from patsel.rules.model import ValueType
from patsel.terms import FALSE, Term, any_of, concat, const, ite

BIT = ValueType("i1", "int", 1)
LABEL = ValueType("OtherVT", "int", 64)  # A basic block, as its address.
SPLATS = {"immAllOnesV": -1, "immAllZerosV": 0}
_WIDEST = 1 << 16


class Unsupported(Exception):
    """A node, instruction or type has no meaning. `subject` names it, and reports count by subject."""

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
    count = type.vector_length
    return ValueType(type.element, type.kind, width_of(type) // count) if count else type


@dataclass(frozen=True)
class Value:
    """A value's bits, with element 0 lowest, and a poison flag for each element. A scalar has one."""

    type: ValueType
    bits: Term
    poison: tuple[Term, ...]

    @staticmethod
    def of(type: ValueType, bits: Term, poison: Term = FALSE) -> "Value":
        if bits.width != width_of(type):
            raise Unsupported(f"type {type.name}", f"can't hold this {bits.width}-bit result")
        return Value(type, bits, (poison,) * element_count(type))

    @staticmethod
    def join(type: ValueType, elements: Sequence["Value"]) -> "Value":
        bits = concat(*(element.bits for element in reversed(elements)))
        if len(elements) != element_count(type) or bits.width != width_of(type):
            reason = f"can't hold {len(elements)} elements of {elements[0].type.name}"
            raise Unsupported(f"type {type.name}", reason)
        return Value(type, bits, tuple(element.poison[0] for element in elements))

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
        """Whether any of these bits lies in a poison element."""
        size = element_of(self.type).bits
        return any_of(self.poison[low // size : (low + width - 1) // size + 1])


def splat(name: str, type: ValueType) -> Value:
    return Value.of(type, const(SPLATS[name], width_of(type)))


def pick(condition: Term, then: Value, otherwise: Value) -> Value:
    """Select one of two values. Poison in the other one doesn't spread."""
    poison = tuple(ite(condition, a, b) for a, b in zip(then.poison, otherwise.poison, strict=True))
    return Value(then.type, ite(condition, then.bits, otherwise.bits), poison)
