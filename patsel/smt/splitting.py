"""Splits a term into cases, and shows that it is false in each with the simplifier alone.

Two memory accesses often become the same term once the address space is fixed, so no solver is needed.
"""

from patsel.terms import FALSE, TRUE, Op, Term, postorder, substitute
from patsel.terms.conjunctions import conjuncts

_DEPTH = 7
_MOST_VALUES = 8


def is_never_true(term: Term, depth: int = _DEPTH) -> bool:
    """True if case splits show that the term is false. False means only that they didn't."""
    parts = set(conjuncts(term))
    if FALSE in parts or any(~part in parts for part in parts):
        return True
    cases = (_values(term) or _conditions(term)) if depth else []
    return bool(cases) and all(is_never_true(substitute(term, case), depth - 1) for case in cases)


def _values(term: Term) -> list[dict[Term, Term]]:
    """If the term needs a variable to be one of a few constants, a case for each constant."""
    for part in conjuncts(term):
        tests = [~each for each in conjuncts(~part)]
        if len(tests) <= _MOST_VALUES and all(
            test.op is Op.EQ and test.args[0].op is Op.VAR and test.args[1].is_const for test in tests
        ):
            return [{test.args[0]: test.args[1]} for test in tests]
    return []


def _conditions(term: Term) -> list[dict[Term, Term]]:
    """Two cases, from an atom in the condition of the innermost if-then-else."""
    condition = next((part.args[0] for part in postorder([term]) if part.op is Op.ITE), None)
    while condition is not None and condition.op in (Op.NOT, Op.AND, Op.OR):
        condition = condition.args[0]
    return [] if condition is None else [{condition: FALSE}, {condition: TRUE}]
