"""Sets of machines as bit masks, and the machines on which a term over facts is satisfiable."""

import functools
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from typing import TypeAlias, TypeVar

from patsel.search.dag_search import DagSearch, subtarget_facts
from patsel.semantics.context import Machine
from patsel.smt.solver import Undecided
from patsel.terms import FALSE, TRUE, Term, const, substitute, variables
from patsel.terms.conjunctions import independent

Mask: TypeAlias = int  # A bit for each machine.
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
    def __init__(self, search: DagSearch) -> None:
        self._search = search
        # A user's own target is proved on one machine with unknown features, so use its processors here.
        self._listed = [each for each in search.machines if each.processor] or search.processors
        self.all: Mask = (1 << len(self._listed)) - 1
        self.gave_up = False
        self._answering = functools.cache(self._mask_answering)
        self._asked = functools.cache(subtarget_facts)
        self._unknowns = functools.cache(self._unknowns_of)
        self._where_part = functools.cache(self._where_satisfiable)
        self.residues = functools.cache(self._residues)
        self.where = functools.cache(self._where)
        self.processors = functools.cache(self._processors)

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
            facts, alike = self.first(mask).facts, mask
            result = ask(recorded := _Recorded(facts))
            for detail in recorded.read:
                alike &= self._answering(detail, facts.get(detail))
            found[result] = found.get(result, 0) | alike
            mask &= ~alike
        return list(found.items())

    def _residues(self, term: Term) -> list[tuple[Term, Mask]]:
        """The term with each machine's facts substituted, and the machines that give each result."""
        asked = self._asked(term)

        def left(facts: Mapping[str, int]) -> Term:
            values = {v: const(a, v.width) for v, name in asked.items() if (a := facts.get(name)) is not None}
            return substitute(term, values)

        return self.partition(left, self.all) if asked else [(term, self.all)]

    def _where(self, term: Term) -> Mask:
        """The machines on which the term can hold, or isn't proved not to."""
        mask = self.all
        for part in independent(term, self._unknowns):  # Many terms share their parts.
            mask = mask and mask & self._where_part(part)
        return mask

    def _unknowns_of(self, term: Term) -> list[Term]:
        """The term's variables, except the subtarget facts that are known on every machine."""
        asked = self._asked(term)
        return [each for each in variables(term) if each not in asked or self._answering(asked[each], None)]

    def _where_satisfiable(self, term: Term) -> Mask:
        return sum(mask for left, mask in self.residues(term) if self._can_hold(left))

    def _can_hold(self, term: Term) -> bool:
        try:
            return term is TRUE or (term is not FALSE and self._search.solve(term) is not None)
        except Undecided:
            self.gave_up = True
            return True

    def unanswered(self, term: Term) -> Mask:
        """The machines on which the term depends on a subtarget fact that is unknown and no user's option."""
        choices = next(iter(self._search.matcher.selection.processors.values()), {})
        residues = self.residues(term)
        return sum(m for left, m in residues if any(d not in choices for d in self._asked(left).values()))
