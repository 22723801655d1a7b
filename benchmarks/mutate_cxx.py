"""Changes one token of the C++ that patsel reads in an LLVM tree, and runs `verify --changed` on it."""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.llvm_tree import scratch_checkout, target_file, tblgen_command
from patsel import api
from patsel.cache import Cache
from patsel.cxx.definitions import Definition, Sort, words_in
from patsel.cxx.facts import Translation
from patsel.cxx.lexical import without_comments
from patsel.rules.global_isel import for_global_isel
from patsel.rules.guards import Guards
from patsel.rules.model import RuleSet
from patsel.targets import target_for

PAIRS = [
    *(("==", "!="), ("&&", "||"), (" < ", " <= "), (" > ", " >= "), (" + ", " - "), (" << ", " >> ")),
    *(
        (" & ", " | "),
        (" / ", " % "),
        ("true", "false"),
        ("isUInt", "isInt"),
        ("getSExtValue", "getZExtValue"),
    ),
    *(("N0", "N1"), ("LHS", "RHS"), ("Lo", "Hi"), ("Lo_32", "Hi_32"), ("sub0", "sub1"), ("NEG", "ABS")),
    *(
        ("OP_SEL_0", "OP_SEL_1"),
        ("FNEG", "FABS"),
        ("G_FNEG", "G_FABS"),
        ("m_GFNeg", "m_GFabs"),
        ("SGPRRegBankID", "VGPRRegBankID"),
        ("ADD", "SUB"),
        ("ZERO_EXTEND", "SIGN_EXTEND"),
        ("OR", "XOR"),
    ),
]
SWAPS = {
    **dict(PAIRS),
    **{b: a for a, b in PAIRS},
    "|=": "=",
    "^=": "|=",
    "+=": "-=",
    "-=": "+=",
    "!": "",
    "~": "",
}
TOKEN = re.compile(r" (?:<=?|>=?|<<|>>|[-+&|/%]) |[=!|^+-]=|&&|\|\||[!~]|\w+")
ASSERTION = re.compile(r"\b(?:assert|llvm_unreachable)\(.*?\);", re.DOTALL)


class Mutant(NamedTuple):
    file: str
    line: int
    column: int
    old: str
    new: str
    function: str


def children_seconds() -> float:
    """CPU time, which other work on the machine doesn't inflate, and which a second core can only divide."""
    times = os.times()
    return times.children_user + times.children_system


def executed(rules: RuleSet, cache: Path) -> list[Definition]:
    """The functions that ComplexPatterns execute, and those of the selector that translated guards call."""
    target = target_for(rules, Cache(cache))
    models, dependencies = target.complex_models, target.backend.dependencies
    found: set[Definition] = set()
    for name in filter(models.is_executed, models.uses):
        models.finder.preview(name)  # As a developer's cache would have it after one run.
        entered = models.finder.explore(name).entered
        found.update(each for each in models.finder.reach(name) if each.name in entered)
    guards = Guards(target.rules, target.environment)
    conditions = (each for entry in target.rules.entries for each in guards.conditions(entry))
    for name in {
        each.name for each in conditions if each.kind == "guard" and isinstance(each.meaning, Translation)
    }:
        guard = target.rules.guards[name]
        called = dependencies.mentioned(words_in(f"{guard.code} {guard.immediate_code}"))
        found.update(each for each in called if each.scope == target.backend.program.home.path)
    return sorted(
        (each for each in found if each.sort is Sort.FUNCTION), key=lambda each: (each.file, each.line)
    )


