"""Verifies the rules of one rule set, and the ComplexPattern models that their proofs assume."""

import functools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from patsel.cache import Cache, digest
from patsel.diagnostics import InputError
from patsel.refine import models
from patsel.refine.forms import FormProofs, form_rule_id
from patsel.refine.models import AlternativeId
from patsel.refine.rule_verifier import ProofTask, RuleVerifier
from patsel.refine.verdict import Status, Verdict
from patsel.semantics.context import Machine
from patsel.semantics.forms.alternatives import form_name
from patsel.semantics.forms.model import Form
from patsel.semantics.target import Target, check_records
from patsel.smt.limits import DEFAULT_WORK, work_for
from patsel.smt.version import solver_version
from patsel.verify import verdict_cache
from patsel.verify.scheduler import run_tasks
from patsel.verify.verdict_cache import Key

T = TypeVar("T")


@dataclass(frozen=True)
class Budget:
    timeout: float  # Seconds for each obligation. It also sets the solver's limit of work.
    jobs: int


class Prover:
    def __init__(self, target: Target, cache: Cache, budget: Budget, mcpu: str | None = None) -> None:
        """With `mcpu`, rules are proved for that processor alone."""
        check_records(target)
        self.target = target
        self.cache = cache
        self.budget = budget
        if mcpu is not None and not target.machines_of(mcpu):
            known = ", ".join(target.selection.processors) or "none"
            raise InputError(f"unknown processor `{mcpu}`; these files have {known}")
        self.mcpu = mcpu
        self.smt_directory: Path | None = None  # If set, no verdict comes from the cache.

    @functools.cached_property
    def machines(self) -> Sequence[Machine]:
        return self.target.machines if self.mcpu is None else self.target.machines_of(self.mcpu)

    @functools.cached_property
    def verifier(self) -> RuleVerifier:
        return RuleVerifier(self.target, self.machines, narrowed=self.mcpu is not None)

    @functools.cached_property
    def inputs_digest(self) -> str | None:
        """A digest of all that a verdict depends on, if one can be made."""
        rules = self.target.rules
        try:
            content = msgspec.msgpack.encode(rules, order="deterministic")
        except UnicodeEncodeError:  # A file's name isn't valid UTF-8.
            return None
        return digest(content, repr(self.mcpu), solver_version(), self.target.backend.digest)

    def rules(self, indices: Sequence[int]) -> Iterator[tuple[int, Verdict]]:
        """Yields each rule's index and verdict, in the order in which they finish."""
        return self.verdicts(indices, lambda index: self.verifier.task(index))

    def uncached(self, indices: Sequence[int]) -> list[int]:
        return verdict_cache.missing(self.cache, self.inputs_digest or "", indices)

    def verdicts(
        self, keys: Sequence[Key], task: Callable[[Key], ProofTask]
    ) -> Iterator[tuple[Key, Verdict]]:
        """The same for any tasks. With the rules, a key must say all that its verdict depends on."""

        def prove(wanted: Sequence[Key]) -> Iterator[tuple[Key, Verdict]]:
            return self._run_all((key, task(key)) for key in wanted)

        if not keys or self.smt_directory or self.inputs_digest is None:
            return prove(keys)
        return verdict_cache.cached(self.cache, self.inputs_digest, keys, prove, self._is_lasting)

    def _is_lasting(self, verdict: Verdict) -> bool:
        """With less work than usual, the search for a counterexample may be cut short without a sign."""
        is_hurried = work_for(self.budget.timeout) < DEFAULT_WORK
        return not (verdict.undecided or (is_hurried and verdict.status in (Status.UNKNOWN, Status.REFUTED)))

    def _run_all(self, tasks: Iterable[tuple[T, ProofTask]]) -> Iterator[tuple[T, Verdict]]:
        if directory := self.smt_directory:
            from patsel.verify.smt_files import writing_obligations

            tasks = ((key, writing_obligations(task, directory)) for key, task in tasks)
        return run_tasks(tasks, cache=self.cache, timeout=self.budget.timeout, jobs=self.budget.jobs)

    def run(self, task: ProofTask) -> Verdict:
        [(_, verdict)] = run_tasks([(None, task)], cache=self.cache, timeout=self.budget.timeout, jobs=1)
        return verdict

    def alternatives(self, patterns: Iterable[str]) -> dict[AlternativeId, Verdict]:
        """The verdict on each alternative of these ComplexPatterns."""
        tasks = models.tasks(self.target, self.verifier, patterns)
        found = self._run_all(tasks)
        records = self.target.rules.alternatives
        marked = ((s, msgspec.structs.replace(v, written=s.pattern in records)) for s, v in found)
        return dict(sorted(marked, key=lambda pair: pair[0]))

    @functools.cached_property
    def form_proofs(self) -> FormProofs:
        return FormProofs(self.target, self.verifier)

    def forms(self, forms: Sequence[tuple[str, Form]]) -> list[Verdict]:
        """The verdict on each form, which comes with the name of its ComplexPattern."""
        ids = [form_rule_id(*each) for each in forms]
        by_id, patterns = dict(zip(ids, forms, strict=True)), self.target.rules.complex_patterns
        found = dict(
            self.verdicts([*by_id], lambda id: self.form_proofs.task(patterns[by_id[id][0]], by_id[id][1]))
        )
        return [found[id] for id in ids]

    def _faults(self, name: str) -> dict[AlternativeId, Verdict]:
        models = self.target.complex_models
        found = self.alternatives([name])
        if name not in models.rules.alternatives and models.is_executed(name):
            forms = models.finder.for_matchers(name).forms
            verdicts = self.forms([(name, each) for each in forms])
            found = {AlternativeId(name, form_name(each)): v for each, v in zip(forms, verdicts, strict=True)}
        return {subject: verdict for subject, verdict in found.items() if is_fault(verdict)}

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
            faults = self._faults(name)
            if inputs and not any(verdict.undecided for verdict in faults.values()):
                self.cache.put(key, json.dumps([subject.alternative for subject in faults]).encode())
            found |= set(faults)
        return found

    def _inputs_of(self, pattern: str) -> str | None:
        """A digest of what the proofs of a pattern's alternatives depend on, if one can be made."""
        # A `Meaning<>` may use any record, and so may C++.
        if self.target.complex_models.is_written(pattern) or self.target.backend.program:
            return self.inputs_digest
        try:
            return models.cache_key(self.target, pattern)
        except UnicodeEncodeError:  # A file's name isn't valid UTF-8.
            return None


def is_fault(alternative: Verdict) -> bool:
    return alternative.status not in (Status.PROVED, Status.VACUOUS)
