"""One run of `verify`: proves the chosen rules of each unit (PATH), and compares with a baseline."""

import contextlib
import functools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import Future, wait
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from patsel.refine.models import patterns_of
from patsel.refine.verdict import Status, Verdict
from patsel.rules.global_isel import GLOBAL_ISEL, OPEN_SIZE, leaves_size_open
from patsel.rules.model import RuleSet
from patsel.semantics.target import Target
from patsel.verify.baseline import Baseline, compared
from patsel.verify.finding import Finding
from patsel.verify.forms import FormVerifier
from patsel.verify.open_sizes import untested_sizes
from patsel.verify.prefetch import Prefetcher
from patsel.verify.prover import Prover, is_fault
from patsel.verify.report import Interrupted, Report
from patsel.verify.selectors import is_unused, merged, proved_alike
from patsel.verify.stubs import stub

FindIllegal: TypeAlias = Callable[[Prover, Sequence[int]], list[Finding]]
FindHints: TypeAlias = Callable[[Prover, Sequence[int]], Iterable[tuple[int, str]]]

_STOPPED = "the search of the C++ stopped at its first refuted form; `--only PATTERN` shows all of them"


class UnitPlan(NamedTuple):
    unit: Target
    indices: Sequence[int]
    patterns: Collection[str]  # The ComplexPatterns whose C++ is to be proved.
    earlier: Target | None = None  # The unit at another commit.
    rivals: Sequence[int] = ()  # Unchanged rules, which may now be picked for DAGs that others took.
    by_cxx: Collection[int] = ()  # Rules of which only the C++ changed. No edit of the rule is the repair.
    stops_early: bool = False  # At the first form that an edit to the C++ breaks.
    # Rules with a meaning or a snippet that `earlier` lacks, or with C++ that does more. Their old verdicts
    # excuse nothing.
    uncompared: Collection[int] = ()


def verify_units(
    plans: Sequence[UnitPlan],
    global_isel: Sequence[UnitPlan | None],
    prover_for: Callable[[Target], Prover],
    find_illegal: FindIllegal,
    known: Baseline | None,
    progress: Callable[[int, int], None] | None,
    hints: FindHints | None = None,
) -> Report:
    """`global_isel` has a second plan for each unit that it selects with.

    Unless `known` is None, each verdict and finding says whether it is new.
    """
    units: list[list[_Run]] = [[] for _ in plans]
    total = sum(len(plan.indices) for plan in (*plans, *global_isel) if plan)

    def advance() -> None:
        if progress:
            progress(sum(len(run.verdicts) for runs in units for run in runs), total)

    def baselines() -> Sequence[Baseline | None]:
        """Units may share a rule's id and not its verdict, so each has its own."""
        return [None] * len(plans) if known is None else known.for_units([plan.unit.rules for plan in plans])

    try:
        for runs, plan, second, *pasts in zip(
            units, plans, global_isel, baselines(), baselines(), strict=True
        ):
            with contextlib.ExitStack() as stack:
                ahead = Prefetcher(stack)
                runs += (
                    _Run(each, prover_for, past, ahead)
                    for each, past in zip((plan, second), pasts, strict=True)
                    if each
                )
                _verify_unit(*runs, find_illegal=find_illegal, hints=hints, advance=advance)
    except KeyboardInterrupt:
        raise Interrupted(_report(plans, units)) from None
    return _report(plans, units)


