"""Selects each operation at each type, proves the rewrites, and runs the code on values.

python -m benchmarks.select_operations [--mcpu CPU] [--only REGEX] [--every N] [--no-verify]
"""

import argparse
import re
import sys
import time
import zlib
from collections import Counter

from oracles import operations, sampled_runs
from patsel import api


def outcome(patterns: api.Patterns, given: api.Input, options: argparse.Namespace) -> tuple[str, str]:
    checks = api.Checks(verify=not options.no_verify, timeout=options.timeout, jobs=1)
    try:
        selected = patterns.select(given, mcpu=options.mcpu, checks=checks)
        patterns.assemble(selected)
    except api.Refused as refused:
        return "wrong", "; ".join(f"{each.rule.name}: {each.reason}" for each in refused.verdicts)
    except api.PatselError as error:
        return "not selected", str(error).partition("\n")[0]
    if found := sampled_runs.differences(patterns, selected, 0, options.runs)[0]:
        return "wrong", found[0]
    if undecided := [each for each in selected.unproved if not each.acceptable]:
        return "undecided", "; ".join(f"{each.rule.name}: {each.reason}" for each in undecided)
    return "trusted" if selected.unproved else "right", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mcpu", default="gfx900")
    parser.add_argument("--only", default="", help="a regular expression for the functions' names")
    parser.add_argument("--every", type=int, default=1, help="take one function in this many")
    parser.add_argument("--runs", type=int, default=6, help="how many values each runs on")
    parser.add_argument("--no-verify", action="store_true")
    parser.add_argument("--timeout", type=float, default=api.DEFAULT_TIMEOUT)
    options = parser.parse_args()
    chosen = [
        text
        for name, text in operations.functions().items()
        if re.search(options.only, name) and not zlib.crc32(name.encode()) % options.every
    ]
    patterns, tally = api.load(), Counter()
    module = patterns.read_ir("".join(chosen).encode())
    for name in module.functions:
        started = time.monotonic()
        kind, detail = outcome(patterns, module.read(name), options)
        tally[kind] += 1
        if detail or time.monotonic() - started > options.timeout / 4:
            print(f"{name}: {kind} in {time.monotonic() - started:.1f} s: {detail[:300]}", flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in tally.most_common()))
    return int(bool(tally["wrong"] or tally["undecided"]))


if __name__ == "__main__":
    sys.exit(main())
