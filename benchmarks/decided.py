"""Counts the live rules that `verify` decides on a target of an LLVM tree, group by group.

A rule is live unless it is vacuous, and decided if it is proved or refuted.
GlobalISel's combines and equivalences aren't counted, since most are not the target's.
"""

import argparse
import json
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.support.groups import GROUPS, Verdict, everything
from benchmarks.support.llvm_tree import target_file, tblgen_command
from benchmarks.time_rules import measure

COLUMNS = ("proved", "refuted", "unknown", "unsupported")


def verify(directory: Path, report: Path, jobs: int, cache: str | None) -> float:
    """Write the report, and return the CPU seconds. With no `cache`, the user's is used."""
    command = [sys.executable, "-m", "patsel", "verify", str(directory), "--no-hints", f"-j{jobs}"]
    return measure([*command, "--format", "json", "-o", str(report)], cache, (0, 1, 3)).seconds


def row(name: str, verdicts: Sequence[Verdict]) -> str:
    counts = Counter(each["verdict"] for each in verdicts)
    share = (counts["proved"] + counts["refuted"]) / len(verdicts)
    return f"{name:28}{len(verdicts):6}" + "".join(f"{counts[each]:12}" for each in COLUMNS) + f"{share:9.1%}"


def cause(verdict: Verdict) -> str:
    """The reason, without the name that it starts with, so that like causes count together."""
    return re.sub(r"^\w+ (?=has|doesn't|is)", "... ", verdict["reason"])[:110]


def print_causes(verdicts: Sequence[Verdict], limit: int) -> None:
    undecided = [each for each in verdicts if each["verdict"] not in ("proved", "refuted")]
    for text, count in Counter(map(cause, undecided)).most_common(limit):
        names = Counter(each["reason"].split()[0] for each in undecided if cause(each) == text)
        listed = f" ({', '.join(name for name, _ in names.most_common(limit))})" * text.startswith("...")
        print(f"{count:6}  {text}{listed}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("target", help=f"{', '.join(GROUPS)}, or another, whose rules are one group")
    parser.add_argument("--report", type=Path, help="read this JSON of `verify`, and run none")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="where to keep the report of the run")
    parser.add_argument("--tblgen", help="the tree's llvm-tblgen: run with an empty cache, and compare times")
    parser.add_argument("--causes", type=int, default=10, metavar="N", help="how many to list")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.report and (arguments.tblgen or arguments.keep):
        parser.error("--tblgen and --keep need a run, so they don't go with --report")
    file = target_file(arguments.tree, arguments.target)

    with tempfile.TemporaryDirectory() as scratch:
        report = arguments.report or arguments.keep or Path(scratch, "report.json")
        if not arguments.report:
            seconds = verify(file.parent, report, arguments.jobs, scratch if arguments.tblgen else None)
        if arguments.tblgen:
            peer = measure(tblgen_command(arguments.tblgen, file), scratch).seconds
            print(f"CPU: verify {seconds:.1f} s, llvm-tblgen {peer:.1f} s; {seconds / peer:.1f} times")
        listed = json.loads(report.read_text())["rules"]

    rules = [each for each in listed if each["kind"] not in ("combine", "equivalence")]
    live = [each for each in rules if each["verdict"] != "vacuous"]
    groups = GROUPS.get(arguments.target, everything)(file.parent, live)
    counted = [each for group in groups.values() for each in group]
    if not counted:
        sys.exit("error: no live rule is in any group")
    print(f"{'':28}{'live':>6}" + "".join(f"{each:>12}" for each in COLUMNS) + f"{'decided':>9}")
    print(*(row(name, group) for name, group in groups.items() if group), sep="\n")
    if len(groups) > 1:
        print(row("all of these", counted))
    print(f"{len(live) - len(counted)} live rules are in no group, and {len(rules) - len(live)} are vacuous")
    print_causes(counted, arguments.causes)


if __name__ == "__main__":
    main()
