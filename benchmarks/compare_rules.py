"""Compares patsel's entries for the targets of an LLVM tree with those of `llvm-tblgen -gen-dag-isel`."""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.support.llvm_tree import target_file, tblgen_command
from oracles.tblgen_patterns import compare, compare_imported
from patsel.cache import Cache
from patsel.diagnostics import InputError
from patsel.files import DISK
from patsel.frontend.load import load_rules
from patsel.frontend.paths import Unit, with_global_isel
from patsel.rules.global_isel import for_global_isel


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("--tblgen", required=True, help="the llvm-tblgen of that version")
    parser.add_argument("--target", nargs="+", action="extend", metavar="NAME", help="default: AMDGPU")
    parser.add_argument("--show", type=int, default=10, metavar="N", help="differences to print for a target")
    parser.add_argument("--global-isel", action="store_true", help="compare with -gen-global-isel instead")
    arguments = parser.parse_args()
    agree = True
    for name in arguments.target or ["AMDGPU"]:
        file = target_file(arguments.tree, name)
        try:
            rules = load_rules(file, cache=Cache(None))
        except InputError as error:
            print(f"{name}: refused\n{error}")
            agree = False
            continue
        command = tblgen_command(arguments.tblgen, file)
        if arguments.global_isel:
            command[1], command[-1] = (
                "-gen-global-isel",
                str(with_global_isel(Unit([file], []), DISK)[0].roots[0]),
            )
            command += ["-gisel-extended-llt"] * rules.global_isel.has_float_types
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        result = (
            compare_imported(for_global_isel(rules), output)
            if arguments.global_isel
            else compare(rules, output)
        )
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
