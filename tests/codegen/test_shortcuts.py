"""The bounds that let generated code skip a guard."""

from itertools import product

from patsel.codegen.shortcuts import by_divergence
from patsel.cxx.facts import Ask, Fact
from patsel.matcher import plan
from patsel.terms import evaluate


def divergent(index):
    return Fact(Ask.DIVERGENT, (index,)).term


def guard(term, *paths):
    return plan.Test(plan.Check.TERM, paths, term)


def test_divergence_decides_guards_only_where_no_other_fact_matters():
    one_use = Fact(Ask.ONE_USE, (0,)).term
    # The guards number their nodes differently. With a, b and c for operands 0, 1 and 2, they ask for
    # `a or one_use(a) or not c`, and for `b or not c`.
    first = guard(divergent(0) | one_use | ~divergent(1), (0,), (2,))
    second = guard(~divergent(0) & divergent(1), (1,), (2,))
    possible, certain, paths = by_divergence(((first, 1), (second, 0)))
    assert paths == ((0,), (1,), (2,))
    for a, b, c in product((0, 1), repeat=3):
        facts = {divergent(index).name: each for index, each in enumerate((a, b, c))}
        outcomes = [(a or once or not c) and (b or not c) for once in (0, 1)]
        assert (evaluate(possible, facts), evaluate(certain, facts)) == (any(outcomes), all(outcomes))


def test_the_bounds_leave_out_what_is_tested_already():
    both = guard(divergent(0) & divergent(1), (0,), (1,))
    passed = guard(divergent(0), (1,))
    assert by_divergence(((both, 1),), ((passed, 1),))[:2] == (divergent(0), divergent(0))
    assert by_divergence(((both, 1),), ((passed, 0),)).possible.is_const
