"""Verdicts on rules for the newest instructions, and on the contracts of their ComplexPatterns."""

from pathlib import Path

from oracles.tools import llvm_includes
from patsel import api
from tests.verify.helpers import expectations

FILE = Path(__file__).with_name("gfx1250.td")


def test_each_rule_gets_its_verdict():
    found = api.load(FILE, include_dirs=[llvm_includes(22)]).verify(hints=False, jobs=1).rules
    found, expected = {verdict.rule.name: verdict for verdict in found}, expectations(FILE)
    assert found.keys() == expected.keys()
    assert not {name: (v.status, v.reason) for name, v in found.items() if v.status not in expected[name]}
