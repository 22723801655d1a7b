"""Runs `verify --changed` on changes that lie between versions of LLVM's AMDGPU back end, each alone.

The trees have no history, so the changes come from their diff, and a seed picks among them.
"""

import argparse
import contextlib
import itertools
import json
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.support import tree_diff
from benchmarks.support.llvm_tree import scratch_checkout, target_file
from benchmarks.support.tree_diff import Hunk, code_of
from patsel import api

TARGET = Path("llvm/lib/Target/AMDGPU")
SELECTORS = ("AMDGPUISelDAGToDAG.cpp", "AMDGPUInstructionSelector.cpp")
# The classes of rules, fragments and transforms, and the instructions that have a node for a pattern.
SELECTION = re.compile(r"Pat\w*\s*<|(Imm|Pat)Leaf|SDNodeXForm|ComplexPattern|VOP\w+Inst\w*\s*<[^;]*,[^;]*,")
SELECTOR_FUNCTION = re.compile(r"(DAGToDAGISel|InstructionSelector)::|^static ", re.MULTILINE)
MOST_HUNKS, MOST_LINES = 20, 200  # A larger group is several commits that a common name joins.


class Patch(NamedTuple):
    checkout: Path
    versions: str
    hunks: Sequence[Hunk]
    first: Hunk  # The first that touches selection.


class Run(NamedTuple):
    outcome: str
    seconds: float
    tried: int  # Rules and ComplexPatterns.
    detail: str


def touches_selection(hunk: Hunk) -> bool:
    text = code_of(hunk.context + "".join(hunk.added))
    if hunk.file.name in SELECTORS:
        return bool(SELECTOR_FUNCTION.search(text))
    is_gcn = hunk.file.parent == TARGET and not re.match("R600|Evergreen|Cayman", hunk.file.name)
    return is_gcn and hunk.file.suffix == ".td" and bool(SELECTION.search(text))


def is_whole(hunks: Sequence[Hunk]) -> bool:
    """Whether a change is of a commit's size, and leaves each file's brackets balanced."""
    balance = Counter()
    for hunk, (opening, closing) in itertools.product(hunks, ("{}", "()")):
        for sign, lines in ((1, hunk.added), (-1, hunk.removed)):
            text = code_of("".join(lines))
            balance[hunk.file, opening] += sign * (text.count(opening) - text.count(closing))
    size = sum(len(hunk.added) + len(hunk.removed) for hunk in hunks)
    return len(hunks) <= MOST_HUNKS and size <= MOST_LINES and not any(balance.values())


def patches(trees: Sequence[Path], scratch: Path) -> list[Patch]:
    checkouts = [scratch / str(number) for number in range(len(trees))]
    for tree, checkout in zip(trees, checkouts, strict=True):
        scratch_checkout(target_file(tree, "AMDGPU"), checkout)
    found = []
    for (old, new), named in zip(itertools.pairwise(checkouts), itertools.pairwise(trees), strict=True):
        versions = "..".join((tree.parent if tree.name == "llvm" else tree).name for tree in named)
        for hunks in filter(is_whole, tree_diff.changes(old, new)):
            if first := next(filter(touches_selection, hunks), None):
                found.append(Patch(old, versions, hunks, first))
    return found


