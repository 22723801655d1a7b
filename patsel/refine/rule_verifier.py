"""Proves a rule case by case, and combines the outcomes into its verdict."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from msgspec.structs import replace

from patsel.refine.case import Case, Claim, Premise
from patsel.refine.cases import Cases, NoMachine
from patsel.refine.conditions import assumed_codes, by_condition
from patsel.refine.kinds import kind_of
from patsel.refine.obligation import Answer, Obligation, Outcome
from patsel.refine.repeated_names import as_llvm_matches
from patsel.refine.verdict import Counterexample, Status, Verdict
from patsel.refine.witness import Witness
from patsel.rules.guards import Guards
from patsel.rules.model import Entry, Kind, Rule
from patsel.rules.walk import walk
from patsel.semantics.context import Machine
from patsel.semantics.pointers import instances, pointer_types
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported

# A coroutine that yields obligations, is sent the outcome of each, and returns the verdict.
ProofTask: TypeAlias = Generator[Obligation, Outcome, Verdict]

# A `ProofTask` that also returns the witness of a refutation.
WitnessTask: TypeAlias = Generator[Obligation, Outcome, tuple[Verdict, Witness | None]]

NO_PROCESSOR = "no processor satisfies its predicates"

WORST_FIRST = (
    Status.REFUTED,
    Status.UNSUPPORTED,
    Status.UNKNOWN,
    Status.TRUSTED,
    Status.PROVED,
    Status.VACUOUS,
)


@dataclass(frozen=True)
class _CaseVerdict:
    """The verdict on one case."""

    status: Status
    reason: str = ""
    assumptions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    deliberate: bool = False
    missing: str = ""
    undecided: bool = False
    witness: Witness | None = None


class RuleVerifier:
    def __init__(self, target: Target, machines: Sequence[Machine], narrowed: bool = False) -> None:
        """`narrowed` says that the user picked the machines, so a rule that none enables is no mistake."""
        self._narrowed = narrowed
        self._target = target
        self.machines = machines
        self.guards = Guards(target.rules, target.selection.environment)
        self._pointers = pointer_types(target.rules)
        self.cases = Cases(target, machines)
        self._entries: dict[int, list[Entry]] = defaultdict(list)
        for entry in (*target.rules.entries, *target.rules.repeats):
            self._entries[entry.rule].append(entry)

    def task(self, index: int) -> ProofTask:
        entries = self._entries[index]
        kind = kind_of(self._target, entries[0].source) if entries else "other"
        rules = self._target.rules
        verdict = yield from self.prove(rules.rules[index], kind, map(self.claim, self.entries(index)))
        assumed = dict.fromkeys(words for entry in entries for words in assumed_codes(rules, entry))
        return replace(verdict, assumptions=(*verdict.assumptions, *assumed)) if assumed else verdict

    def entries(self, index: int) -> list[Entry]:
        """Every entry of the rule. Commuted ones are proved too: a node may wrongly claim to commute."""
        typed = (each for entry in self._entries[index] for each in instances(entry, self._pointers))
        return [each for entry in typed for each in by_condition(self._target.rules, entry)]

    def claim(self, entry: Entry) -> Claim:
        entry = as_llvm_matches(entry) if self._target.backend.is_llvm else entry
        trees = (tree for _, tree in walk(entry.result) if tree.kind is Kind.TRANSFORM)
        transforms = {tree: self.guards.immediate(entry, tree) for tree in trees}
        return entry, self.guards.conditions(entry), transforms

    def prove(self, rule: Rule, kind: str, claims: Iterable[Claim]) -> ProofTask:
        return (yield from self.prove_with_witness(rule, kind, claims))[0]

    def prove_with_witness(
        self,
        rule: Rule,
        kind: str,
        claims: Iterable[Claim],
        premise: Premise | None = None,
        replays: bool = True,
    ) -> WitnessTask:
        """Unless it `replays`, a refutation has only a witness, and isn't fit to be reported."""
        found: list[_CaseVerdict] = []
        for claim in claims:
            found += (new := (yield from self._prove_cases(claim, premise, rule.tests_only, replays)))
            if any(partial.status is Status.REFUTED for partial in new):
                break
        if not found:
            reason = rule.switched_off or rule.unmatchable or "it has no form that can match"
            found.append(_CaseVerdict(Status.VACUOUS, reason, deliberate=bool(rule.switched_off)))
        worst = min(found, key=lambda partial: (WORST_FIRST.index(partial.status), partial.deliberate))
        relevant = [partial for partial in found if partial.status is not Status.VACUOUS] or found
        assumptions = tuple(dict.fromkeys(text for partial in relevant for text in partial.assumptions))
        status, reason = worst.status, worst.reason
        if rule.trusted is not None and status in (Status.UNSUPPORTED, Status.UNKNOWN, Status.TRUSTED):
            status, reason = Status.TRUSTED, f"{rule.trusted} (otherwise {status}: {reason})"
        verdict = Verdict(
            rule,
            kind,
            status,
            reason,
            assumptions,
            worst.counterexample,
            worst.deliberate,
            worst.missing,
            any(partial.undecided for partial in found),
        )
        return verdict, worst.witness

    def alike(self, witness: Witness) -> list[Machine]:
        """The machines on which the same counterexample holds, starting with the witness's."""
        groups = self.cases.allowed(witness.claim[1]).values()
        group = next(machines for machines in groups if witness.machine in machines)
        return [machine for machine in group if witness.case.context.applies_to(machine)]

    def _prove_cases(
        self, claim: Claim, premise: Premise | None, tests_only: bool, replays: bool
    ) -> Generator[Obligation, Outcome, list[_CaseVerdict]]:
        for condition in claim[1]:
            if condition.never:
                return [_CaseVerdict(Status.VACUOUS, f"`{condition.name}` is plainly false", deliberate=True)]
        found = []
        try:
            for cases in self.cases.of(*claim, premise, tests_only):
                partials = []
                for machine, case in cases:
                    partials.append(_case_verdict(claim, case, (yield case.obligation), machine, replays))
                found += _soften_refutations(partials, cases)
        except Unsupported as missing:
            found.append(_CaseVerdict(Status.UNSUPPORTED, str(missing), missing=missing.subject))
        except NoMachine:
            reason = NO_PROCESSOR
            if self._narrowed:
                reason = "the processor chosen doesn't satisfy its predicates and those of its instructions"
            return [_CaseVerdict(Status.VACUOUS, reason, deliberate=self._narrowed)]
        return found or [_CaseVerdict(Status.VACUOUS, "nothing satisfies its guards")]


