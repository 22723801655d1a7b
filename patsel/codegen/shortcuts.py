"""Cheap bounds on costly guards, so that generated code can often skip them."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from patsel.cxx.facts import Ask, Fact, facts_of
from patsel.matcher.plan import Outcome, Path, Test
from patsel.terms import FALSE, TRUE, Op, Term, all_of, ite, substitute

_Guards: TypeAlias = tuple[tuple[Test, Outcome], ...]  # Each with the outcome that it must have.
_MOST_NODES = 5  # Each one doubles the cases.


class Bounds(NamedTuple):
    possible: Term  # If it is false, so is the condition.
    certain: Term  # If it is true, so is the condition.
    paths: tuple[Path, ...]  # As in a test, the first step of each fact's path is an index into these.


@lru_cache(maxsize=1 << 12)
def by_divergence(guards: _Guards, passed: _Guards = ()) -> Bounds:
    """Bounds on whether every guard has its outcome, if those of `passed` have theirs.

    They ask only which nodes are divergent.
    """
    paths = tuple(sorted({path for test, _ in (*guards, *passed) for path in test.paths}))
    whole = all_of(_moved(test, paths).eq(int(outcome)) for test, outcome in guards)
    known = {_moved(test, paths): TRUE if outcome else FALSE for test, outcome in passed if _is_flag(test)}
    whole = substitute(whole, known)
    asked = sorted(fact for fact in facts_of(whole) if fact.ask is Ask.DIVERGENT)
    facts = [each.term for each in asked[:_MOST_NODES]]
    return Bounds(~_sufficient(~whole, facts), _sufficient(whole, facts), paths)


def _is_flag(test: Test) -> bool:
    return isinstance(test.detail, Term) and test.detail.op is Op.VAR and test.detail.width == 1


def _moved(test: Test, paths: tuple[Path, ...]) -> Term:
    """The guard's term, with its facts' paths starting at an index into `paths`."""
    assert isinstance(test.detail, Term)
    moves = {
        fact.term: Fact(fact.ask, (paths.index(test.paths[fact.path[0]]), *fact.path[1:]), fact.detail).term
        for fact in facts_of(test.detail)
        if fact.ask is not Ask.SUBTARGET
    }
    return substitute(test.detail, moves)


def _sufficient(term: Term, facts: list[Term]) -> Term:
    if term.is_const or not facts:
        return TRUE if term is TRUE else FALSE
    first, *rest = facts
    return ite(first, *(_sufficient(substitute(term, {first: value}), rest) for value in (TRUE, FALSE)))
