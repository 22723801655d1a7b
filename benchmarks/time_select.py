"""Times whole `patsel select` processes beside those of the first release, on the same seeded DAGs.

With --scaling, it times today's `select` alone at three sizes, through the command and the API.
"""

import argparse
import json
import math
import os
import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.support import blocks
from benchmarks.support.released import COMMIT, released_checkout
from oracles.amdgpu.llvm_ir import module_of
from oracles.tools import ROOT

KINDS = {"bitwise": blocks.bitwise, "memory": blocks.memory, "float": blocks.floats}
MODES = {
    "json": ["--format", "json"],
    "asm": ["--format", "asm"],
    "check": ["--check"],
    "explain": ["--explain"],
    "mir": ["--format", "mir"],
}
SIZES = (2_000, 20_000, 200_000)
# It prints the seconds that the calls take, after a first round has built what all DAGs share.
_API_TIMER = """
import sys, time
from patsel import api
mode, *files = sys.argv[1:]
patterns = api.load()
for file in files:
    start = time.process_time()
    selected = patterns.select(file, check=mode == "check")
    if mode == "explain":
        patterns.explain(selected.given)
    finish = {"asm": patterns.assemble, "mir": patterns.machine_ir}.get(mode)
    finish(selected) if finish else selected.code.json_text()
print(time.process_time() - start)
"""


def run(command: Sequence[object], checkout: Path, cache: Path) -> tuple[float, str]:
    """The CPU seconds of the process and its children, and what it prints. Infinite past --limit."""
    environment = {**os.environ, "PYTHONPATH": str(checkout), "PATSEL_CACHE_DIR": str(cache)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, *map(str, command)], cwd=checkout, env=environment, capture_output=True, text=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode == -signal.SIGXCPU:
        return math.inf, "inf"
    if done.returncode:
        raise SystemExit(f"{command} failed in {checkout}:\n{done.stderr}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def select(dag: Path, mode: str, checkout: Path, cache: Path) -> float:
    return run(["-m", "patsel", "select", dag, *MODES[mode], "-o", dag.with_name("output")], checkout, cache)[
        0
    ]


def written(scratch: Path, kind: str, size: int, suffix: str = "json") -> Path:
    if not (path := scratch / f"{kind}-{size}.{suffix}").exists():
        dag = KINDS[kind](size)
        path.write_text(json.dumps(dag) if suffix == "json" else module_of({"f": dag}))
    return path


def compare(scratch: Path, modes: Sequence[str], kinds: Sequence[str], nodes: int | None, runs: int) -> None:
    checkouts, cache = (ROOT, released_checkout(scratch)), scratch / "cache"
    for checkout in checkouts:
        run(["-m", "compileall", "-q", "patsel"], checkout, cache)
    print(f"CPU seconds: today's, those of {COMMIT}, and their ratio")
    print(f"{'':26}{'empty cache':>21}{'warm cache':>21}")
    for mode in modes:
        ratios: list[list[float]] = []
        for kind in kinds:
            size = nodes or (200_000 if mode == "json" else 20_000)
            dag, rounds = written(scratch, kind, size), []
            for _ in range(runs):  # The two take turns, so that background load slows both alike.
                shutil.rmtree(cache, ignore_errors=True)
                rounds.append(
                    [select(dag, mode, each, cache) for _ in ("empty", "warm") for each in checkouts]
                )
            best = [*map(min, zip(*rounds, strict=True))]
            pairs = [best[:2], best[2:]]
            ratios.append([ours / theirs for ours, theirs in pairs])
            cells = "".join(f"{ours:8.2f}{theirs:7.2f}{ours / theirs:6.2f}" for ours, theirs in pairs)
            print(f"{mode:9}{kind:8}{size:9,}{cells}", flush=True)
        if all(0 < each < math.inf for pair in ratios for each in pair):
            means = map(statistics.geometric_mean, zip(*ratios, strict=True))
            print(f"{mode:9}{'geometric mean':17}" + "".join(f"{each:21.2f}" for each in means))


def scaling(scratch: Path, modes: Sequence[str], kinds: Sequence[str], suffix: str) -> None:
    cache = scratch / "cache"
    print(
        f"µs a node with a warm cache, less the time of a tiny DAG\n{'':26}"
        + "".join(f"{n:9,}" for n in SIZES)
    )
    for mode in modes:
        for kind in kinds:
            tiny, first = (written(scratch, kind, size, suffix) for size in (100, SIZES[0]))
            select(first, mode, ROOT, cache)
            fixed = min(select(tiny, mode, ROOT, cache) for _ in range(2))
            timers: dict[str, Callable[[Path], float]] = {
                "command": lambda dag, mode=mode, fixed=fixed: select(dag, mode, ROOT, cache) - fixed,
                "API": lambda dag, mode=mode, first=first: float(
                    run(["-c", _API_TIMER, mode, first, dag], ROOT, cache)[1]
                ),
            }
            for name, timer in timers.items():
                times = [timer(written(scratch, kind, size, suffix)) / size * 1e6 for size in SIZES]
                print(f"{mode:9}{kind:8}{name:9}" + "".join(f"{each:9.0f}" for each in times), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=["json", "asm", "check", "explain"])
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=[*KINDS])
    parser.add_argument("--nodes", type=int, help="[200,000 for json, and 20,000 for the others]")
    parser.add_argument("--runs", type=int, default=1, help="take the fastest of this many")
    parser.add_argument("--scaling", action="store_true")
    parser.add_argument("--ir", action="store_true", help="with --scaling, give the DAG as LLVM IR")
    parser.add_argument("--limit", type=int, default=60, help="CPU seconds for each process [60]")
    arguments = parser.parse_args()
    # The release's --check is quadratic on these blocks. Each child inherits the limits.
    resource.setrlimit(resource.RLIMIT_CPU, (arguments.limit, resource.getrlimit(resource.RLIMIT_CPU)[1]))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.scaling:
            scaling(Path(scratch), arguments.modes, arguments.kinds, "ll" if arguments.ir else "json")
        elif "mir" in arguments.modes:
            parser.error(f"{COMMIT} has no --format mir")
        else:
            compare(Path(scratch), arguments.modes, arguments.kinds, arguments.nodes, arguments.runs)


if __name__ == "__main__":
    main()
