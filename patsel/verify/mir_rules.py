"""Verifies the combines and the equivalences of a unit, and adds them to a report."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from patsel.cxx.facts import UNCHECKED
from patsel.files import Disk
from patsel.refine.mir.case import Judgement
from patsel.refine.mir.combine import NOT_CLEARS, prove_combine
from patsel.refine.mir.equivalence import EquivalenceProof
from patsel.refine.rule_verifier import ProofTask
from patsel.refine.verdict import Change, Status, Verdict
from patsel.rules.mir import Combine, CxxCombine, Equivalence
from patsel.rules.model import MirRule, Rule, RuleSet
from patsel.semantics.target import Target
from patsel.verify.baseline import Baseline, compared
from patsel.verify.combiner_changes import CombinerChanges
from patsel.verify.finding import RESTORED_FLAG, Finding
from patsel.verify.prover import Prover
from patsel.verify.report import Interrupted, Report


class MirPlan(NamedTuple):
    target: Target
    rules: Sequence[MirRule]  # Those that `--only` leaves.
    only: Sequence[str] = ()
    earlier: RuleSet | None = None  # The unit at the commit of `--changed`.
    earlier_files: Disk | None = None


def with_mir_rules(
    report: Report, plans: Sequence[MirPlan], prover_for: Callable[[Target], Prover], known: Baseline | None
) -> Report:
    try:
        for plan in plans:
            report = _with_unit(report, plan, prover_for, known)
    except KeyboardInterrupt:
        raise Interrupted(report) from None
    return report


def _with_unit(
    report: Report, plan: MirPlan, prover_for: Callable[[Target], Prover], known: Baseline | None
) -> Report:
    edits = {id: function for id, function in _edits(plan).items() if function}
    wanted = {each.rule.id for each in plan.rules if _is_wanted(plan, each, known)}
    tried = [each for each in plan.rules if each.rule.id in wanted | edits.keys()]
    left = [each for each in plan.rules if each not in tried]
    counted = [each.rule for each in left if isinstance(each.body, CxxCombine)]
    verdicts, findings = [], []
    for verdict in _verdicts(prover_for(plan.target), tried) if tried else ():
        id = verdict.rule.id
        if known:
            verdict = compared(verdict, known.verdicts if id in wanted else {id: verdict.status})
        verdicts.append(_with_edit(verdict, edits[id]) if id in edits else verdict)
        if NOT_CLEARS in verdict.assumptions and id in wanted:
            finding = _restored_flag(verdict.rule)
            findings.append(replace(finding, known=known.excuses(finding)) if known else finding)
    return replace(
        report,
        rules=[*report.rules, *verdicts],
        findings=[*report.findings, *findings],
        cxx_combines=[*report.cxx_combines, *counted],
        unchanged=report.unchanged + len(left) - len(counted),
    )


def _edits(plan: MirPlan) -> dict[str, str]:
    """By rule id, an edited function that the rule's C++ may call."""
    if plan.earlier_files is None:
        return {}
    changes = CombinerChanges(plan.target.rules, plan.earlier_files)
    combines = ((each.rule.id, each.body) for each in plan.rules)
    return {id: changes.edited(body.code) for id, body in combines if not isinstance(body, Equivalence)}


def _is_wanted(plan: MirPlan, rule: MirRule, known: Baseline | None) -> bool:
    """A back end's combine in C++ is only counted, unless it is new or is asked for."""
    unit, earlier, is_cxx = plan.target.rules, plan.earlier, isinstance(rule.body, CxxCombine)
    if earlier:
        is_old = any(each.rule.id == rule.rule.id for each in earlier.mir_rules)
        written = unit.meanings.keys() | earlier.meanings.keys()
        is_redefined = not written.isdisjoint(_nodes(plan.target, rule)) and _meanings(earlier) != _meanings(
            unit
        )
        return not is_old or is_redefined
    if not is_cxx or rule.rule.name in plan.only or not unit.selector or plan.earlier_files:
        return True
    return bool(known and known.cxx_combines is not None and rule.rule.id not in known.cxx_combines)


def _nodes(target: Target, rule: MirRule) -> Iterator[str]:
    """The nodes and intrinsics whose meanings the rule's proof may use."""
    names: list[str] = []
    if isinstance(rule.body, Equivalence):
        names = [target.rules.operators[rule.body.node].opcode, *rule.body.opcodes.values()]
    elif isinstance(rule.body, Combine):
        names = [each.opcode for p in rule.body.permutations for each in (*p.match, *p.apply)]
    return (target.generic_opcodes[name].node if name in target.generic_opcodes else name for name in names)


def _meanings(unit: RuleSet) -> object:
    return {key: [(each.head, each.body) for each in records] for key, records in unit.meanings.items()}


def _with_edit(verdict: Verdict, function: str) -> Verdict:
    """A verdict stands after an edit to the combiners' C++ only if it holds whatever that C++ says."""
    is_modelled = any(each.startswith(UNCHECKED) for each in verdict.assumptions)
    if verdict.status in (Status.PROVED, Status.REFUTED) and not is_modelled:
        return verdict
    reason = f"it rests on the C++ of `{function}`, which was edited: patsel can't judge that change"
    return Verdict(verdict.rule, verdict.kind, Status.UNKNOWN, reason, change=Change.NEW)


def _verdicts(prover: Prover, rules: Sequence[MirRule]) -> Iterator[Verdict]:
    by_id = {each.rule.id: each for each in rules}
    found = dict(prover.verdicts([*by_id], lambda id: _task(prover, by_id[id])))
    return (found[id] for id in by_id)


def _task(prover: Prover, rule: MirRule) -> ProofTask:
    target, machines, body = prover.target, prover.machines, rule.body
    if isinstance(body, Equivalence):
        found = yield from EquivalenceProof(target, body).run(machines)
    elif isinstance(body, CxxCombine):
        found = Judgement(Status.UNSUPPORTED, "its rewrite is written in C++, which patsel doesn't read")
    else:
        found = yield from prove_combine(target, body, machines)
    return Verdict(
        rule.rule, "equivalence" if isinstance(body, Equivalence) else "combine", **found._asdict()
    )


def _restored_flag(rule: Rule) -> Finding:
    message = (
        f"`{rule.name}` is right only without a flag that it clears, but LLVM's executor then gives each new"
        " instruction the root's flags again (propagateFlags); match only a root that lacks the flag"
    )
    return Finding(RESTORED_FLAG, "error", message, rule.span, rule)
