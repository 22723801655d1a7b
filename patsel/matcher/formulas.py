"""Turns terms over facts into tests that entries can share, and says how the runtime answers each fact."""

from collections.abc import Mapping
from functools import lru_cache

from patsel.cxx.facts import Ask, Fact, facts_of
from patsel.matcher.plan import Computed, Path
from patsel.terms import TRUE, Op, Term, substitute

# The member of a vertex that answers each fact, in Python and in C++.
FIELDS = {Ask.VALUE: "value", Ask.DIVERGENT: "divergent"}
METHODS = {
    Ask.OPCODE: "is_a",
    Ask.TYPE: "has_type",
    Ask.CONSTANT: "is_constant",
    Ask.ONE_USE: "one_use",
    Ask.NO_USE: "no_use",
    Ask.NODE_ONE_USE: "node_one_use",
    Ask.FLAG: "has_flag",
    Ask.ADDRESS_SPACE: "address_space",
    Ask.ALIGNMENT: "alignment",
    Ask.MEMORY_TYPE: "has_memory_type",
    Ask.EXTENSION: "extension",
    Ask.ORDERING: "ordering",
    Ask.VOLATILE: "is_volatile",
    Ask.INVARIANT: "is_invariant",
}
# The method of the selector that answers each of the other facts.
ANALYSES = {
    Ask.KNOWN_ZERO: "known_zero",
    Ask.KNOWN_ONE: "known_one",
    Ask.SIGN_BITS: "sign_bits",
    Ask.NEVER_SIGNALLING: "never_signalling",
    Ask.MEMORY_SIZE: "memory_size",
}


@lru_cache(maxsize=1 << 14)
def equations(condition: Term) -> tuple[tuple[Term, int], ...]:
    """Splits a condition into (term, required value) pairs, so that a guard and its negation share a test."""
    found, work = [], [(condition, 1)]
    while work:
        term, value = work.pop()
        if term.op is Op.NOT and term.width == 1:
            work.append((term.args[0], 1 - value))
        elif term.width == 1 and term.op is (Op.AND if value else Op.OR):
            work += [(arg, value) for arg in reversed(term.args)]
        elif term.op is Op.EQ and value and term.args[0].op is Op.VAR and term.args[1].is_const:
            found.append((term.args[0], term.args[1].value))
        elif term is not TRUE or not value:
            found.append((term, value))
    return tuple(found)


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
