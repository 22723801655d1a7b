"""Many guarded rules of one shape cost a few questions each, and not one for each pair."""

from collections import Counter

import pytest

from oracles.guarded_rules import GUARDS, guarded_rules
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


def test_only_the_first_of_many_rules_that_together_shadow_one_are_named(monkeypatch):
    monkeypatch.setitem(GUARDS, "values", lambda n: f"Imm == {n}" if n < 15 else "Imm >= 0 && Imm < 15")
    (found,) = api.loads(guarded_rules("values", 16)).lint(disable=LINTS.keys() - {"shadowed"})
    notes = [note.message for note in found.notes]
    assert ["tried first" in each for each in notes[:10]] == [True] * 10
    assert notes[10] == "so are more rules"
