"""Solves the many small conditions that guards make. Few need the solver: `case_split` settles the rest."""

import functools
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from patsel.smt.case_split import CaseSplit, Found
from patsel.smt.formulas import Formulas, Mask, Residues
from patsel.smt.solver import Solver, Undecided
from patsel.terms import FALSE, Term, substitute, variables
from patsel.terms.conjunctions import forced, independent

_WORK = 1000  # For one question.

_Answer: TypeAlias = dict[str, int] | Undecided | None  # None if the term can't hold.


class Satisfier:
    """No answer depends on the questions that came before it."""

    def __init__(
        self, usual: tuple[str, ...] = (), worlds: Mask = 1, residues: Residues | None = None
    ) -> None:
        """Variables whose names end in one of `usual` are first tried as 1, and the others as 0."""
        self.gave_up = False  # Whether the solver left a question undecided.
        self._residues = residues or (lambda term: [(term, worlds)])
        self._formulas = Formulas(worlds, self._residues)
        self._cases = CaseSplit(self._formulas.values, lambda each: int(each.name.endswith(usual)))
        self._solver = Solver(_WORK)
        self._parts = functools.cache(_split)
        self._answer = functools.cache(self._ask)
        self.where = functools.cache(self._where)
        self.may_hold = functools.cache(self._may_hold)

    def _where(self, term: Term, among: Mask) -> Mask:
        """The worlds of `among` in which the term can hold, or isn't proved not to."""
        return sum(self._holding(term, among))

    def roughly_where(self, term: Term, among: Mask) -> Mask:
        """The worlds of `where`, and those that only the solver can rule out."""
        return sum(found.worlds for found in self._cases.search(self._formulas.of(term), among, {}))

    def _may_hold(self, term: Term, among: Mask = 1) -> bool:
        return any(self._holding(term, among))

    def _search(self, term: Term, among: Mask) -> Iterator[Found]:
        formula = self._formulas.of(term)
        for found in self._cases.search(formula, among, {}):
            if found.values is None and (hints := self._hints(found)) is not None:
                yield from self._cases.search(formula, found.worlds, hints)
            else:
                yield found

    def _hints(self, found: Found) -> Mapping[str, int] | None:
        """`needed` is much smaller than the whole term, and its answer often gives a model."""
        answer = self._cases.by_constants(found) or self._answer(found.needed)
        return None if isinstance(answer, Undecided) else answer

    def _holding(self, term: Term, among: Mask) -> Iterator[Mask]:
        unsure = 0
        for worlds, values, *_ in self._search(term, among):
            if values is None:
                unsure |= worlds
            else:
                yield worlds
        for left, worlds in self._residues(term) if unsure else ():
            if (worlds := worlds & unsure) and self._solve_parts(left, worlds) is not None:
                yield worlds

    def solve(self, term: Term, world: Mask = 1) -> Mapping[str, int] | None:
        """Values for which the term holds in one world, or None if none are found. The rest may be any."""
        found = next(self._search(term, world), None)
        if found is None or found.values is not None:
            return found and found.values
        answer = self._solve_parts(next(left for left, each in self._residues(term) if each & world), world)
        return None if isinstance(answer, Undecided) else answer

    def _solve_parts(self, term: Term, worlds: Mask) -> _Answer:
        """The term must have no variable that one of the worlds fixes."""
        values: dict[str, int] = {}
        unsure = []
        for part in self._parts(term):
            if (found := next(self._search(part, worlds), None)) is None:
                return None
            values |= found.values or {}
            unsure += [part] * (found.values is None)
        undecided = None
        for part in unsure:
            if (answer := self._answer(part)) is None:
                return None
            if isinstance(answer, Undecided):
                undecided = answer
            else:
                values |= answer
        self.gave_up |= undecided is not None
        return undecided or values

    def _ask(self, term: Term) -> _Answer:
        try:
            found = None if term is FALSE else self._solver.find(term)
        except Undecided as undecided:
            return undecided
        return None if found is None else {each.name: found.get(each.name, 0) for each in variables(term)}


def _split(term: Term) -> list[Term]:
    """Conditions that share no variable, and that all hold just where the term does."""
    fixed = forced(term, {each.name: each for each in variables(term)})
    return [
        *(each.eq(value) for each, value in fixed.items()),
        *independent(substitute(term, fixed), variables),
    ]
