"""Plants mistakes in proved rules, and checks that the solver proves none that AMD's pseudocode tells apart.

The concrete tests are off, so every refutation is the solver's. Exits with 1 if a wrong mutant is proved.
"""

import argparse
import functools
import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from patsel import api
from patsel.cache import Cache
from patsel.rules.model import Entry, Kind, RuleSet
from patsel.rules.walk import walk
from patsel.semantics import pseudo
from patsel.targets import target_for
from patsel.verify import solve
from patsel.verify.case import Claim
from patsel.verify.judge import Judge
from patsel.verify.kinds import kind_of
from patsel.verify.run import run_trials
from patsel.verify.verdict import Status

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.compare_rules import target_file
from benchmarks.mutants import KINDS, Mutant, Mutator
from benchmarks.witness import Witness, has_pseudocode


class Row(NamedTuple):
    rule: str
    kind: str  # Of the change, or "none".
    change: str
    status: Status
    told_apart: bool | None


class Experiment:
    def __init__(self, rules: RuleSet, seed: int, timeout: float, jobs: int) -> None:
        self._rules, self._seed = rules, seed
        self._target = target = target_for(rules)
        self._judge, self._witness = Judge(target, target.machines), Witness(rules)
        self._mutator = Mutator(target, has_pseudocode, seed)
        self._budget = {"cache": Cache(None), "timeout": timeout, "jobs": jobs}

    def _candidates(self) -> list[Entry]:
        """An entry of each rule whose instructions the pseudocode can run, in a seeded order."""
        found = {}
        for entry in self._rules.entries:
            used = {t.op for _, t in walk(entry.result) if t.kind is Kind.INSTRUCTION} - set(
                pseudo.INSTRUCTIONS
            )
            computes = kind_of(self._target, entry.source) in ("integer", "float", "shuffle")
            if computes and used and all(map(has_pseudocode, used)):
                found.setdefault(entry.rule, entry)
        return random.Random(self._seed).sample([*found.values()], len(found))

    def _statuses(self, claims: Sequence[Claim]) -> list[Status]:
        trials = (self._judge.weigh(self._rules.rules[claim[0].rule], "", [claim]) for claim in claims)
        verdicts = dict(run_trials(enumerate(trials), **self._budget))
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
        with mock.patch.object(solve, "solve", functools.partial(solve.solve, sampling=False)):
            statuses = self._statuses([mutant.claim for mutant in mutants])
        unchanged = [(Mutant("none", "unchanged", claim), Status.PROVED) for claim, _ in chosen]
        for (kind, change, claim), status in (*unchanged, *zip(mutants, statuses, strict=True)):
            yield Row(
                self._rules.rules[claim[0].rule].name, kind, change, status, self._witness.tells_apart(claim)
            )


def report(rows: Sequence[Row]) -> str:
    mutants = [row for row in rows if row.kind != "none"]
    groups = {kind: [row for row in mutants if row.kind == kind] for kind in KINDS} | {"all": mutants}
    groups["told apart"] = [row for row in mutants if row.told_apart]
    groups["not told apart"] = [row for row in mutants if row.told_apart is False]
    groups["can't be run"] = [row for row in mutants if row.told_apart is None]
    statuses = [status for status in Status if any(row.status is status for row in mutants)]
    lines = [f"{'':16}{'mutants':>12}" + "".join(f"{status:>12}" for status in statuses)]
    for label, group in groups.items():
        counts = Counter(row.status for row in group)
        lines.append(f"{label:16}{len(group):12}" + "".join(f"{counts[status]:12}" for status in statuses))
    unchanged = Counter(row.told_apart for row in rows if row.kind == "none")
    lines.append(
        f"Of the {unchanged.total()} rules as they stand, the pseudocode runs "
        f"{unchanged[False] + unchanged[True]} and tells {unchanged[True]} apart."
    )
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("--rules", type=int, default=600, help="how many proved rules to change")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each mutant")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("--list", action="store_true", help="print every mutant")
    args = parser.parse_args()
    rules = api.load(target_file(args.tree, "AMDGPU")).rule_set
    rows = list(Experiment(rules, args.seed, args.timeout, args.jobs).run(args.rules))
    unsound = [row for row in rows if row.status is Status.PROVED and row.told_apart]
    for row in rows if args.list else unsound:
        apart = {True: "told apart", False: "not told apart", None: "can't be run"}[row.told_apart]
        print(f"{row.rule}: {row.change}: {row.status}, {apart}")
    print(report(rows))
    return 1 if unsound else 0


if __name__ == "__main__":
    sys.exit(main())
