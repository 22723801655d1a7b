"""Sets of machines as bit masks, and the machines on which a term over facts is satisfiable."""

import functools
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from patsel.cxx.facts import Ask
from patsel.semantics.context import Machine
from patsel.semantics.machine_facts import residue, subtarget_facts
from patsel.smt.formulas import Mask
from patsel.smt.satisfier import Satisfier
from patsel.terms import Term

__all__ = ["MachineSets", "Mask"]

T = TypeVar("T", bound=Hashable)


class _Recorded(Mapping[str, int]):
    """A machine's facts, with a record of which were read."""

    def __init__(self, facts: Mapping[str, int]) -> None:
        self._facts = facts
        self.read: set[str] = set()

    def __getitem__(self, detail: str) -> int:
        self.read.add(detail)
        return self._facts[detail]

    def __iter__(self) -> Iterator[str]:
        return iter(self._facts)

    def __len__(self) -> int:
        return len(self._facts)


class MachineSets:
    def __init__(self, machines: Sequence[Machine]) -> None:
        self._listed = machines
        self.all: Mask = (1 << len(machines)) - 1
        self._answering = functools.cache(self._mask_answering)
        self._asked = functools.cache(subtarget_facts)
        self.residues = functools.cache(self._residues)
        self.processors = functools.cache(self._processors)
        self.satisfier = Satisfier((Ask.ONE_USE, Ask.DIVERGENT), self.all, self.residues)

    def first(self, mask: Mask) -> Machine:
        return self._listed[(mask & -mask).bit_length() - 1]

    def named(self, names: Collection[str]) -> Mask:
        return sum(1 << n for n, machine in enumerate(self._listed) if machine.name in names)

    def _processors(self, mask: Mask) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.processor for n, each in enumerate(self._listed) if mask >> n & 1))

    def _mask_answering(self, detail: str, answer: int | None) -> Mask:
        return sum(1 << n for n, machine in enumerate(self._listed) if machine.facts.get(detail) == answer)

    def partition(self, ask: Callable[[Mapping[str, int]], T], mask: Mask) -> list[tuple[T, Mask]]:
        """Groups machines by the result of `ask`. One call serves all that agree on the facts it read."""
        found: dict[T, Mask] = {}
        while mask:
            machine = self.first(mask)
            result = ask(recorded := _Recorded(machine.facts))
            alike = mask & self._alike(machine, recorded.read)
            found[result] = found.get(result, 0) | alike
            mask &= ~alike
        return list(found.items())

    def _residues(self, term: Term) -> list[tuple[Term, Mask]]:
        """The term with each machine's facts substituted, and the machines that give each result."""
        asked = self._asked(term)
        return (
            self.partition(functools.partial(residue, term, asked), self.all) if asked else [(term, self.all)]
        )

    def where(self, term: Term, among: Mask = -1) -> Mask:
        """The machines on which the term can hold, or isn't proved not to."""
        return self.satisfier.where(term, among & self.all)

    def may_hold(self, term: Term, among: Mask = -1) -> bool:
        return self.satisfier.may_hold(term, among & self.all)

    def models(self, term: Term, among: Mask) -> Iterator[tuple[Machine, Mapping[str, int]]]:
        """Values for which the term holds, on one of each group of machines that it can't tell apart."""
        mask = self.satisfier.roughly_where(term, among)
        while mask:
            machine = self.first(mask)
            if (values := self.satisfier.solve(term, mask & -mask)) is not None:
                yield machine, values
            mask &= ~self._alike(machine, self._asked(term).values())

    def _alike(self, machine: Machine, details: Iterable[str]) -> Mask:
        mask = self.all
        for detail in details:
            mask &= self._answering(detail, machine.facts.get(detail))
        return mask

    def unanswered(self, term: Term, options: Collection[str]) -> Mask:
        """The machines on which the term depends on a subtarget fact that is unknown and not in `options`."""
        residues = self.residues(term)
        return sum(m for left, m in residues if any(d not in options for d in self._asked(left).values()))
