"""Whether a condition may hold. An answer errs only towards yes, which adds forms that prove vacuous."""

import functools
from collections.abc import Iterable

from patsel.smt.satisfier import Satisfier
from patsel.terms import Op, Term, all_of, postorder, substitute, var, variables
from patsel.terms.conjunctions import conjuncts

_SLOW_TO_SOLVE = (Op.SDIV, Op.SREM, Op.UDIV, Op.UREM, Op.MUL)
_SMALL = 8  # Terms in a comparison that `roughly` still reads.


class Feasibility:
    def __init__(self) -> None:
        self._solved = Satisfier().may_hold
        self._unknowns: dict[Term, Term] = {}
        self._skeleton = functools.cache(self._find_skeleton)
        self._parts = functools.cache(self._find_parts)
        self._variables = functools.cache(lambda term: frozenset(variables(term)))
        self._together = functools.cache(self._solve_together)

    def _unknown(self, term: Term) -> Term:
        return self._unknowns.setdefault(term, var(f"unknown {len(self._unknowns)}", term.width))

    def closely(self, term: Term) -> bool:
        """Only products and quotients of two unknowns are taken as any value."""
        hard = (each for each in postorder([term]) if each.op in _SLOW_TO_SOLVE and not each.args[1].is_const)
        return self._solved(substitute(term, {each: self._unknown(each) for each in hard}))

    def roughly(self, conditions: Iterable[Term]) -> bool:
        """For the many questions of a search: a long comparison is taken as either true or false."""
        # Parts that share no variable are solved apart, so most of them have been solved before.
        groups: list[tuple[frozenset[Term], frozenset[Term]]] = []
        for part in frozenset().union(*map(self._parts, conditions)):
            names, members = self._variables(part), frozenset([part])
            for group in [each for each in groups if not names.isdisjoint(each[0])]:
                groups.remove(group)
                names, members = names | group[0], members | group[1]
            groups.append((names, members))
        return all(self._together(members) for _, members in groups)

    def _find_parts(self, condition: Term) -> frozenset[Term]:
        return frozenset(each for part in conjuncts(condition) for each in conjuncts(self._skeleton(part)))

    def _solve_together(self, parts: frozenset[Term]) -> bool:
        return self._solved(all_of(sorted(parts, key=lambda part: part.order)))

    def _find_skeleton(self, term: Term) -> Term:
        if all(arg.width == 1 for arg in term.args):
            return substitute(term, {arg: self._skeleton(arg) for arg in term.args})
        return term if len(postorder([term])) <= _SMALL else self._unknown(term)
