"""The API starts its workers from any program, with `spawn` as the start method and with no `fork`."""

import os
import subprocess
import sys

from oracles.tools import ROOT

CALLER = """
import os, signal
from patsel import api, lint_driver
from patsel.dag.ir.isolated import parse_isolated
from patsel.verify import prefetch

del os.fork, signal.setitimer
prefetch._RULES_PER_COPY, lint_driver._MANY_RULES, os.cpu_count = 3, 1, lambda: 2

def run(path):
    patterns = api.load(path, cache=False)
    statuses = {str(each.status) for each in patterns.verify(jobs=2).rules}
    module = parse_isolated("define void @f() {ret void}", "", None)
    return statuses, patterns.lint(), module.functions[0].name
"""


def printed(tmp_path, *arguments):
    (tmp_path / "caller.py").write_text(CALLER)
    done = subprocess.run(
        [sys.executable, "-W", "error", *arguments, ROOT / "examples/toy.td"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


UNGUARDED = """
import multiprocessing, pathlib, sys, caller
pathlib.Path("once").touch(exist_ok=False)
multiprocessing.set_start_method("spawn")
print(caller.run(sys.argv[1]))
"""

IN_A_POOL = """
import multiprocessing, sys, caller
with multiprocessing.get_context("spawn").Pool(1) as pool:
    print(pool.apply(caller.run, sys.argv[1:]))
"""


def test_a_script_with_no_main_guard_runs_once(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    assert printed(tmp_path, "script.py") == "({'proved'}, [], 'f')\n"


def test_a_worker_of_another_pool_may_call_it(tmp_path):
    assert printed(tmp_path, "-c", IN_A_POOL) == "({'proved'}, [], 'f')\n"
