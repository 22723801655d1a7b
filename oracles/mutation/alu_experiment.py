"""Mutates proved ALU rules, and asks both the solver and AMD's pseudocode about each mutant."""

import functools
import random
from collections.abc import Iterator, Sequence

from oracles.mutation.alu import Mutant, Mutator
from oracles.mutation.experiment import Outcome, Row
from oracles.mutation.pseudocode import APART, PseudocodeOracle, computes, has_pseudocode
from patsel.cache import Cache
from patsel.refine.case import Claim
from patsel.refine.decide import decide
from patsel.refine.rule_verifier import RuleVerifier
from patsel.refine.verdict import Status
from patsel.rules.model import Entry, Kind, RuleSet
from patsel.rules.walk import walk
from patsel.semantics import pseudo
from patsel.targets import target_for
from patsel.verify.scheduler import run_tasks
from patsel.verify.workers import deciding_with


class AluExperiment:
    def __init__(self, rules: RuleSet, seed: int, timeout: float, jobs: int) -> None:
        self._rules, self._seed = rules, seed
        self._target = target = target_for(rules)
        self._verifier, self._oracle = RuleVerifier(target, target.machines), PseudocodeOracle(rules)
        self._mutator = Mutator(target, has_pseudocode, seed)
        self._budget = {"cache": Cache(None), "timeout": timeout, "jobs": jobs}

    def _candidates(self) -> list[Entry]:
        """Return one entry of each rule whose instructions all have pseudocode, in a seeded order."""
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
        """Yield a row for each of `count` proved rules, unchanged, and for each of their mutants."""
        chosen = list(self._proved(count))
        mutants = [mutant for _, each in chosen for mutant in each]
        with deciding_with(functools.partial(decide, sampling=False)):  # So that only the solver refutes.
            statuses = self._statuses([mutant.claim for mutant in mutants])
        unchanged = [(Mutant("ALU", "", claim), Status.PROVED) for claim, _ in chosen]
        for (kind, change, claim), status in (*unchanged, *zip(mutants, statuses, strict=True)):
            apart = self._oracle.tells_apart(claim)
            why = None if apart is None else APART * apart
            yield Row(self._rules.rules[claim[0].rule].name, kind, change, Outcome(status), why)
