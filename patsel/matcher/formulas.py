"""Turns terms over facts into tests that entries can share."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from patsel.cxx.facts import Ask, Fact
from patsel.matcher.plan import Computed, Path
from patsel.terms import TRUE, Op, Term, substitute, variables


@lru_cache(maxsize=1 << 14)
def facts_of(term: Term) -> tuple[Fact, ...]:
    return tuple(map(Fact.of, variables(term)))


@lru_cache(maxsize=1 << 14)
def equations(condition: Term) -> tuple[tuple[Term, int], ...]:
    """Splits a condition into (term, required value) pairs, so that a guard and its negation share a test."""
    return tuple(_equations(condition))


def _equations(condition: Term) -> Iterator[tuple[Term, int]]:
    work = [(condition, 1)]
    while work:
        term, value = work.pop()
        if term.op is Op.NOT and term.width == 1:
            work.append((term.args[0], 1 - value))
        elif term.width == 1 and term.op is (Op.AND if value else Op.OR):
            work += [(arg, value) for arg in reversed(term.args)]
        elif term.op is Op.EQ and value and term.args[0].op is Op.VAR and term.args[1].is_const:
            yield term.args[0], term.args[1].value
        elif term is not TRUE or not value:
            yield term, value


def rebased(term: Term, places: Mapping[Path, Path]) -> Computed:
    """Rewrites each fact's path to start at the deepest node on it that the pattern has matched."""
    ends = []
    for fact in facts_of(term):
        if fact.ask is not Ask.SUBTARGET:
            known = next(n for n in range(len(fact.path), -1, -1) if fact.path[:n] in places)
            ends.append((fact, places[fact.path[:known]], fact.path[known:]))
    paths = tuple(sorted({place for _, place, _ in ends}))
    return Computed(_moved(term, tuple((f, (paths.index(place), *rest)) for f, place, rest in ends)), paths)


@lru_cache(maxsize=1 << 14)
def _moved(term: Term, moves: tuple[tuple[Fact, Path], ...]) -> Term:
    return substitute(term, {fact.term: Fact(fact.ask, path, fact.detail).term for fact, path in moves})
