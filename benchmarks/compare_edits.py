"""Checks on seeded edits that `--changed`, which reuses the commit's rules, loads what a plain load does."""

import argparse
import gc
import random
import sys
from collections import Counter
from pathlib import Path

from benchmarks.support.llvm_tree import target_file
from oracles.edits import compare, random_edit
from patsel.cache import Cache
from patsel.files import DISK, LIBRARY
from patsel.frontend.load import load_snapshot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("--target", default="AMDGPU", metavar="NAME")
    parser.add_argument("--count", type=int, default=20, metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    gc.set_threshold(1_000_000)
    path, search = target_file(arguments.tree, arguments.target), {"library": [LIBRARY]}
    snapshot = load_snapshot(path, cache=Cache(None), disk=DISK, library=[LIBRARY])
    outcomes: Counter[str] = Counter()
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        disk = random_edit(snapshot.rules, random.Random(seed))
        plain, helped, reused = compare(path, search, snapshot, disk)
        if plain != helped:
            print(f"seed {seed}, in {disk.file}: the loads differ")
            outcomes["differ"] += 1
        elif isinstance(plain, str):
            outcomes["the same error"] += 1
        else:
            outcomes["reused" if reused else "built in full"] += 1
    print(", ".join(f"{outcome}: {count}" for outcome, count in outcomes.most_common()))
    sys.exit(bool(outcomes["differ"]))


if __name__ == "__main__":
    main()
