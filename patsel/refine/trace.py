"""The named values of a proof, kept so that a counterexample can show each of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from patsel.refine.verdict import TraceStep
from patsel.semantics.effects import Effects
from patsel.semantics.values import Value
from patsel.terms import Program, Term, variables


@dataclass(frozen=True)
class Line:
    name: str
    op: str
    operands: Sequence[str]
    values: Sequence[Value | Term]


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
