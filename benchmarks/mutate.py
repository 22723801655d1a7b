"""Mutates proved rules, and checks that `verify` passes no mutant that an outside oracle shows to be wrong.

The oracles are AMD's pseudocode, `llc` and `llvm-mc`. For ALU mutants the concrete tests are off, so every
refutation is the solver's. Exits with 1 if a wrong mutant passes, or if an oracle rejects an unchanged rule
or can run no mutant of some kind.
"""

import argparse
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support import mutation_report
from benchmarks.support.llvm_tree import target_file
from oracles.mutation import amdgpu, riscv
from oracles.mutation.alu_experiment import AluExperiment
from oracles.mutation.experiment import Experiment, Row
from oracles.mutation.llvm import Tools
from patsel import api
from patsel.files import LIBRARY


def _rows(args: argparse.Namespace) -> Iterator[Row]:
    tools = Tools(args.llc, args.mc)
    budget = args.seed, args.timeout, args.jobs
    rules = api.load(target_file(args.tree, "AMDGPU")).rule_set
    if not args.kind or "ALU" in args.kind:
        yield from AluExperiment(rules, *budget).run(args.rules)
    own = api.load(riscv.FILE).rule_set
    for unit, families in ((rules, amdgpu.families(rules, tools)), (own, riscv.families(own, tools))):
        if wanted := [family for family in families if not args.kind or family.kind in args.kind]:
            yield from Experiment(unit, *budget).run(wanted, args.each)
    # LLVM selects image intrinsics in C++, so use the library's rules.
    if not args.kind or "image" in args.kind:
        library = api.load(LIBRARY).rule_set
        yield from Experiment(library, *budget).run(
            amdgpu.image_families(library, Tools(args.library_llc, args.mc)), args.each
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("--llc", required=True, help="the llc of that version")
    parser.add_argument("--mc", required=True, help="its llvm-mc")
    parser.add_argument("--library-llc", default="llc-22", help="for the library's image rules")
    parser.add_argument("--rules", type=int, default=600, help="how many ALU rules to change")
    parser.add_argument("--each", type=int, default=100, help="how many rules to change for each other kind")
    parser.add_argument("--kind", action="append", help="only this kind: a row of the table, or ALU or image")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each mutant")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("--list", action="store_true", help="print every mutant")
    args = parser.parse_args()
    if missing := [name for name in (args.llc, args.mc, args.library_llc) if not shutil.which(name)]:
        parser.error(f"{missing[0]} is no program that can be run")
    if not (rows := list(_rows(args))):
        parser.error("there is no mutant of that kind")
    faults = [row for row in rows if row.why and row.outcome.passes]
    for row in rows if args.list else faults:
        print(mutation_report.line(row))
    print(mutation_report.table(rows))
    if idle := {row.kind for row in rows} - {row.kind for row in rows if row.why is not None}:
        print(f"The oracle could run nothing of: {', '.join(sorted(idle))}")
    return 1 if faults or idle else 0


if __name__ == "__main__":
    sys.exit(main())
