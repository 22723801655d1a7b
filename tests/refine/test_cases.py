import functools

import pytest

from oracles.tools import ROOT
from patsel import api
from patsel.refine.decide import decide
from patsel.verify.workers import deciding_with
from tests.verify.helpers import expectations, outcomes

FILES = sorted((ROOT / "tests/refine/cases").glob("*.td"))


@pytest.mark.parametrize("sampling", [True, False], ids=["sampled", "solver only"])
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_every_rule_gets_its_expected_verdict(path, sampling):
    expected = expectations(path)
    # With sampling, these are the verdicts that the tests of reproducers need too.
    with deciding_with(functools.partial(decide, sampling=sampling)):
        report = api.load(path, cache=sampling).verify(only=[path.name], timeout=120, hints=False)
    verdicts, found = report.rules, outcomes(report)
    assert {verdict.rule.name for verdict in verdicts} == set(expected)
    wrong = {
        v.rule.name: (v.status, v.reason)
        for v in verdicts
        if found[v.rule.name].isdisjoint(expected[v.rule.name])
    }
    assert not wrong
    differences = [v.counterexample.difference for v in verdicts if v.status == "refuted"]
    assert all(each.source != each.result for each in differences)
