"""Turns the outcomes of a rule's cases into its verdict."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from patsel.cxx.facts import Fact, Opaque
from patsel.rules.guards import Condition, Guards
from patsel.rules.model import Entry, Kind
from patsel.semantics.context import Context, Machine
from patsel.semantics.pointers import instances, pointer_types
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported
from patsel.terms import FALSE, Term, const, substitute, variables
from patsel.verify.case import Case
from patsel.verify.kinds import kind_of
from patsel.verify.obligation import Finding, Obligation, Outcome
from patsel.verify.source import walk
from patsel.verify.verdict import Counterexample, Status, Verdict

# Asks for obligations to be solved, one at a time, and ends with the verdict.
Trial: TypeAlias = Generator[Obligation, Outcome, Verdict]

_WORST_FIRST = (Status.REFUTED, Status.UNSUPPORTED, Status.UNKNOWN, Status.PROVED, Status.VACUOUS)


@dataclass(frozen=True)
class _Partial:
    """The verdict on one case."""

    status: Status
    reason: str = ""
    assumptions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    deliberate: bool = False


class Judge:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._guards = Guards(target.rules, target.selection.environment)
        self._pointers = pointer_types(target.rules)
        self._entries: dict[int, list[Entry]] = defaultdict(list)
        for entry in (*target.rules.entries, *target.rules.repeats):
            self._entries[entry.rule].append(entry)
        self._residues: dict[tuple[Term, Machine], Term] = {}

    def trial(self, index: int) -> Trial:
        rule, entries = self._target.rules.rules[index], self._entries[index]
        kind = kind_of(self._target, entries[0].source) if entries else "other"
        found: list[_Partial] = []
        # Every variant is proved, since a node may claim to commute and not do so.
        for entry in (each for variant in entries for each in instances(variant, self._pointers)):
            found += yield from self._entry(entry)
            if any(partial.status is Status.REFUTED for partial in found):
                break
        if not found:
            reason = rule.switched_off or rule.unmatchable or "it has no form that can match"
            found.append(_Partial(Status.VACUOUS, reason, deliberate=bool(rule.switched_off)))
        worst = min(found, key=lambda partial: (_WORST_FIRST.index(partial.status), partial.deliberate))
        assumptions = tuple(dict.fromkeys(text for partial in found for text in partial.assumptions))
        if rule.trusted is not None and worst.status not in (Status.PROVED, Status.VACUOUS):
            reason = f"{rule.trusted} (otherwise {worst.status}: {worst.reason})"
            return Verdict(rule, kind, Status.TRUSTED, reason, assumptions, worst.counterexample)
        return Verdict(
            rule, kind, worst.status, worst.reason, assumptions, worst.counterexample, worst.deliberate
        )

    def _entry(self, entry: Entry) -> Generator[Obligation, Outcome, list[_Partial]]:
        conditions = self._guards.conditions(entry)
        for condition in conditions:
            if condition.never:
                return [_Partial(Status.VACUOUS, f"`{condition.name}` is plainly false", deliberate=True)]
        try:
            cases = list(self._cases(entry, conditions))
        except Unsupported as missing:
            return [_Partial(Status.UNSUPPORTED, str(missing))]
        found = []
        for machine, case in cases:
            outcome = yield case.obligation
            found.append(_conclude(case, outcome, machine))
        return _narrow(found, cases) or [_Partial(Status.VACUOUS, "no processor satisfies its predicates")]

    def _cases(self, entry: Entry, conditions: Sequence[Condition]) -> Iterator[tuple[Machine, Case]]:
        """One case for each group of machines that answer its questions alike."""
        transforms = (tree for _, tree in walk(entry.result) if tree.kind is Kind.TRANSFORM)
        made = {tree: self._guards.immediate(entry, tree) for tree in transforms}
        predicates = [c for c in conditions if c.kind == "predicate" and not isinstance(c.meaning, Opaque)]
        groups: dict[tuple[Term, ...], list[Context]] = defaultdict(list)
        for machine in self._target.machines:
            residues = tuple(self._residue(predicate, machine) for predicate in predicates)
            if FALSE in residues or any(context.serves(machine) for context in groups[residues]):
                continue
            settled = [p for p, residue in zip(predicates, residues, strict=True) if residue.is_const]
            context = Context(machine)
            groups[residues].append(context)
            yield (
                machine,
                Case(self._target, context, entry, [c for c in conditions if c not in settled], made),
            )

    def _residue(self, predicate: Condition, machine: Machine) -> Term:
        """What is left of a predicate once the machine has answered what it can."""
        assert not isinstance(predicate.meaning, Opaque)
        term = predicate.meaning.value | ~predicate.meaning.defined
        if (term, machine) not in self._residues:
            answers = {v: machine.facts.get(Fact.of(v).detail) for v in variables(term)}
            known = {v: const(answer, v.width) for v, answer in answers.items() if answer is not None}
            self._residues[term, machine] = substitute(term, known)
        return self._residues[term, machine]


def _conclude(case: Case, outcome: Outcome, machine: Machine) -> _Partial:
    assumptions = tuple(case.context.assumptions)
    match outcome.finding:
        case Finding.HOLDS:
            return _Partial(Status.PROVED, "", assumptions)
        case Finding.NEVER_ALLOWED:
            return _Partial(Status.VACUOUS, "nothing satisfies its guards")
        case Finding.NEVER_DEFINED:
            return _Partial(Status.VACUOUS, "its source is poison or undefined wherever its guards hold")
        case Finding.FAILS_IF_OPAQUE_DOES:
            return _Partial(
                Status.UNKNOWN, f"couldn't prove: it depends on {case.opaque_reason()}", assumptions
            )
        case Finding.UNDECIDED:
            return _Partial(Status.UNKNOWN, outcome.reason, assumptions)
    matters = any(answer is not None for answer in case.context.facts_read.values())
    inputs = {name: int(value, 16) for name, value in outcome.inputs.items()}
    replayed = case.replay(inputs, machine if matters else None)
    if replayed is None:
        return _Partial(Status.UNKNOWN, "the solver's counterexample didn't replay", assumptions)
    return _Partial(Status.REFUTED, replayed[0], assumptions, replayed[1])


def _narrow(found: list[_Partial], cases: Sequence[tuple[Machine, Case]]) -> list[_Partial]:
    """A predicate that no machine answers may rule out just the machines on which the rule fails."""
    if all(partial.status in (Status.REFUTED, Status.VACUOUS) for partial in found):
        return found
    narrowed = []
    for partial, (machine, case) in zip(found, cases, strict=True):
        unanswered = [fact for fact, answer in case.context.facts_read.items() if answer is None]
        if partial.status is Status.REFUTED and unanswered:
            reason = f"couldn't prove: it fails on {machine.name}, unless `{unanswered[0]}` rules that out"
            partial = _Partial(Status.UNKNOWN, reason, partial.assumptions)
        narrowed.append(partial)
    return narrowed
