import pytest

from oracles.tools import ROOT
from patsel import api
from patsel.verify.workers import Workers


@pytest.mark.parametrize(("jobs", "pools"), [(None, [1]), (3, [3, 1])])
def test_a_few_rules_and_the_check_share_one_worker_unless_more_are_asked_for(monkeypatch, jobs, pools):
    counts, start = {}, Workers.start

    def counted(self, *arguments):
        counts[self] = self._count
        return start(self, *arguments)

    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr(Workers, "start", counted)
    patterns = api.load(ROOT / "examples/toy.td", cache=False)
    selected = patterns.select(ROOT / "examples/toy.json", checks=api.Checks(jobs=jobs), check=True)
    assert selected.checked.status is api.Status.PROVED
    assert [*counts.values()] == pools
