"""Whether a condition may hold. An answer errs only towards yes, which adds forms that prove vacuous."""

import functools
from collections.abc import Iterable

from patsel.smt.satisfier import Satisfier
from patsel.smt.solver import Undecided
from patsel.terms import FALSE, Op, Term, all_of, postorder, substitute, var
from patsel.terms.conjunctions import conjuncts

_SLOW_TO_SOLVE = (Op.SDIV, Op.SREM, Op.UDIV, Op.UREM, Op.MUL)
_SMALL = 8  # Terms in a comparison that `roughly` still reads.


class Feasibility:
    def __init__(self) -> None:
        self._satisfier = Satisfier(())
        self._unknowns: dict[Term, Term] = {}
        self._solved = functools.cache(self._solve)
        self._skeleton = functools.cache(self._find_skeleton)

    def _solve(self, term: Term) -> bool:
        try:
            return term is not FALSE and self._satisfier.solve(term) is not None
        except Undecided:
            return True

    def _unknown(self, term: Term) -> Term:
        return self._unknowns.setdefault(term, var(f"unknown {len(self._unknowns)}", term.width))

    def closely(self, term: Term) -> bool:
        """Only products and quotients of two unknowns are taken as any value."""
        hard = (each for each in postorder([term]) if each.op in _SLOW_TO_SOLVE and not each.args[1].is_const)
        return self._solved(substitute(term, {each: self._unknown(each) for each in hard}))

    def roughly(self, conditions: Iterable[Term]) -> bool:
        """For the many questions of a search: a long comparison is taken as either true or false."""
        parts = {self._skeleton(part) for each in conditions for part in conjuncts(each)}
        return self._solved(all_of(sorted(parts, key=lambda part: part.order)))

    def _find_skeleton(self, term: Term) -> Term:
        if all(arg.width == 1 for arg in term.args):
            return substitute(term, {arg: self._skeleton(arg) for arg in term.args})
        return term if len(postorder([term])) <= _SMALL else self._unknown(term)
