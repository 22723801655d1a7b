"""One run of `lint`: picks the rules to look at, and compares the findings with a baseline or a commit."""

import functools
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from patsel.cache import Cache
from patsel.diagnostics import Span, WorkerError
from patsel.files import DISK
from patsel.frontend.load import Search, load_records
from patsel.frontend.unused import unused_fragments
from patsel.gc_pause import paused_gc
from patsel.legality import CHECKS
from patsel.lint import LINTS, in_order, lint
from patsel.lint.baseline import KnownFindings
from patsel.lint.context import LintContext
from patsel.lint.usable import UsableAlternatives
from patsel.proof_gate import Checks, ProofGate
from patsel.rules import fingerprint
from patsel.rules.choose import choose, is_named
from patsel.rules.merge import merge
from patsel.rules.model import Rule, RuleSet
from patsel.rules.packed import PackedRules, pack, unpack
from patsel.scope import Scope
from patsel.search.dag_search import DagSearch
from patsel.verify.cxx_changes import EarlierFiles
from patsel.verify.driver import UnitPlan
from patsel.verify.finding import Finding
from patsel.verify.workers import keeping_workers, workers

_Fragments = Callable[[], list[tuple[str, Span]]]
# About half of the work, and the half that needs no proofs and few plans.
_APART = frozenset({*CHECKS, "unused-fragment"})
_MANY_RULES = 5000  # The second process plans some rules again, which doesn't pay for fewer.


@dataclass(frozen=True)
class LintRun:
    gate: ProofGate  # Of all units together, since a rule may shadow one of another PATH.
    searches: Mapping[Path, Search]
    cache: Cache
    mcpu: str | None
    disabled: Collection[str]

    def findings(
        self, only: Sequence[str], known: KnownFindings | None, scope: Scope | None
    ) -> list[Finding]:
        """`scope` is that of `--changed`, over all rules."""
        rules = self.gate.target.rules
        indices = choose(rules.rules, only) if only else set(range(len(rules.rules)))
        edited = indices if scope is None else _places(rules, scope, lambda plan: plan.indices)
        if scope:
            rivals = _places(rules, scope, lambda plan: plan.rivals)
            indices &= fingerprint.sharing_roots(rules, edited | rivals)

        fragments = functools.partial(_unused_fragments, self.searches, only)
        found = self._lint_in_parallel(indices, fragments)
        if known is None:
            return found
        if scope and found:
            with keeping_workers():
                known.add(self._earlier(scope, found))
        marked = [replace(each, known=known.excuses(each)) for each in found]
        shown = {rules.rules[index] for index in edited}
        return [each for each in marked if not (scope and each.known) or each.rule in shown]

    def _lint_in_parallel(self, indices: set[int], fragments: _Fragments) -> list[Finding]:
        """For a large rule set, a second process runs the lints of `_APART`."""
        jobs, wanted = os.cpu_count() or 1, LINTS.keys() - self.disabled
        if jobs == 1 or len(indices) < _MANY_RULES or wanted <= _APART or wanted.isdisjoint(_APART):
            with keeping_workers():
                return _lint(self.gate, self.mcpu, indices, fragments, self.disabled)
        rules, others = self.gate.target.rules, LINTS.keys() - (wanted & _APART)
        cache = self.cache  # Through it, each process uses the C++ that the other has read.
        with cache.shared(), keeping_workers(), workers(jobs) as pool:
            pending = pool.call(_lint_packed, pack(rules), cache, self.mcpu, indices, fragments, others)
            here = functools.partial(_lint, ProofGate(rules, cache), self.mcpu, indices, fragments)
            found = here({*self.disabled, *_APART})
            try:
                theirs = pending.result()
            except WorkerError:
                theirs = here(others)
            return in_order(found + theirs)

    def _earlier(self, scope: Scope, found: Sequence[Finding]) -> list[Finding]:
        """What the same lints found at the commit, about the same rules and operations."""
        units = scope.earlier
        if not units:
            return []
        rules, today = merge([each.rules for each in units.values()]), self.gate.target.rules
        ids = {each.rule.id for each in found if each.rule}
        gaps = {each.rule for each in found if each.lint == "coverage-gap"}
        roots = fingerprint.roots(today, [n for n, rule in enumerate(today.rules) if rule in gaps])
        indices = {n for n, rule in enumerate(rules.rules) if rule.id in ids} | fingerprint.with_roots(
            rules, roots
        )
        disk = next((each.disk for each in units.values() if each.rules.selector), DISK)

        def fragments() -> list[tuple[str, Span]]:
            return unused_fragments({path: each.records() for path, each in units.items()})

        gate = ProofGate(rules, self.cache, EarlierFiles(disk))
        return _lint(gate, self.mcpu, indices, fragments, LINTS.keys() - {each.lint for each in found})


@paused_gc()
def _lint(
    gate: ProofGate, mcpu: str | None, indices: set[int], fragments: _Fragments, disabled: Collection[str]
) -> list[Finding]:
    prover = gate.prover(Checks(), mcpu)
    usable = UsableAlternatives(gate.prover(Checks()) if mcpu else prover)
    search = DagSearch(gate.matcher(as_written=True), prover.machines, mcpu, usable.is_usable)
    return lint(LintContext(gate.target, search, mcpu, indices, fragments), disabled)


def _lint_packed(rules: PackedRules, cache: Cache, *arguments: Any) -> list[Finding]:
    with keeping_workers():
        return _lint(ProofGate(unpack(rules), cache), *arguments)


def _unused_fragments(searches: Mapping[Path, Search], only: Sequence[str]) -> list[tuple[str, Span]]:
    found = unused_fragments({path: load_records(path, **each) for path, each in searches.items()})
    return [
        (text, span) for text, span in found if not only or is_named(Rule("", "", span, (), "", ""), only)
    ]


def _places(rules: RuleSet, scope: Scope, picked: Callable[[UnitPlan], Sequence[int]]) -> set[int]:
    """Where the rules picked from each unit are among all units' rules, whose ids may differ."""
    wanted = {replace(plan.unit.rules.rules[index], id="") for plan in scope.plans for index in picked(plan)}
    return {index for index, rule in enumerate(rules.rules) if replace(rule, id="") in wanted}