def _verify_unit(
    dag: "_Run",
    other: "_Run | None" = None,
    *,
    find_illegal: FindIllegal,
    hints: FindHints | None,
    advance: Callable[[], None],
) -> None:
    """`other` is the run under GlobalISel. Workers get their jobs first, since checks go on meanwhile."""
    runs = [dag, other] if other else [dag]
    dag.start_rules(None if dag.plan.by_cxx else hints, ())
    for run in runs:
        run.start_patterns()
    alike: list[int] = []
    if other:
        both = sorted({*dag.plan.indices} & {*other.plan.indices})
        other.start_rules(None, alike := proved_alike(dag.prover, other.prover, both))
    dag.find_illegal(find_illegal, dag.plan.indices, dag.plan.rivals)
    dag.prove_rules(advance, {})
    dag.add_hints(hints)
    if other:
        own = [n for n in other.plan.indices if is_unused(dag.prover, n, dag.verdicts.get(n))]
        other.find_illegal(find_illegal, own)
        other.find_illegal(untested_sizes, other.plan.indices, other.plan.rivals)
        other.prove_rules(advance, {index: dag.verdicts[index] for index in alike})
    for run in runs:
        run.prove_patterns(is_settled=any(each.stopped for each in runs))


def _report(plans: Sequence[UnitPlan], units: Sequence[Sequence["_Run"]]) -> Report:
    verdicts: list[Verdict] = []
    for runs in units:
        by_selector = [{n: run.compared(each) for n, each in run.verdicts.items()} for run in runs]
        dag, other = (*by_selector, {}, {})[:2]
        verdicts += (merged(dag.get(index), other.get(index)) for index in sorted({*dag, *other}))
    runs = [run for each in units for run in each]
    faults: list[Verdict] = []
    for fault in (run.compared(each) for run in runs for each in run.alternatives):
        faults += [fault] * (fault not in faults)
    faults += (replace(each, selector=run.selector) for run in runs for each in run.forms.faults)
    # An undecided finding is left out if its rule is not proved anyway.
    unproved = {verdict.rule for verdict in verdicts if not verdict.acceptable}
    return Report(
        verdicts,
        faults,
        unfinished=max(sum(len(plan.indices) for plan in plans) - len(verdicts), 0),
        warnings=(_STOPPED,) * any(run.stopped for run in runs),
        findings=[
            each for run in runs for each in run.findings if not (each.undecided and each.rule in unproved)
        ],
        complex_patterns=[each for run in runs for each in run.forms.summaries.values()],
    )