def verify(checkout: Path, limit: int, old_instructions: set[str], report: Path) -> Run:
    command = [
        sys.executable,
        "-m",
        "patsel",
        "verify",
        TARGET,
        "--changed",
        "HEAD",
        "-j",
        "1",
        "--format",
        "json",
    ]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [*command, "-o", report],
        cwd=checkout,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (limit, limit)),
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    if done.returncode < 0:
        return Run("over the limit", seconds, 0, "")
    if done.returncode == 2:
        return Run("rejected", seconds, 0, next(re.finditer("error: .*|$", done.stderr))[0])
    if not report.exists():
        sys.exit(done.stderr)
    found = json.loads(report.read_text())
    verdicts = [each for each in found["rules"] + found["models"] if each["change"] != "known"]
    wanted = {0: (), 1: ("refuted",), 3: ("unknown", "unsupported", "vacuous")}[done.returncode]
    causes = [each for each in verdicts if each["verdict"] in wanted]
    findings = [each for each in found["findings"] if each["change"] == "new" and done.returncode]
    findings = [
        each
        for each in findings
        if each["level"] == "error" or (done.returncode == 3 and "undecided" in each)
    ]

    def needs_a_meaning(verdict: dict) -> bool:
        return "stub" in verdict and not old_instructions >= {
            *re.findall(r"\(([A-Z][A-Z]*_\w+)", verdict["result"])
        }

    is_new = done.returncode == 3 and not findings and all(map(needs_a_meaning, causes))
    texts = [f"{each['name']}: {each['reason']}" for each in causes] + [each["message"] for each in findings]
    detail = "".join(texts[:1]) + f" (and {len(texts) - 1} more)" * (len(texts) > 1)
    tried = len(found["rules"]) + len(found["complex_patterns"])
    return Run(f"exit {done.returncode}{', new instruction' * is_new}", seconds, tried, detail)


def summarize(runs: Sequence[Run]) -> None:
    kept = [run for run in runs if run.outcome != "rejected"]
    counts = Counter(run.outcome for run in kept)
    print(f"{len(kept)} changes: " + "; ".join(f"{count} {name}" for name, count in sorted(counts.items())))
    print(f"{len(runs) - len(kept)} more don't load when applied alone")
    print(
        f"{sum(run.outcome == 'exit 0' and not run.tried for run in kept)} pass with nothing to prove again"
    )
    others = len(kept) - counts["exit 3, new instruction"]
    print(f"undecided, new instructions aside: {counts['exit 3'] + counts['over the limit']} of {others}")
    seconds = [run.seconds for run in kept] or [0]
    median = statistics.median(seconds)
    print(f"CPU seconds: median {median:.1f}, most {max(seconds):.1f}, total {sum(seconds):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", type=Path, nargs="+", help="two or more, the oldest first")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--limit", type=int, default=300, help="CPU seconds for each process of a run")
    parser.add_argument("--pick", type=int, action="append", help="run only the change with this number")
    parser.add_argument("--keep", type=Path, help="write each change's diff and report to this directory")
    arguments = parser.parse_args()
    if len(arguments.trees) < 2:
        parser.error("give two trees or more")
    with tempfile.TemporaryDirectory() as name:
        scratch, runs, instructions = Path(name), [], {}
        os.environ |= {
            "PATSEL_CACHE_DIR": str(scratch / "cache"),
            "PYTHONPATH": str(Path(__file__).parents[1]),
        }
        every = patches([tree.resolve() for tree in arguments.trees], scratch)
        random.Random(arguments.seed).shuffle(every)
        print(f"{len(every)} changes touch selection", flush=True)
        for number, (checkout, versions, hunks, first) in enumerate(every):
            if arguments.pick and number not in arguments.pick:
                continue
            report, git = scratch / f"{number}.json", ["git", "-C", checkout]
            if checkout not in instructions:  # This also caches the commit's rules, as CI would have them.
                verify(checkout, arguments.limit, set(), scratch / "first.json")
                with contextlib.chdir(checkout):
                    instructions[checkout] = set(api.load(TARGET).rule_set.instructions)
            tree_diff.apply(checkout, hunks)
            runs.append(run := verify(checkout, arguments.limit, instructions[checkout], report))
            place = f"{versions} {first.file.name}:{first.start + 1}, {len(hunks)} hunks"
            print(
                f"{number:3} {place}: {run.outcome}, {run.tried} tried, {run.seconds:.1f} s {run.detail}",
                flush=True,
            )
            if arguments.keep:
                arguments.keep.mkdir(parents=True, exist_ok=True)
                (arguments.keep / f"{number}.diff").write_bytes(subprocess.check_output([*git, "diff"]))
                if report.exists():
                    shutil.copy(report, arguments.keep)
            subprocess.run([*git, "checkout", "-q", "."], check=True)
            if sum(each.outcome != "rejected" for each in runs) == arguments.count:
                break
    summarize(runs)


if __name__ == "__main__":
    main()
