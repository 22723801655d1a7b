"""Runs each instruction of an LLVM target under qemu-user, and compares it with its packaged meaning.

The assembly comes from the tree's records, so this also checks the order of each meaning's operands.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.support.llvm_tree import target_file
from oracles.qemu import aarch64, riscv
from patsel import api

TARGETS = {"RISCV": riscv.compare_all, "AArch64": aarch64.compare_all}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--runs", type=int, default=1000, help="for each instruction, in each configuration")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rules = api.load(target_file(arguments.tree, arguments.target).parent).rule_set
    found = TARGETS[arguments.target](rules, arguments.runs, arguments.seed)
    for name, difference in sorted(found.wrong.items()):
        print(f"wrong: {name}: {difference}")
    for why in sorted({each.partition(":")[0] for each in found.unchecked.values()}):
        names = sorted(name for name, each in found.unchecked.items() if each.startswith(why))
        print(f"{len(names)} unchecked, since {why}: {' '.join(names)}")
    print(f"{len(found.loose)} leave some result open: {' '.join(sorted(found.loose))}")
    print(
        f"{len(found.compared)} compared in {sum(found.compared.values()):,} runs; {len(found.wrong)} wrong"
    )
    return 1 if found.wrong or not found.compared else 0


if __name__ == "__main__":
    sys.exit(main())
