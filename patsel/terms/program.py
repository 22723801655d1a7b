"""Terms as straight-line programs: the concrete evaluator, and plain data for other processes."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from patsel.terms.ops import Op, function, mask
from patsel.terms.term import Term, intern
from patsel.terms.walk import postorder

PackedTerm: TypeAlias = tuple[str, int, tuple[int, ...], str, str]
Packed: TypeAlias = tuple[tuple[PackedTerm, ...], tuple[int, ...]]

_OPS = {str(op): op for op in Op}


class Program:
    """Terms compiled once, to be evaluated on many inputs."""

    def __init__(self, roots: Sequence[Term]) -> None:
        terms = postorder(roots)
        slots = {term: slot for slot, term in enumerate(terms)}
        slot_of = slots.__getitem__
        self.variables = [term for term in terms if not (term.args or term.is_const)]
        self._inputs = [(slots[term], term.name, mask(term.width)) for term in self.variables]
        self._initial = [term.value for term in terms]
        self._outputs = [slots[root] for root in roots]
        self._steps = [
            (slots[t], function(t.op, t.width, t.value, t.args[-1].width), [*map(slot_of, t.args)])
            for t in terms
            if t.args
        ]

    def run(self, inputs: Mapping[str, int]) -> list[int]:
        """The unsigned value of each root, given every variable's value by its name."""
        values = self._initial.copy()
        value_at = values.__getitem__
        for slot, name, bits in self._inputs:
            values[slot] = inputs[name] & bits
        for slot, compute, operands in self._steps:
            values[slot] = compute(*map(value_at, operands))
        return [values[slot] for slot in self._outputs]

    def run_all(self, rows: Sequence[Mapping[str, int]]) -> list[list[int]]:
        """For each root, its value on each row of inputs. This is several times as fast as `run` on each."""
        columns = [[value] * len(rows) for value in self._initial]
        for slot, name, bits in self._inputs:
            columns[slot] = [row[name] & bits for row in rows]
        for slot, compute, operands in self._steps:
            columns[slot] = list(map(compute, *[columns[operand] for operand in operands]))
        return [columns[slot] for slot in self._outputs]


def evaluate(term: Term, inputs: Mapping[str, int]) -> int:
    return Program([term]).run(inputs)[0]


def pack(roots: Sequence[Term]) -> Packed:
    terms = postorder(roots)
    slots = {term: slot for slot, term in enumerate(terms)}
    slot_of = slots.__getitem__
    steps = [(str(t.op), t.width, tuple(map(slot_of, t.args)), f"{t.value:x}", t.name) for t in terms]
    return tuple(steps), tuple(slots[root] for root in roots)


def unpack(packed: Packed) -> list[Term]:
    terms: list[Term] = []
    for op, width, args, value, name in packed[0]:
        terms.append(intern(_OPS[op], width, tuple(map(terms.__getitem__, args)), int(value, 16), name))
    return [terms[slot] for slot in packed[1]]
