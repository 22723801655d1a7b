"""The named values of a proof, kept so that a counterexample can show each of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from patsel.refine.verdict import TraceStep
from patsel.rules.model import ValueType
from patsel.semantics.effects import Effects
from patsel.semantics.values import Value
from patsel.terms import Program, Term, variables
from patsel.terms.decimal import as_decimal
from patsel.terms.floats import FORMATS


@dataclass(frozen=True)
class Line:
    name: str
    op: str
    operands: Sequence[str]
    values: Sequence[Value | Term]
    type: ValueType | None = None  # Of the first value, if that is a register's bits.


class Valuation:
    """A counterexample's inputs. A variable that it doesn't mention is 0."""

    def __init__(self, inputs: Mapping[str, int]) -> None:
        self._inputs = inputs

    def __call__(self, term: Term) -> int:
        return Program([term]).run({v.name: self._inputs.get(v.name, 0) for v in variables(term)})[0]

    def show(self, value: Value | Term) -> str:
        if isinstance(value, Term):
            return f"0x{self(value):0{(value.width + 3) // 4}x}"
        elements = [
            "poison" if self(element.any_poison) else self.show(element.bits) for element in value.elements
        ]
        return f"<{', '.join(elements)}>" if value.type.vector_length else elements[0]

    def show_all(self, values: Sequence[Value | Term]) -> str:
        return ", ".join(map(self.show, values))

    def decimal(self, value: Value | Term) -> str:
        """Empty unless the value is a float, or a vector of them, that isn't all poison."""
        if isinstance(value, Term) or not (format := FORMATS.get(value.type.element or value.type.name)):
            return ""
        elements = [
            "poison" if self(each.any_poison) else as_decimal(format, self(each.bits))
            for each in value.elements
        ]
        if set(elements) == {"poison"}:
            return ""
        return f"<{', '.join(elements)}>" if value.type.vector_length else elements[0]

    def readable(self, value: Value) -> str:
        return f"{self.show(value)} ({decimal})" if (decimal := self.decimal(value)) else self.show(value)

    def decimals(
        self, inputs: Mapping[str, Value], lines: Sequence[Line], ends: Sequence[tuple[Value, Term | None]]
    ) -> dict[str, str]:
        """For `Counterexample.decimals`. `ends` pairs each value of the source with the result's bits."""
        labelled: dict[str, Sequence[Value | Term]] = {f"${name}": [each] for name, each in inputs.items()}
        labelled |= {line.name: [_typed(each, line.type) for each in line.values[:1]] for line in lines}
        labelled["source"] = [value for value, _ in ends]
        labelled["result"] = [_typed(bits, value.type) for value, bits in ends if bits is not None]
        shown = {label: ", ".join(filter(None, map(self.decimal, each))) for label, each in labelled.items()}
        return {label: text for label, text in shown.items() if text}

    def step(self, line: Line) -> TraceStep:
        return TraceStep(line.name, line.op, tuple(line.operands), self.show_all(line.values))

    def effects(self, effects: Effects, memories: Sequence[str]) -> tuple[str, ...]:
        lines = []
        for access in effects.accesses:
            moved = (("reads", access.read), ("writes", access.written))
            what = " and ".join(f"{verb} {self.show(data)}" for verb, data in moved if data is not None)
            lines.append(f"{what} at {memories[self(access.place.memory)]} {self(access.place.address):#x}")
        for event in effects.events:
            operands = ", ".join(f"{name} {self.show(term)}" for name, term in event.operands.items())
            lines.append(f"{event.name}: {operands}" if operands else event.name)
        return tuple(lines)


def _typed(value: Value | Term, type: ValueType | None) -> Value | Term:
    """A register's low bits as a float of the type, if it is one and they are enough."""
    if isinstance(value, Term) and type and type.kind == "float" and 0 < type.bits <= value.width:
        return value if type.scalable else Value.of(type, value.zext(type.bits))
    return value
