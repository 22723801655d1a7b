import pytest

from oracles.tools import ROOT, llvm_includes
from patsel import api
from tests.verify.helpers import expectations, outcomes

CASES = ROOT / "tests/mir/combines.td"


@pytest.fixture(scope="module")
def report():
    return api.load(CASES, include_dirs=[llvm_includes(22)]).verify(timeout=120, jobs=1)


def test_each_rule_gets_its_expected_verdict_and_llvms_own_are_left_out(report):
    expected, found = expectations(CASES), outcomes(report)
    assert found.keys() == expected.keys()
    wrong = (v for v in report.rules if found[v.rule.name].isdisjoint(expected[v.rule.name]))
    assert not {v.rule.name: (v.status, v.reason) for v in wrong}


def test_a_counterexample_shows_the_inherited_flag(report):
    found = next(v.counterexample for v in report.rules if v.rule.name == "NegateKeepsFlags")
    assert (found.inputs, found.state) == ({"x": "0x01"}, {"$r is nuw": "0x1"})
    assert (found.source, found.result) == ("0xff", "poison")


def test_a_proof_says_what_it_leaves_out(report):
    assumptions = {v.rule.name: v.assumptions for v in report.rules}
    widths = "an untyped combine is tried only at 1, 8, 16, 32 and 64 bits and on a vector"
    assert widths in assumptions["EveryAlternative"]
    assert widths not in assumptions["SplitsOr"]
    assert "an untyped G_ICMP is tried only at its usual types" in assumptions["Equal"]
    assert "wiring only" in assumptions["SameShift"]


@pytest.mark.parametrize("format", ["text", "json", "sarif", "junit", "html"])
def test_each_format_has_both_kinds_and_the_finding(report, format):
    text = api.format_report(report, format)
    assert all(word in text for word in ("NegateKeepsFlags", "OtherArity", "restored-flag"))
