"""The counts in a report's summary."""

from types import SimpleNamespace

from patsel.cxx.facts import UNCHECKED
from patsel.refine.verdict import Status
from patsel.report import tallies


def test_a_proof_is_unchecked_if_the_forms_of_its_complex_pattern_are():
    own = f"{UNCHECKED}: `helper` does what patsel takes it to do"
    assumptions = [[own], [f"`SelectAddress`: {own}"], ["wiring only"], []]
    verdicts = [SimpleNamespace(status=Status.PROVED, assumptions=each) for each in assumptions]
    assert tallies.unchecked(verdicts) == 2
