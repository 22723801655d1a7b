"""Solves the many small terms that guards make. A proof's solver would spend most of its time starting up."""

import functools
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from patsel.matcher.formulas import is_plain
from patsel.terms import FALSE, Op, Program, Term, all_of, substitute, var, variables
from patsel.verify.obligation import forced

_SECONDS = 5  # For one question.
_WORK = 300_000  # In Z3's own units. A question that needs more goes to the solver of proofs.


class Satisfier:
    def __init__(self, usual: tuple[str, ...]) -> None:
        """Variables whose names end in one of `usual` are first tried as 1, and the others as 0."""
        self._usual = usual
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
        import z3

        from patsel.terms import smt
        from patsel.verify.queries import Queries

        if is_plain(term):
            solver = self._solver
            solver.push()
            try:
                solver.add(smt.lower(term) == 1)
                if (answer := solver.check()) == z3.unsat:
                    return None
                if answer == z3.sat:
                    model = solver.model()
                    return {v.name: model.eval(smt.lower(v), True).as_long() for v in variables(term)}
            finally:
                solver.pop()
        return Queries(time.monotonic() + _SECONDS).find(term)

    @functools.cached_property
    def _solver(self) -> Any:
        import z3

        solver = z3.SimpleSolver()
        solver.set(rlimit=_WORK, ctrl_c=False)
        return solver


def conjuncts(term: Term) -> Iterator[Term]:
    pending = [term]
    while pending:
        if (each := pending.pop()).op is Op.AND:
            pending += each.args
        else:
            yield each


def independent(term: Term, unknowns: Callable[[Term], Iterable[Term]]) -> list[Term]:
    """Terms that share none of their `unknowns`, and that all hold just if this one does."""
    groups: list[tuple[set[Term], list[Term]]] = []
    for conjunct in conjuncts(term):
        names, members = set(unknowns(conjunct)), [conjunct]
        for group in [group for group in groups if not names.isdisjoint(group[0])]:
            groups.remove(group)
            names |= group[0]
            members += group[1]
        groups.append((names, members))
    return [all_of(members) for _, members in groups]
