"""One run of `verify`, put together from its parts: proofs, hints, checks of legal code and combines."""

from pathlib import Path

from patsel.hints.driver import hints as find_hints
from patsel.legality.finding_cache import find_illegal
from patsel.proof_gate import Checks, prover_of
from patsel.scope import Scope
from patsel.semantics.target import Target
from patsel.verify.baseline import Baseline, with_warnings
from patsel.verify.driver import UnitPlan, verify_units
from patsel.verify.mir_rules import with_mir_rules
from patsel.verify.prover import Prover
from patsel.verify.report import Report
from patsel.verify.workers import keeping_workers, surviving_crashes


def _is_small_edit(plan: UnitPlan) -> bool:
    """Whether its rules are checked sooner than all are hashed for the caches of verdicts and findings."""
    is_few = 1000 * len(plan.indices) + 50 * len(plan.rivals) < len(plan.unit.rules.rules)
    return bool(plan.earlier) and is_few and not plan.patterns


def verify(
    scope: Scope, known: Baseline | None, checks: Checks, mcpu: str | None, hints: bool, emit_smt: Path | None
) -> Report:
    plans, global_isel = scope.proof_plans, scope.global_isel_plans
    current = [plan.unit for plan in (*plans, *global_isel) if plan]
    small = [plan.unit for plan in (*plans, *global_isel) if plan and _is_small_edit(plan)]

    def prover_for(target: Target) -> Prover:
        prover = prover_of(target, checks, mcpu)
        prover.smt_directory = emit_smt if target in current else None  # Not a commit's obligations.
        if target in small:
            prover.inputs_digest = None  # Its obligations are still cached, each by its own content.
        return prover

    with keeping_workers(), surviving_crashes():
        hinter = find_hints if hints else None
        report = verify_units(plans, global_isel, prover_for, find_illegal, known, checks.progress, hinter)
        report = scope.complete(with_warnings(report, known) if known else report)
        return with_mir_rules(report, scope.mir_plans, prover_for, known)