def _case_verdict(
    claim: Claim, case: Case, outcome: Outcome, machine: Machine, replays: bool
) -> _CaseVerdict:
    assumptions = tuple(case.context.assumptions)
    match outcome.answer:
        case Answer.HOLDS if case.context.approximations:
            return _CaseVerdict(Status.TRUSTED, "; ".join(case.context.approximations), assumptions)
        case Answer.HOLDS:
            return _CaseVerdict(Status.PROVED, "", assumptions)
        case Answer.NEVER_ALLOWED:
            return _CaseVerdict(Status.VACUOUS, "nothing satisfies its guards", assumptions)
        case Answer.NEVER_DEFINED:
            return _CaseVerdict(Status.VACUOUS, "its source is poison or undefined wherever its guards hold")
        case Answer.FAILS_IF_OPAQUE_DOES if case.needs_byte_order:
            reason = f"it depends on {case.needs_byte_order}"
            return _CaseVerdict(Status.UNSUPPORTED, reason, assumptions, missing="the byte order")
        case Answer.FAILS_IF_OPAQUE_DOES:
            reason = f"couldn't prove: it depends on {case.context.why_opaque(case.obligation.opaque)}"
            return _CaseVerdict(Status.UNKNOWN, reason, assumptions)
        case Answer.PASSES_TESTS:
            return _CaseVerdict(Status.UNKNOWN, "it got only the concrete tests", assumptions)
        case Answer.UNDECIDED:
            return _CaseVerdict(Status.UNKNOWN, outcome.reason, assumptions, undecided=True)
    matters = any(answer is not None for answer in case.context.facts_read.values())
    witness = Witness(claim, machine, case, outcome.values(case.forced))
    if not replays:
        return _CaseVerdict(Status.REFUTED, "", assumptions, witness=witness)
    replayed = case.replay(witness.inputs, machine if matters else None)
    if replayed is None:
        return _CaseVerdict(Status.UNKNOWN, "the solver's counterexample didn't replay", assumptions)
    return _CaseVerdict(Status.REFUTED, replayed[0], assumptions, replayed[1], witness=witness)


def _soften_refutations(
    found: list[_CaseVerdict], cases: Sequence[tuple[Machine, Case]]
) -> list[_CaseVerdict]:
    """If a rule fails on only some machines, a predicate that patsel can't evaluate may exclude them."""
    if all(partial.status in (Status.REFUTED, Status.VACUOUS) for partial in found):
        return found
    narrowed = []
    for partial, (machine, case) in zip(found, cases, strict=True):
        unanswered = case.context.unanswered
        if partial.status is Status.REFUTED and unanswered:
            reason = f"couldn't prove: it fails on {machine.name}, unless `{unanswered[0]}` rules that out"
            partial = _CaseVerdict(Status.UNKNOWN, reason, partial.assumptions)
        narrowed.append(partial)
    return narrowed
