"""Verifies the rules of one rule set, and the ComplexPattern models that their proofs assume."""

import functools
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import msgspec

from patsel.cache import Cache, digest
from patsel.diagnostics import InputError
from patsel.refine import models
from patsel.refine.models import AlternativeId
from patsel.refine.rule_verifier import ProofTask, RuleVerifier
from patsel.refine.verdict import Status, Verdict
from patsel.semantics.target import Target, check_records
from patsel.smt.version import solver_version
from patsel.verify import verdict_cache
from patsel.verify.scheduler import run_tasks


@dataclass(frozen=True)
class Budget:
    timeout: float  # Seconds for each rule.
    jobs: int


class Prover:
    def __init__(self, target: Target, cache: Cache, budget: Budget, mcpu: str | None = None) -> None:
        """With `mcpu`, rules are proved for that processor alone."""
        check_records(target)
        self.target = target
        self.cache = cache
        self.budget = budget
        self.machines = target.machines if mcpu is None else target.machines_of(mcpu)
        if not self.machines:
            known = ", ".join(target.selection.processors) or "none"
            raise InputError(f"unknown processor `{mcpu}`; these files have {known}")
        self._mcpu = mcpu

    @functools.cached_property
    def verifier(self) -> RuleVerifier:
        return RuleVerifier(self.target, self.machines, narrowed=self._mcpu is not None)

    @functools.cached_property
    def inputs_digest(self) -> str | None:
        """A digest of all that a verdict depends on, if one can be made."""
        rules = self.target.rules
        try:
            content = msgspec.msgpack.encode(rules, order="deterministic")
        except UnicodeEncodeError:  # A file's name isn't valid UTF-8.
            return None
        return digest(content, repr(self._mcpu), solver_version(), self.target.backend.digest)

    def rules(self, indices: Sequence[int]) -> Iterator[tuple[int, Verdict]]:
        """Yields each rule's index and verdict, in the order in which they finish."""
        if self.inputs_digest is None:
            return self._prove(indices)
        return verdict_cache.cached(self.cache, self.inputs_digest, indices, self._prove)

    def _prove(self, indices: Sequence[int]) -> Iterator[tuple[int, Verdict]]:
        tasks = ((index, self._task(index)) for index in indices)
        return run_tasks(tasks, cache=self.cache, timeout=self.budget.timeout, jobs=self.budget.jobs)

    def _task(self, index: int) -> ProofTask:
        verdict = yield from self.verifier.task(index)
        stale = () if verdict.status is Status.VACUOUS else self.target.backend.stale_callees(index)
        return msgspec.structs.replace(verdict, assumptions=(*verdict.assumptions, *stale))

    def run(self, task: ProofTask) -> Verdict:
        [(_, verdict)] = run_tasks([(None, task)], cache=self.cache, timeout=self.budget.timeout, jobs=1)
        return verdict

    def alternatives(self, patterns: Iterable[str]) -> dict[AlternativeId, Verdict]:
        """The verdict on each alternative of these ComplexPatterns."""
        tasks = models.tasks(self.target, self.verifier, patterns)
        found = run_tasks(tasks, cache=self.cache, timeout=self.budget.timeout, jobs=self.budget.jobs)
        records = self.target.rules.alternatives
        marked = ((s, msgspec.structs.replace(v, written=s.pattern in records)) for s, v in found)
        return dict(sorted(marked, key=lambda pair: pair[0]))

    def unusable(self, patterns: Iterable[str]) -> set[AlternativeId]:
        """The alternatives that a matcher must leave out. Cached, since every `select` needs it."""
        found: set[AlternativeId] = set()
        machines = repr([machine.facts for machine in self.machines])
        for name in patterns:
            inputs = self._inputs_of(name)
            key = digest("unusable", name, inputs or "", machines)
            if inputs and (stored := self.cache.get(key)):
                found |= {AlternativeId(name, alternative) for alternative in json.loads(stored)}
                continue
            faults = {s: v for s, v in self.alternatives([name]).items() if is_fault(v)}
            if inputs and all(verdict.status is Status.REFUTED for verdict in faults.values()):
                self.cache.put(key, json.dumps([subject.alternative for subject in faults]).encode())
            found |= set(faults)
        return found

    def _inputs_of(self, pattern: str) -> str | None:
        """A digest of what the proofs of a pattern's alternatives depend on, if one can be made."""
        if self.target.complex_models.is_written(pattern):  # A `Meaning<>` may use any record.
            return self.inputs_digest
        try:
            return models.cache_key(self.target, pattern)
        except UnicodeEncodeError:  # A file's name isn't valid UTF-8.
            return None


def is_fault(alternative: Verdict) -> bool:
    return alternative.status not in (Status.PROVED, Status.VACUOUS)
