"""One run of `verify`: proves the chosen rules of each unit (PATH), and compares with a baseline."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from patsel.refine.models import patterns_of
from patsel.refine.verdict import Status, Verdict
from patsel.rules.model import RuleSet
from patsel.semantics.target import Target
from patsel.verify.baseline import Baseline, compared
from patsel.verify.finding import Finding
from patsel.verify.forms import FormReview
from patsel.verify.prover import Prover, is_fault
from patsel.verify.report import Interrupted, Report
from patsel.verify.stubs import stub

FindIllegal: TypeAlias = Callable[[Prover, Sequence[int]], list[Finding]]

_STOPPED = "the search of the C++ stopped at its first refuted form; `--only PATTERN` shows all of them"


class UnitPlan(NamedTuple):
    unit: Target
    indices: Sequence[int]
    patterns: Collection[str]  # The ComplexPatterns whose C++ is to be proved.
    earlier: Target | None = None  # The unit at another commit.
    rivals: Sequence[int] = ()  # Unchanged rules, which may now be picked for DAGs that others took.
    by_cxx: Collection[int] = ()  # Rules of which only the C++ changed. No edit of the rule is the repair.
    stops_early: bool = False  # At the first form that an edit to the C++ breaks.
    uncompared: Collection[
        int
    ] = ()  # Rules with a meaning that `earlier` lacks. Their old verdicts excuse nothing.


def verify_units(
    plans: Sequence[UnitPlan],
    prover_for: Callable[[Target], Prover],
    find_illegal: FindIllegal,
    known: Baseline | None,
    progress: Callable[[int, int], None] | None,
    hints: Callable[[Prover, Sequence[int]], Iterable[tuple[int, str]]] | None = None,
) -> Report:
    """Unless `known` is None, each verdict and finding says whether it is new."""
    found: dict[tuple[int, int], Verdict] = {}
    models: list[tuple[int, Verdict]] = []
    findings: list[Finding] = []
    # Units may share a rule's id and not its verdict, so each has its own baseline.
    baselines: Sequence[Baseline | None] = (
        [None] * len(plans) if known is None else known.for_units([plan.unit.rules for plan in plans])
    )
    warnings: list[str] = []
    reviews: list[FormReview] = []
    total = sum(len(plan.indices) for plan in plans)

    def with_change(number: int, verdict: Verdict) -> Verdict:
        return compared(verdict, baseline.verdicts) if (baseline := baselines[number]) else verdict

    def report() -> Report:
        verdicts = [with_change(key[0], found[key]) for key in sorted(found)]
        faults: list[Verdict] = []
        for each in itertools.starmap(with_change, models):
            faults += [each] * (each not in faults)
        faults += (each for review in reviews for each in review.faults)
        summaries = [each for review in reviews for each in review.summaries.values()]
        # An undecided finding is left out if its rule is not proved anyway.
        unproved = {verdict.rule for verdict in verdicts if not verdict.acceptable}
        shown = [each for each in findings if not (each.undecided and each.rule in unproved)]
        return Report(
            verdicts,
            faults,
            unfinished=total - len(found),
            warnings=tuple(warnings),
            findings=shown,
            complex_patterns=summaries,
        )

    try:
        for number, (plan, baseline) in enumerate(zip(plans, baselines, strict=True)):
            unit, indices, earlier = plan.unit.rules, plan.indices, plan.earlier and plan.earlier.rules
            before = baseline.verdicts if baseline else {}
            prover, old_prover = prover_for(plan.unit), prover_for(plan.earlier) if plan.earlier else None
            findings += _illegal(plan, prover, old_prover, find_illegal, baseline)
            for index, verdict in prover.rules(indices):
                found[number, index] = _with_stub(prover, index, verdict)
                if progress:
                    progress(len(found), total)
            refuted = [index for index in indices if found[number, index].status is Status.REFUTED]
            refuted = [index for index in refuted if index not in plan.by_cxx]
            for index, hint in hints(prover, refuted) if hints and refuted else ():
                found[number, index] = replace(found[number, index], hint=hint)
            if earlier and old_prover:
                # These rules kept their ids while a record that they use changed: prove their old forms.
                ids = {v.rule.id for (n, _), v in found.items() if n == number and not v.acceptable}
                ids -= {unit.rules[index].id for index in plan.uncompared}
                old_indices = _indices(earlier, ids - before.keys())
                before |= (
                    {v.rule.id: v.status for _, v in old_prover.rules(old_indices)} if old_indices else {}
                )
            faults = {s: v for s, v in prover.alternatives(patterns_of(unit, indices)).items() if is_fault(v)}
            models += [(number, fault) for fault in faults.values()]
            if earlier and old_prover and faults:
                patterns = {subject.pattern for subject in faults} & earlier.complex_patterns.keys()
                for verdict in old_prover.alternatives(patterns).values():
                    before.setdefault(verdict.rule.id, verdict.status)
            reviews.append(review := FormReview(prover, old_prover, baseline))
            executed = sorted(filter(plan.unit.complex_models.is_executed, plan.patterns))
            if plan.stops_early and review.refutes_an_edit(executed):
                warnings.append(_STOPPED)
            else:
                review.prove(executed)
            for index, notes in review.assumptions(indices).items():
                if (verdict := found[number, index]).status is not Status.VACUOUS:
                    found[number, index] = replace(verdict, assumptions=verdict.assumptions + notes)
    except KeyboardInterrupt:
        raise Interrupted(report()) from None
    return report()


def _with_stub(prover: Prover, index: int, verdict: Verdict) -> Verdict:
    if verdict.status is not Status.UNSUPPORTED:
        return verdict
    return replace(verdict, stub=stub(prover.target, prover.verifier.entries(index), verdict.missing))


def _indices(unit: RuleSet, ids: set[str]) -> list[int]:
    return [index for index, rule in enumerate(unit.rules) if rule.id in ids]


def _illegal(
    plan: UnitPlan,
    prover: Prover,
    old_prover: Prover | None,
    find_illegal: FindIllegal,
    known: Baseline | None,
) -> Iterator[Finding]:
    found = find_illegal(prover, sorted({*plan.indices, *plan.rivals}))
    if known is None:
        yield from found
        return
    if plan.earlier and old_prover:
        known.add(
            find_illegal(
                old_prover, _indices(plan.earlier.rules, {each.rule.id for each in found if each.rule})
            )
        )
    chosen = {plan.unit.rules.rules[index] for index in plan.indices}
    for each in found:
        if not (is_known := known.excuses(each)) or each.rule in chosen:
            yield replace(each, known=is_known)
