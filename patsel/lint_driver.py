"""One run of `lint`: picks the rules to look at, and compares the findings with a baseline or a commit."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from patsel.cache import Cache
from patsel.diagnostics import Span
from patsel.files import DISK
from patsel.frontend.load import load_records
from patsel.frontend.unused import unused_fragments
from patsel.gc_pause import paused_gc
from patsel.lint import LINTS, lint
from patsel.lint.baseline import KnownFindings
from patsel.lint.context import LintContext
from patsel.lint.usable import UsableAlternatives
from patsel.proof_gate import Checks, ProofGate
from patsel.rules import fingerprint
from patsel.rules.choose import choose, is_named
from patsel.rules.merge import merge
from patsel.rules.model import Rule, RuleSet
from patsel.scope import Scope
from patsel.search.dag_search import DagSearch
from patsel.verify.cxx_changes import EarlierFiles
from patsel.verify.driver import UnitPlan
from patsel.verify.finding import Finding
from patsel.verify.workers import keeping_workers

_Fragments = Callable[[], list[tuple[str, Span]]]


@dataclass(frozen=True)
class LintRun:
    gate: ProofGate  # Of all units together, since a rule may shadow one of another PATH.
    searches: Mapping[Path, Mapping[str, Any]]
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

        def fragments() -> list[tuple[str, Span]]:
            found = unused_fragments(
                {path: load_records(path, **each) for path, each in self.searches.items()}
            )
            return [
                (text, span)
                for text, span in found
                if not only or is_named(Rule("", "", span, (), "", ""), only)
            ]

        found = self._lint(self.gate, indices, fragments, self.disabled)
        if known is None:
            return found
        if scope and found:
            known.add(self._earlier(scope, found))
        marked = [replace(each, known=known.excuses(each)) for each in found]
        shown = {rules.rules[index] for index in edited}
        return [each for each in marked if not (scope and each.known) or each.rule in shown]

    def _lint(
        self, gate: ProofGate, indices: set[int], fragments: _Fragments, disabled: Collection[str]
    ) -> list[Finding]:
        prover = gate.prover(Checks(), self.mcpu)
        usable = UsableAlternatives(gate.prover(Checks()) if self.mcpu else prover)
        search = DagSearch(gate.matcher(as_written=True), prover.machines, self.mcpu, usable.is_usable)
        with paused_gc(), keeping_workers():
            return lint(LintContext(gate.target, search, self.mcpu, indices, fragments), disabled)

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
        return self._lint(gate, indices, fragments, LINTS.keys() - {each.lint for each in found})


def _places(rules: RuleSet, scope: Scope, picked: Callable[[UnitPlan], Sequence[int]]) -> set[int]:
    """Where the rules picked from each unit are among all units' rules, whose ids may differ."""
    wanted = {replace(plan.unit.rules.rules[index], id="") for plan in scope.plans for index in picked(plan)}
    return {index for index, rule in enumerate(rules.rules) if replace(rule, id="") in wanted}