def mutants(function: Definition) -> Iterator[Mutant]:
    """Those of its body, outside assertions and comments."""
    raw = Path(function.file).read_text().splitlines()
    head, _, body = function.text.partition("{")
    body = ASSERTION.sub(lambda match: "\n" * match[0].count("\n"), body)
    for number, code in enumerate(body.split("\n"), function.line + head.count("\n")):
        line = raw[number - 1]
        start = line.find(code.strip())
        if not code.strip() or start < 0 or without_comments(line.encode()).strip() == "":
            continue
        for token in TOKEN.finditer(line, start, start + len(code.strip())):
            news = (
                [str(int(token[0]) + 1), *[str(int(token[0]) - 1)] * (token[0] != "0")]
                if token[0].isdecimal()
                else []
            )
            if (swap := SWAPS.get(token[0])) is not None and (
                not swap.isalnum() or _is_in_scope(swap, function)
            ):
                news.append(swap)
            yield from (
                Mutant(function.file, number, token.start(), token[0], new, function.name) for new in news
            )


def _is_in_scope(word: str, function: Definition) -> bool:
    """So that the mutant compiles: a local variable must be one that the function has."""
    return word not in ("N0", "N1", "LHS", "RHS", "Lo", "Hi") or word in function.words


def verify(directory: Path, cache: Path, mutant: Mutant, jobs: int) -> dict:
    path = Path(mutant.file)
    before = path.read_text()
    lines = before.split("\n")
    line = lines[mutant.line - 1]
    lines[mutant.line - 1] = line[: mutant.column] + mutant.new + line[mutant.column + len(mutant.old) :]
    path.write_text("\n".join(lines))
    command = [
        sys.executable,
        "-m",
        "patsel",
        "verify",
        str(directory),
        "--changed",
        "HEAD",
        "--format",
        "json",
    ]
    start = children_seconds()
    done = subprocess.run(
        [*command, f"-j{jobs}"], capture_output=True, env=os.environ | {"PATSEL_CACHE_DIR": str(cache)}
    )
    seconds = children_seconds() - start
    path.write_text(before)
    if done.returncode not in (0, 1, 3) or b"Traceback" in done.stderr:
        sys.exit(f"{mutant}\n{done.stderr.decode()}")
    report = json.loads(done.stdout)
    proved = report["summary"]["proved"] + sum(each["proved"] for each in report["complex_patterns"])
    where = f"{path.name}:{mutant.line}"
    edit = {
        "where": where,
        "function": mutant.function,
        "before": line.strip(),
        "after": lines[mutant.line - 1].strip(),
    }
    return {**edit, "exit": done.returncode, "seconds": round(seconds, 1), "proved": proved}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--tblgen", required=True)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--skip", type=int, default=0, help="leave out this many of the first mutants")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    file = target_file(arguments.tree, "AMDGPU")
    with tempfile.TemporaryDirectory() as name:
        directory, cache = scratch_checkout(file, Path(name)), Path(name) / "cache"
        start = children_seconds()
        subprocess.run(tblgen_command(arguments.tblgen, file), check=True, capture_output=True)
        peer = children_seconds() - start
        rules = api.load(directory, cache=False).rule_set
        units = filter(None, (rules, for_global_isel(rules)))
        functions = list(
            {(each.file, each.line): each for unit in units for each in executed(unit, cache)}.values()
        )
        every = [mutant for function in functions for mutant in mutants(function)]
        print(
            f"{len(every)} mutants of {len(functions)} functions; llvm-tblgen takes {peer:.1f} s", flush=True
        )
        random.Random(arguments.seed).shuffle(every)
        results = []
        for mutant in every[arguments.skip : arguments.skip + arguments.count]:
            results.append(verify(directory, cache, mutant, arguments.jobs))
            print(json.dumps(results[-1]), flush=True)
    # A mutant that exits 0 with nothing proved again gives only outputs that the commit's C++ gave.
    kinds = Counter(
        f"exit {each['exit']}" + ", with new proofs" * (not each["exit"] and each["proved"] > 0)
        for each in results
    )
    print(", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items())))
    ratios = [each["seconds"] / peer for each in results]
    median, slow = statistics.median(ratios), sum(ratio > 2 for ratio in ratios)
    print(f"times llvm-tblgen: median {median:.2f}, most {max(ratios):.2f}; {slow} over 2")


if __name__ == "__main__":
    main()
