"""Plants mistakes in proved rules, and checks that none passes `verify` if an outside oracle tells it apart.

The oracles are AMD's pseudocode, `llc` and `llvm-mc`. For ALU mutants the concrete tests are off, so every
refutation is the solver's. Exits with 1 if a wrong mutant passes, or if an oracle rejects an unchanged rule
or can run nothing.
"""

import argparse
import functools
import random
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest import mock

from patsel import api
from patsel.cache import Cache
from patsel.files import LIBRARY
from patsel.refine import decide
from patsel.refine.case import Claim
from patsel.refine.rule_verifier import RuleVerifier
from patsel.refine.verdict import Status
from patsel.rules.model import Entry, Kind, RuleSet
from patsel.rules.walk import walk
from patsel.semantics import pseudo
from patsel.targets import target_for
from patsel.verify.scheduler import run_tasks

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.compare_rules import target_file
from benchmarks.mutants import Mutant, Mutator
from benchmarks.mutation import amdgpu, report, riscv
from benchmarks.mutation.llvm import Tools
from benchmarks.mutation.trial import Outcome, Row, Trial
from benchmarks.witness import APART, Witness, computes, has_pseudocode


class Experiment:
    """The ALU mutants."""

    def __init__(self, rules: RuleSet, seed: int, timeout: float, jobs: int) -> None:
        self._rules, self._seed = rules, seed
        self._target = target = target_for(rules)
        self._verifier, self._witness = RuleVerifier(target, target.machines), Witness(rules)
        self._mutator = Mutator(target, has_pseudocode, seed)
        self._budget = {"cache": Cache(None), "timeout": timeout, "jobs": jobs}

    def _candidates(self) -> list[Entry]:
        """An entry of each rule whose instructions the pseudocode can run, in a seeded order."""
        found = {}
        for entry in self._rules.entries:
            used = {t.op for _, t in walk(entry.result) if t.kind is Kind.INSTRUCTION} - set(
                pseudo.INSTRUCTIONS
            )
            if computes(self._target, entry) and used and all(map(has_pseudocode, used)):
                found.setdefault(entry.rule, entry)
        return random.Random(self._seed).sample([*found.values()], len(found))

    def _statuses(self, claims: Sequence[Claim]) -> list[Status]:
        tasks = (self._verifier.prove(self._rules.rules[claim[0].rule], "", [claim]) for claim in claims)
        verdicts = dict(run_tasks(enumerate(tasks), **self._budget))
        return [verdicts[number].status for number in range(len(claims))]

    def _proved(self, count: int) -> Iterator[tuple[Claim, list[Mutant]]]:
        waiting = self._candidates()
        while waiting and count:
            claims, waiting = [*map(self._mutator.claim, waiting[:count])], waiting[count:]
            for claim, status in zip(claims, self._statuses(claims), strict=True):
                if status is Status.PROVED and (mutants := list(self._mutator.mutants(claim[0]))):
                    count -= 1
                    yield claim, mutants

    def run(self, count: int) -> Iterator[Row]:
        """A row for each of `count` proved rules as it stands, and for each mutant of them."""
        chosen = list(self._proved(count))
        mutants = [mutant for _, each in chosen for mutant in each]
        # The workers are forked, so they see this.
        with mock.patch.object(decide, "decide", functools.partial(decide.decide, sampling=False)):
            statuses = self._statuses([mutant.claim for mutant in mutants])
        unchanged = [(Mutant("ALU", "", claim), Status.PROVED) for claim, _ in chosen]
        for (kind, change, claim), status in (*unchanged, *zip(mutants, statuses, strict=True)):
            apart = self._witness.tells_apart(claim)
            why = None if apart is None else APART * apart
            yield Row(self._rules.rules[claim[0].rule].name, kind, change, Outcome(status), why)


def _rows(args: argparse.Namespace) -> Iterator[Row]:
    tools = Tools(args.llc, args.mc)
    budget = args.seed, args.timeout, args.jobs
    rules = api.load(target_file(args.tree, "AMDGPU")).rule_set
    if not args.kind or "ALU" in args.kind:
        yield from Experiment(rules, *budget).run(args.rules)
    own = api.load(riscv.FILE).rule_set
    for unit, families in ((rules, amdgpu.families(rules, tools)), (own, riscv.families(own, tools))):
        if wanted := [family for family in families if not args.kind or family.kind in args.kind]:
            yield from Trial(unit, *budget).run(wanted, args.each)
    if not args.kind or "image" in args.kind:  # LLVM selects these in C++.
        library = api.load(LIBRARY).rule_set
        yield from Trial(library, *budget).run(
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
        print(report.line(row))
    print(report.table(rows))
    if idle := {row.kind for row in rows} - {row.kind for row in rows if row.why is not None}:
        print(f"The oracle could run nothing of: {', '.join(sorted(idle))}")
    return 1 if faults or idle else 0


if __name__ == "__main__":
    sys.exit(main())
