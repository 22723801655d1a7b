"""Solves the many small terms that guards make: splits each into independent parts, and caches those."""

import functools
from collections.abc import Mapping

from patsel.smt.solver import Solver
from patsel.terms import FALSE, Program, Term, substitute, var, variables
from patsel.terms.conjunctions import forced, independent

_WORK = 1000  # For one question.


class Satisfier:
    def __init__(self, usual: tuple[str, ...]) -> None:
        """Variables whose names end in one of `usual` are first tried as 1, and the others as 0."""
        self._usual = usual
        self._solver = Solver(_WORK)
        self._parts = functools.cache(self._solve_part)
        self._shapes = functools.cache(self._solve_shape)

    def solve(self, term: Term) -> Mapping[str, int] | None:
        """Values for which the term holds. Raises `Undecided`."""
        fixed = forced(term, {each.name: each for each in variables(term)})
        values = {variable.name: value.value for variable, value in fixed.items()}
        if (left := substitute(term, fixed)) is FALSE:
            return None
        for part in independent(left, variables):
            if (found := self._parts(part)) is None:
                return None
            values |= found
        return values

    def _solve_part(self, term: Term) -> Mapping[str, int] | None:
        program = Program([term])
        usual = {each.name: int(each.name.endswith(self._usual)) for each in program.variables}
        if program.run(usual)[0]:
            return usual
        # Many parts differ only in their variables' names.
        renamed = {each: var(f"v{number}", each.width) for number, each in enumerate(program.variables)}
        found = self._shapes(substitute(term, renamed))
        return None if found is None else {old.name: found.get(new.name, 0) for old, new in renamed.items()}

    def _solve_shape(self, term: Term) -> Mapping[str, int] | None:
        return self._solver.find(term)
