"""Workers that have their own copy of the rules change nothing but the time."""

import functools
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack

import pytest

from patsel import api
from patsel.cache import Cache
from patsel.refine.rule_verifier import RuleVerifier
from patsel.targets import target_for
from patsel.verify import prefetch, workers
from patsel.verify.prover import Budget, Prover
from tests.verify import faults
from tests.verify.helpers import TOY

RULES = (
    TOY
    + """
def ADDI : Op<(ins GPR:$a, i32imm:$k)>;
def : Meaning<(ADDI i32:$a, i32:$k), (add $a, $k)>;
foreach k = 1...8 in def Right#k : Pat<(sub i32:$x, k), (ADDI $x, !sub(0, k))>;
def Wrong : Pat<(or i32:$x, imm:$k), (ADDI $x, imm:$k)>;
"""
)


@pytest.fixture(autouse=True)
def _few_rules_are_many(monkeypatch):
    monkeypatch.setattr(prefetch, "_RULES_PER_COPY", 3)
    monkeypatch.setattr(prefetch, "_BATCH", 3)


@pytest.fixture
def built_here(monkeypatch):
    """The rules for which this process builds cases."""
    built, task = [], RuleVerifier.task
    monkeypatch.setattr(RuleVerifier, "task", lambda self, index: built.append(index) or task(self, index))
    return built


@pytest.mark.parametrize("cache", ["off", "unwritable"])
def test_the_workers_do_the_work_and_give_the_same_report(tmp_path, monkeypatch, built_here, cache):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PATSEL_CACHE_DIR", str(tmp_path / "file" / "cache"))
    patterns = api.loads(RULES, cache=cache != "off")
    spread = patterns.verify(jobs=2)
    assert not built_here
    assert spread.rules[-1].hint
    assert spread == patterns.verify(jobs=1)
    assert len(built_here) == 9


def test_cached_verdicts_start_no_process(tmp_path, monkeypatch):
    monkeypatch.setenv("PATSEL_CACHE_DIR", str(tmp_path))
    first = api.loads(RULES).verify(jobs=1)
    monkeypatch.delattr(workers.Workers, "call")
    assert api.loads(RULES).verify(jobs=2) == first


def test_without_room_for_temporary_files_the_main_process_does_the_work(tmp_path, monkeypatch, built_here):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert len(api.loads(RULES, cache=False).verify(jobs=2).rules) == len(built_here) == 9


def test_a_killed_run_leaves_no_file(tmp_path):
    script = """
import os, signal, sys
from patsel import api
from patsel.verify import prefetch
prefetch._RULES_PER_COPY = 3
patterns = api.loads(sys.argv[1], cache=False)
patterns.verify(jobs=2, progress=lambda *_: os.kill(os.getpid(), signal.SIGKILL))
"""
    # Its output ends only when all that it started do.
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script, RULES], capture_output=True, env=environment)
    assert done.returncode == -signal.SIGKILL
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("fault", [faults.die, faults.recurse, faults.hang_in_solver])
def test_the_main_process_takes_over_a_failed_job(built_here, fault):
    cache = Cache(None)
    prover = Prover(target_for(api.loads(RULES).rule_set, cache), cache, Budget(30, 2))
    with ExitStack() as stack:
        ahead = prefetch.Prefetcher(stack)
        ahead.start_rules(prover, range(9), functools.partial(faults.on_rule, 4, fault))
        found = dict(ahead.rules(prover, range(9)))
    assert [found[index].status for index in range(9)] == ["proved"] * 8 + ["refuted"]
    assert built_here == [3, 4, 5]
    assert not cache.is_enabled
