"""Many guarded rules of one shape cost a few questions each, and not one for each pair."""

from collections import Counter

import pytest

from oracles.guarded_rules import guarded_rules
from patsel import api
from patsel.lint import LINTS
from patsel.search.executor import SymbolicExecutor
from patsel.smt.case_split import CaseSplit
from patsel.smt.solver import Solver

COUNT = 60
STEPS = [(CaseSplit, "search"), (SymbolicExecutor, "holds"), (Solver, "find")]


@pytest.mark.parametrize(
    ("kind", "lints"),
    [
        ("disjoint ranges", []),
        ("overlapping ranges", ["ambiguous"]),
        ("shrinking ranges", ["ambiguous", "shadowed"]),
        ("many masks", []),
        ("sets of values", []),
    ],
)
def test_the_questions_grow_with_the_rules_and_not_with_their_pairs(monkeypatch, kind, lints):
    steps = Counter()

    def counted(name, method):
        return lambda *arguments: steps.update([name]) or method(*arguments)

    for owner, name in STEPS:
        monkeypatch.setattr(owner, name, counted(name, getattr(owner, name)))
    found = api.loads(guarded_rules(kind, COUNT)).lint(disable=LINTS.keys() - {"shadowed", "ambiguous"})
    assert Counter(each.lint for each in found) == dict.fromkeys(lints, COUNT - 1)
    # There are 30 pairs for each rule.
    assert steps["holds"] == COUNT and steps["search"] <= 15 * COUNT and not steps["find"], steps