class _Run:
    """One unit under one selector."""

    def __init__(
        self,
        plan: UnitPlan,
        prover_for: Callable[[Target], Prover],
        baseline: Baseline | None,
        ahead: Prefetcher,
    ) -> None:
        self.plan, self._baseline, self._ahead = plan, baseline, ahead
        self._pattern_jobs: list[Future[None]] = []
        self._before = baseline.verdicts if baseline else {}
        self.prover, self._old = prover_for(plan.unit), prover_for(plan.earlier) if plan.earlier else None
        self.selector = GLOBAL_ISEL if plan.unit.rules.is_global_isel else ""
        self.verdicts: dict[int, Verdict] = {}
        self.findings: list[Finding] = []
        self.alternatives: list[Verdict] = []
        self.forms = FormVerifier(self.prover, self._old, baseline)
        self.stopped = False

    def compared(self, verdict: Verdict) -> Verdict:
        return compared(verdict, self._before) if self._baseline else verdict

    def start_rules(self, hints: FindHints | None, given: Collection[int]) -> None:
        wanted = sorted({*self.plan.indices}.difference(given))
        self._ahead.start_rules(self.prover, wanted, functools.partial(_prove_and_hint, hints))

    def start_patterns(self) -> None:
        if not self._old:  # With a commit, only the forms that differ from its own are proved.
            self._pattern_jobs = self._ahead.start_each(self.prover, _prove_forms, self._executed())

    def _executed(self) -> list[str]:
        return sorted(filter(self.plan.unit.complex_models.is_executed, self.plan.patterns))

    def find_illegal(self, find: FindIllegal, indices: Sequence[int], rivals: Sequence[int] = ()) -> None:
        found, known = find(self.prover, sorted({*indices, *rivals})), self._baseline
        if known and self._old:
            known.add(find(self._old, _indices(self._old.target.rules, {f.rule.id for f in found if f.rule})))
        chosen = {self.plan.unit.rules.rules[index] for index in indices}
        for each in found:
            if not (is_known := bool(known and known.excuses(each))) or each.rule in chosen:
                self.findings.append(replace(each, known=is_known) if known else each)

    def prove_rules(self, advance: Callable[[], None], given: Mapping[int, Verdict]) -> None:
        """`given` has the verdicts that are known already."""
        plan = self.plan
        self.verdicts |= given
        wanted = [each for each in plan.indices if each not in given]
        for index, verdict in self._ahead.rules(self.prover, wanted):
            self.verdicts[index] = _with_stub(self.prover, index, verdict)
            advance()
        for index in plan.indices if self.selector else ():
            if any(leaves_size_open(plan.unit.rules, each) for each in self.prover.verifier.entries(index)):
                self._assume(index, (OPEN_SIZE,))
        if self._old:
            # These rules kept their ids while a record that they use changed: prove their old forms.
            ids = {each.rule.id for each in self.verdicts.values() if not each.acceptable}
            ids -= {plan.unit.rules.rules[index].id for index in plan.uncompared}
            if old_indices := _indices(self._old.target.rules, ids - self._before.keys()):
                self._before |= {each.rule.id: each.status for _, each in self._old.rules(old_indices)}

    def add_hints(self, hints: FindHints | None) -> None:
        refuted = [index for index in self.plan.indices if self.verdicts[index].status is Status.REFUTED]
        refuted = [index for index in refuted if index not in self.plan.by_cxx]
        for index, hint in hints(self.prover, refuted) if hints and refuted else ():
            self.verdicts[index] = replace(self.verdicts[index], hint=hint)

    def prove_patterns(self, is_settled: bool) -> None:
        """With `is_settled`, the other selector's search has stopped at a refuted form."""
        plan, old = self.plan, self._old
        tried = self.prover.alternatives(patterns_of(plan.unit.rules, plan.indices))
        faults = {subject: verdict for subject, verdict in tried.items() if is_fault(verdict)}
        self.alternatives += faults.values()
        if old and faults:
            patterns = {subject.pattern for subject in faults} & old.target.rules.complex_patterns.keys()
            for verdict in old.alternatives(patterns).values():
                self._before.setdefault(verdict.rule.id, verdict.status)
        executed = [] if is_settled else self._executed()
        wait(self._pattern_jobs)
        self.stopped = plan.stops_early and self.forms.refutes_an_edit(executed)
        if not self.stopped:
            self.forms.prove(executed)
        for index, notes in self.forms.assumptions(plan.indices).items():
            self._assume(index, notes)

    def _assume(self, index: int, notes: tuple[str, ...]) -> None:
        if (verdict := self.verdicts[index]).status is not Status.VACUOUS:
            self.verdicts[index] = replace(verdict, assumptions=verdict.assumptions + notes)


def _prove_and_hint(hints: FindHints | None, prover: Prover, indices: Sequence[int]) -> object:
    refuted = sorted(index for index, each in prover.rules(indices) if each.status is Status.REFUTED)
    return [*hints(prover, refuted)] if hints and refuted else []


def _prove_forms(prover: Prover, pattern: str) -> None:
    FormVerifier(prover, None, None).prove([pattern])


def _with_stub(prover: Prover, index: int, verdict: Verdict) -> Verdict:
    if verdict.status is not Status.UNSUPPORTED:
        return verdict
    return replace(verdict, stub=stub(prover.target, prover.verifier.entries(index), verdict.missing))


def _indices(unit: RuleSet, ids: set[str]) -> list[int]:
    """Under GlobalISel, only the rules that it imports."""
    had = (
        {entry.rule for entry in (*unit.entries, *unit.repeats)}
        if unit.is_global_isel
        else range(len(unit.rules))
    )
    return [index for index, rule in enumerate(unit.rules) if rule.id in ids and index in had]
