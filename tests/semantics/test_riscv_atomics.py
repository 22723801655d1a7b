from pathlib import Path

from patsel import api
from tests.verify.helpers import expectations, outcomes

CASES = Path(__file__).with_name("riscv-atomics.td")


def test_every_rule_gets_its_expected_verdict():
    found, expected = outcomes(api.load(CASES).verify(jobs=1, hints=False)), expectations(CASES)
    assert {name: found[name] for name, allowed in expected.items() if found[name].isdisjoint(allowed)} == {}
