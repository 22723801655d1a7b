"""Compares patsel's entries for the targets of an LLVM tree with those of `llvm-tblgen -gen-dag-isel`."""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.support.llvm_tree import target_file, tblgen_command
from oracles.tblgen_patterns import compare
from patsel.cache import Cache
from patsel.diagnostics import InputError
from patsel.frontend.load import load_rules


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("--tblgen", required=True, help="the llvm-tblgen of that version")
    parser.add_argument("--target", nargs="+", action="extend", metavar="NAME", help="default: AMDGPU")
    parser.add_argument("--show", type=int, default=10, metavar="N", help="differences to print for a target")
    arguments = parser.parse_args()
    agree = True
    for name in arguments.target or ["AMDGPU"]:
        file = target_file(arguments.tree, name)
        output = subprocess.run(
            tblgen_command(arguments.tblgen, file), stdout=subprocess.PIPE, text=True, check=True
        )
        try:
            result = compare(load_rules(file, cache=Cache(None)), output.stdout)
        except InputError as error:
            print(f"{name}: refused\n{error}")
            agree = False
            continue
        share = result.equal / max(result.expected, result.found, 1)
        print(
            f"{name}: {result.equal} equal of {result.expected} ({share:.2%}); patsel has {result.found};"
            f" {len(result.reordered)} sources in another order",
            flush=True,
        )
        for difference in result.differences()[: arguments.show]:
            print(f"  {difference}")
        agree &= not result.differences()
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
