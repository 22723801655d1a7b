"""Right and wrong rules for the parts of an instruction's meaning that its pseudocode leaves out."""

from pathlib import Path

from patsel import api
from tests.verify.helpers import expectations

RULES = Path(__file__).with_name("forms.td")


def test_every_rule_gets_its_expected_verdict():
    report = api.load(RULES, cache=False).verify(jobs=1, timeout=120)
    assert {verdict.rule.name: [verdict.status] for verdict in report.rules} == expectations(RULES)
    assert report.models == []
