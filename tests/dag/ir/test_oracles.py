"""The reader of IR against `lli` and `llc`."""

import pytest

from oracles.ir import atomics, lli
from patsel.dag.ir import addresses, printed


def test_random_functions_evaluate_as_lli_runs_them(library):
    differences, used = lli.compare(library, seed=0, count=30, rows=3)
    assert not differences
    assert len(used) > 75


@pytest.mark.parametrize(
    ("module", "name", "mutant"),
    [
        (printed, "flags", lambda words: ["nneg"] * ("zext" in words)),
        (addresses, "_scaled", lambda emit, index, stride, flags: index),
    ],
    ids=["too much poison", "a wrong address"],
)
def test_the_comparison_notices(library, monkeypatch, module, name, mutant):
    monkeypatch.setattr(module, name, mutant)
    assert lli.compare(library, seed=0, count=10, rows=2)[0]


@pytest.mark.parametrize("mcpu", ["gfx1030", "gfx1200"])
def test_an_atomic_update_is_refused_just_where_llc_branches(library, mcpu):
    count, expanded, differences = atomics.compare(library, mcpu, count=250)
    assert not differences
    assert 0 < expanded < count
