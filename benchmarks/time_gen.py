"""Times `gen patterns/` with no cache, beside the first release on its own library."""

import argparse
import contextlib
import os
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.support.released import COMMIT, released_checkout
from benchmarks.support.timing import timed_run
from oracles.tools import ROOT

_STEPS = {"all of `gen`": [], "with --no-verify": ["--no-verify"]}


def gen_seconds(checkout: Path, options: list[str], scratch: Path) -> tuple[float, int]:
    """Return the CPU seconds of one run in this checkout, and the number of rules in its library."""
    out = Path(tempfile.mkdtemp(dir=scratch))
    command = [
        sys.executable,
        "-m",
        "patsel",
        "gen",
        "patterns",
        "--no-cache",
        "--lang",
        "cpp",
        "-o",
        str(out),
    ]
    with contextlib.chdir(checkout):
        seconds = timed_run([*command, *options], scratch).cpu_seconds
    return seconds, int(re.findall(r"rule_count = (\d+)", (out / "matcher.h").read_text())[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the fastest of this many is taken")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)  # Each checkout must run its own code.
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        checkouts = {"today": ROOT, COMMIT: released_checkout(scratch)}
        for step, options in _STEPS.items():
            rounds = [
                [gen_seconds(each, options, scratch) for each in checkouts.values()]
                for _ in range(arguments.runs)
            ]
            ours, theirs = fastest = [*map(min, zip(*rounds, strict=True))]
            print(f"{step}: {ours[0] / ours[1] / (theirs[0] / theirs[1]):.2f} of {COMMIT}'s CPU for a rule")
            for name, (seconds, rules) in zip(checkouts, fastest, strict=True):
                print(f"{name:>12}{seconds:8.1f} s{rules:8,} rules{seconds / rules * 1000:8.1f} ms a rule")


if __name__ == "__main__":
    main()
