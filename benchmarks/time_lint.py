"""Times `lint`: on LLVM's AMDGPU, on the library, and on more and more guarded rules of one shape."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.support.llvm_tree import target_file, tblgen_command
from benchmarks.support.released import COMMIT, released_checkout
from benchmarks.support.timing import TimedRun, timed_run
from oracles.guarded_rules import GUARDS, guarded_rules
from oracles.tools import ROOT
from patsel import api
from patsel.gc_pause import paused_gc
from patsel.legality.checker import Checker
from patsel.targets import target_for

ROWS = ("legality", "llvm", "library", "scaling")
FEW, MANY = 30, 300


def run_patsel(checkout: Path, scratch: Path, *arguments: str) -> TimedRun:
    command = ["env", "-C", str(checkout), f"PYTHONPATH={checkout}", sys.executable, "-m", "patsel"]
    return timed_run([*command, *arguments, "--no-cache", "--format", "json"], scratch)


def time_legality(file: Path, peer: TimedRun) -> None:
    """The checks as `verify` runs them, with the C++ that they are the first to read."""
    rules = api.load(file.parent, cache=False).rule_set
    with paused_gc():
        start = time.process_time()
        target = target_for(rules)
        checker = Checker(target, target.machines)
        count = sum(len(checker.findings(index)) for index in range(len(rules.rules)))
        cpu = time.process_time() - start
    print(f"legal code: CPU {cpu:.1f} s, {cpu / peer.cpu_seconds:.2f} times; {count} findings")


def time_llvm(file: Path, peer: TimedRun, scratch: Path) -> None:
    seconds, cpu, output = run_patsel(ROOT, scratch, "lint", str(file.parent.resolve()))
    count = len(json.loads(output)["findings"])
    print(
        f"lint: {seconds:.1f} s, {seconds / peer.seconds:.2f} times;"
        f" CPU {cpu:.1f} s, {cpu / peer.cpu_seconds:.2f} times; {count} findings"
    )


def time_library(scratch: Path, runs: int) -> None:
    """Each version lints its own library."""
    costs = []
    for name, checkout in (COMMIT, released_checkout(scratch)), ("today", ROOT):
        count = len(json.loads(run_patsel(checkout, scratch, "rules", "patterns").output)["rules"])
        cpu = min(run_patsel(checkout, scratch, "lint", "patterns").cpu_seconds for _ in range(runs))
        costs.append(cpu / count)
        ratio = costs[-1] / costs[0]
        print(f"lint patterns/, {name}: CPU {cpu:.2f} s for {count} rules, {ratio:.2f} times for a rule")


def time_scaling(scratch: Path, runs: int) -> None:
    for kind in GUARDS:
        costs = []
        for count in FEW, MANY:
            (file := scratch / "guarded.td").write_text(guarded_rules(kind, count))
            costs.append(min(run_patsel(ROOT, scratch, "lint", str(file)).cpu_seconds for _ in range(runs)))
        few, many = costs
        print(f"{kind}: CPU {few:.2f} s for {FEW} rules, {many:.2f} s for {MANY}, {many / few:.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, nargs="?", help="an LLVM checkout, for the first two rows")
    parser.add_argument("--tblgen", help="the llvm-tblgen of that version")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--runs", type=int, default=3, help="for the last two rows; the fastest counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if {"legality", "llvm"} & {*arguments.rows}:
            if not (arguments.tree and arguments.tblgen):
                parser.error("the rows `legality` and `llvm` need a tree and --tblgen")
            file = target_file(arguments.tree, "AMDGPU")
            peer = timed_run(tblgen_command(arguments.tblgen, file), scratch)
            print(f"llvm-tblgen -gen-dag-isel: {peer.seconds:.1f} s; CPU {peer.cpu_seconds:.1f} s")
            if "llvm" in arguments.rows:
                time_llvm(file, peer, scratch)
            if "legality" in arguments.rows:
                time_legality(file, peer)
        if "library" in arguments.rows:
            time_library(scratch, arguments.runs)
        if "scaling" in arguments.rows:
            time_scaling(scratch, arguments.runs)


if __name__ == "__main__":
    main()
