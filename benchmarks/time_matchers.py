"""Times the matchers of an LLVM tree's AMDGPU rules, beside `llc` and beside trying rules one by one."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.support.blocks import BLOCKS
from benchmarks.support.llc import selection_seconds
from benchmarks.support.matchers import CompiledMatchers, matcher_of, one_by_one
from patsel.matcher.shapes import matched_opcode
from patsel.validate.tree import prove_matcher

MCPU = "gfx900"
NODES = 2000
SIZES = (10_000, 100_000, 1_000_000)
_PYTHON_TIMER = f"""
import sys, timeit, matcher
dag = matcher.read_dag(sys.stdin.buffer.read())
select = lambda: matcher.select_dag(dag, mcpu={MCPU!r})
times = timeit.repeat(select, "import gc; gc.collect()", number=1, repeat=8)
print(min(times) / len(dag.nodes) * 1e9)
"""


def fastest(timers: list[Callable[[], float]], rounds: int) -> list[float]:
    """Return each timer's best time. The timers alternate, so that background load slows them all alike."""
    return [min(times) for times in zip(*([timer() for timer in timers] for _ in range(rounds)), strict=True)]


def cpp_time(built: CompiledMatchers, data: bytes, calls: int = 100) -> float:
    command = [built.program, "-", "--mcpu", MCPU, "--repeat", str(calls)]
    return float(subprocess.run(command, input=data, capture_output=True, check=True).stderr.split()[-1])


def llc_time(llc: str, dag: dict) -> float:
    return selection_seconds(llc, dag, MCPU, 10) / len(dag["nodes"]) * 1e9


def python_time(built: CompiledMatchers, data: bytes) -> float:
    """Return ns per node, timed in a new process, since this one's heap holds LLVM's rules twice."""
    command = [sys.executable, "-c", _PYTHON_TIMER]
    return float(subprocess.check_output(command, input=data, cwd=built.program.parent))


def table(title: str, rows: dict[str, list[float]], peers: list[str]) -> None:
    rows["geometric mean"] = [
        statistics.geometric_mean(column) for column in zip(*rows.values(), strict=True)
    ]
    print(f"\n{title + ', ns a node':24}{'tree':>9}" + "".join(f"{peer:>20}" for peer in peers))
    for name, (ours, *theirs) in rows.items():
        print(f"{name:24}{ours:9.0f}" + "".join(f"{each:11.0f} ({each / ours:4.1f}x) " for each in theirs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("--llc", required=True, help="the llc of that version")
    arguments = parser.parse_args()

    matcher = matcher_of(arguments.tree)
    start = time.process_time()
    trees = [matcher.tree(opcode) for opcode in matcher.opcodes]
    built = time.process_time()
    paths = prove_matcher(matcher)
    print(f"{len(trees)} trees for {len(matcher.rules.entries)} entries: built in {built - start:.1f} s")
    print(f"{paths} paths proved in {time.process_time() - built:.1f} s")

    dags = {name: block(NODES) for name, block in BLOCKS.items()}
    files = {name: json.dumps(dag).encode() for name, dag in dags.items()}
    with tempfile.TemporaryDirectory() as scratch:
        ours = CompiledMatchers(matcher, Path(scratch, "tree"))
        print(
            f"C++: {ours.compile_seconds:.0f} s to compile with two jobs, {ours.code_bytes:,} bytes of code"
        )
        used = {
            matched_opcode(node.opcode)
            for data in files.values()
            for node in ours.module.read_dag(data).nodes
        }
        baseline = CompiledMatchers(one_by_one(matcher, used), Path(scratch, "baseline"))
        cpp, python = {}, {}
        for name, data in files.items():
            printed = {subprocess.check_output([each.program, "-"], input=data) for each in (ours, baseline)}
            assert len(printed) == 1, "the tree and the baseline select different code"
            timers = [partial(cpp_time, each, data) for each in (ours, baseline)]
            cpp[name] = fastest([*timers, partial(llc_time, arguments.llc, dags[name])], 10)
            python[name] = fastest([partial(python_time, each, data) for each in (ours, baseline)], 8)
        table("C++", cpp, ["one by one", "llc"])
        table("Python", python, ["one by one"])
        print(f"\n{'C++, bitwise, ns a node':24}{'100 calls':>10}{'first call':>12}")
        for size in SIZES:
            data = json.dumps(BLOCKS["bitwise"](size)).encode()
            mean, first = fastest([partial(cpp_time, ours, data, calls) for calls in (100, 1)], 3)
            print(f"{size:>18,} nodes{mean:10.0f}{first:12.0f} ({first / mean:.1f}x)")


if __name__ == "__main__":
    main()
