"""Picks rules that pass `verify`, mutates them, and asks both patsel and an oracle about each mutant."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from oracles.mutation.edits import Edit, Family
from patsel.cache import Cache
from patsel.legality.checker import Checker
from patsel.refine.rule_verifier import RuleVerifier
from patsel.refine.verdict import Status
from patsel.rules.model import Entry, RuleSet
from patsel.targets import target_for
from patsel.verify.scheduler import run_tasks


class Outcome(NamedTuple):
    status: Status
    errors: tuple[str, ...] = ()  # The lint names of the rule's error findings.
    deliberate: bool = False

    @property
    def passes(self) -> bool:
        """Whether `verify` would exit with 0."""
        return (self.status in (Status.PROVED, Status.TRUSTED) or self.deliberate) and not self.errors


class Row(NamedTuple):
    rule: str
    kind: str
    change: str  # Empty for a control, which is the unchanged rule.
    outcome: Outcome
    why: str | None  # The oracle's answer: see `Oracle`.


def _with_rules(rules: RuleSet, entries: Sequence[Entry]) -> tuple[RuleSet, list[Entry]]:
    """Return `rules` with each entry added as a rule just before its original, and the added entries.

    That place gives a mutant the same earlier rules as its original. The entries go in `repeats`, which are
    verified but shadow no other rule.
    """
    places = [(entry.rule, number) for number, entry in enumerate(entries)]
    places = sorted(places + [(index, len(entries)) for index in range(len(rules.rules))])
    indices = {place: index for index, place in enumerate(places)}

    def moved(entry: Entry, number: int = len(entries)) -> Entry:
        return structs.replace(entry, rule=indices[entry.rule, number])

    added = [moved(entry, number) for number, entry in enumerate(entries)]
    return structs.replace(
        rules,
        rules=[rules.rules[index] for index, _ in places],
        entries=[*map(moved, rules.entries)],
        repeats=[*map(moved, rules.repeats), *added],
        dropped=[],
    ), added


class Experiment:
    def __init__(self, rules: RuleSet, seed: int, timeout: float, jobs: int) -> None:
        self._rules, self._seed, self._timeout, self._jobs = rules, seed, timeout, jobs

    def _outcomes(self, entries: Sequence[Entry]) -> tuple[list[Outcome], set[int]]:
        """Verify the entries. Return their outcomes, and the indices of those that have any finding."""
        rules, added = _with_rules(self._rules, entries)
        target = target_for(rules)
        verifier, checker = RuleVerifier(target, target.machines), Checker(target)
        tasks = ((number, verifier.task(entry.rule)) for number, entry in enumerate(added))
        verdicts = dict(run_tasks(tasks, cache=Cache(None), timeout=self._timeout, jobs=self._jobs))
        findings = [checker.findings(entry.rule) for entry in added]
        errors = [tuple(each.lint for each in found if each.level == "error") for found in findings]
        outcomes = [Outcome(verdicts[n].status, errors[n], verdicts[n].deliberate) for n in range(len(added))]
        return outcomes, {number for number, found in enumerate(findings) if found}

    def _candidates(self, family: Family) -> Iterator[tuple[Entry, Edit]]:
        """Yield an entry and an edit for each rule that the family can mutate, in a seeded order.

        Rules from the same line of TableGen are much alike, so every line gives one before any gives a
        second.
        """
        rng = random.Random(f"{self._seed} {family.kind}")
        entries = {entry.rule: entry for entry in rng.sample(self._rules.entries, len(self._rules.entries))}
        lines: dict[object, list[Entry]] = {}
        for index, entry in entries.items():
            if any(True for _ in family.edits(entry)):
                lines.setdefault(self._rules.rules[index].span, []).append(entry)
        turns = [(turn, entry) for alike in lines.values() for turn, entry in enumerate(alike)]
        for _, entry in sorted(turns, key=lambda pair: pair[0]):
            yield entry, rng.choice([*family.edits(entry)])

    def _chosen(self, families: Sequence[Family], count: int) -> dict[Family, list[tuple[Entry, Edit]]]:
        """Pick, for each family, up to `count` entries that are proved and have no finding."""
        waiting = {family: [*self._candidates(family)] for family in families}
        chosen: dict[Family, list[tuple[Entry, Edit]]] = {family: [] for family in families}
        while True:
            taken = []
            for family, rest in waiting.items():
                # Take half as many again as are needed, since each extra round builds a matcher.
                size = 3 * (count - len(chosen[family]) + 1) // 2 if len(chosen[family]) < count else 0
                taken += ((family, each) for each in rest[:size])
                del rest[:size]
            if not taken:
                return {family: found[:count] for family, found in chosen.items()}
            entries = list(dict.fromkeys(entry for _, (entry, _) in taken))
            outcomes, flagged = self._outcomes(entries)
            clean = {
                e for n, e in enumerate(entries) if outcomes[n].status is Status.PROVED and n not in flagged
            }
            for family, candidate in taken:
                if candidate[0] in clean:
                    chosen[family].append(candidate)

    def run(self, families: Sequence[Family], count: int) -> Iterator[Row]:
        chosen = self._chosen(families, count)
        mutants = [(family, *each) for family in families for each in chosen[family]]
        outcomes, _ = self._outcomes([mutant for _, _, (_, mutant) in mutants])
        answers = {}
        for oracle in dict.fromkeys(family.oracle for family in families):
            own = [(entry, mutant) for family, entry, (_, mutant) in mutants if family.oracle == oracle]
            entries = list(dict.fromkeys(each for pair in own for each in pair))
            answers[oracle] = dict(zip(entries, oracle(entries), strict=True))
        for (family, entry, (change, mutant)), outcome in zip(mutants, outcomes, strict=True):
            name, control = self._rules.rules[entry.rule].name, answers[family.oracle][entry]
            yield Row(name, family.kind, "", Outcome(Status.PROVED), control)
            # If the oracle rejects the unchanged rule, its answer for the mutant is meaningless.
            yield Row(name, family.kind, change, outcome, None if control else answers[family.oracle][mutant])
