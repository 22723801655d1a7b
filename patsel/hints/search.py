"""The search for one rule's repair. Samples pick the candidates, and only a proof accepts one."""

import functools
import itertools
import operator
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from patsel.cxx.facts import Fact, Opaque
from patsel.hints.edits import Edit, Edits
from patsel.hints.guards import Atom, Flags, GuardInputs, flag_sets, listed, predicate
from patsel.hints.samples import Samples, masks, observe
from patsel.refine.case import Case, Claim, Premise
from patsel.refine.obligation import Answer, Obligation, Outcome
from patsel.refine.rule_verifier import RuleVerifier
from patsel.refine.verdict import Status
from patsel.refine.witness import Witness
from patsel.rules.model import Entry
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported
from patsel.terms import Term, postorder, variables

End = TypeVar("End")
Solving: TypeAlias = Generator[Obligation, Outcome, End]

# The work outside the solver is bounded by counts, so that a busy machine finds the same hints.
_EDITS = 150
_PROOFS = 6  # How many edits go to the solver, and how many guards.
_OBLIGATIONS = 1200
_TERMS_A_SECOND = 30_000  # No hint is sought for a rule with more terms than this per second of budget.
_COMBINED = (300, 48, 0)  # How many atoms go on to be tried in pairs, in triples, and in larger guards.

# The share of the rule's right samples that a guard must retain: half, less the noise of sampling.
_OF_RIGHT = 0.45
_OF_ALL = 0.1  # The share of all samples that it must retain, so that a few flukes aren't enough.


class _OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class _Guard:
    share: float  # The share of the rule's right samples that pass the guard.
    atoms: tuple[Atom, ...] = ()
    flags: Flags | None = None

    @property
    def text(self) -> str:
        return self.flags.text if self.flags else listed([atom.text for atom in self.atoms])


class RepairSearch:
    def __init__(self, target: Target, verifier: RuleVerifier, edits: Edits, index: int) -> None:
        self._target = target
        self._verifier = verifier
        self._edits = edits
        self._rule = target.rules.rules[index]
        self._entries = verifier.entries(index)
        self._inputs = GuardInputs(target.rules, self._entries)
        self._assumed: tuple[str, ...] = ()
        self._obligations = 0

    def run(self, seconds: float) -> Solving[str]:
        """Returns the hint, or "". Edits of the result are tried before guards, which narrow the rule."""
        claims = map(self._verifier.claim, self._entries)
        verdict, witness = yield from self._verifier.prove_with_witness(self._rule, "", claims)
        if witness is None:
            return ""
        if len(self._entries) * len(postorder([witness.case.obligation.wrong])) > seconds * _TERMS_A_SECOND:
            return ""
        self._assumed = verdict.assumptions
        samples = Samples(witness, self._observed(witness))
        try:
            hint = yield from self._by_edit(witness, samples)
            return hint or (yield from self._by_guard(witness, samples))
        except _OutOfTime:
            return ""

    def _prove(
        self, text: str, claim: Callable[[Entry], Claim], premise: Premise | None = None
    ) -> Solving[tuple[str, Witness | None]]:
        """Proves the changed rule in full. Returns the hint if it holds, or else "" and any witness."""
        task = self._verifier.prove_with_witness(self._rule, "", map(claim, self._entries), premise)
        try:
            obligation = next(task)
            while True:
                outcome = yield obligation
                self._obligations += 1
                if outcome.answer is Answer.UNDECIDED or self._obligations > _OBLIGATIONS:
                    raise _OutOfTime
                if outcome.answer is Answer.FAILS_IF_OPAQUE_DOES:
                    return "", None
                obligation = task.send(outcome)
        except StopIteration as end:
            verdict, witness = end.value
        if verdict.status is not Status.PROVED:
            return "", witness
        more = [text for text in verdict.assumptions if text not in self._assumed]
        return f"{text} (also assuming: {'; '.join(more)})" if more else text, None

    def _obligation_for(self, witness: Witness, claim: Claim) -> Obligation | None:
        try:
            return Case(self._target, ProofContext(witness.machine), *claim, witness.case.forms).obligation
        except Unsupported:
            return None

    def _by_edit(self, witness: Witness, samples: Samples) -> Solving[str]:
        def promising(edit: Edit) -> bool:
            claim = self._verifier.claim(edit.apply(witness.claim[0]))
            keeps_machines = self._keeps_machines(claim, witness.claim)
            goal = self._obligation_for(witness, claim) if keeps_machines else None
            return goal is not None and samples.may_hold(goal)

        edits = itertools.islice(self._edits.of(self._entries), _EDITS)
        for edit in itertools.islice(filter(promising, edits), _PROOFS):
            claim = functools.partial(self._edited, edit)
            hint, _ = yield from self._prove(edit.hint(self._entries[0]), claim)
            if hint:
                return hint
        return ""

    def _edited(self, edit: Edit, entry: Entry) -> Claim:
        return self._verifier.claim(edit.apply(entry))

    def _keeps_machines(self, new: Claim, old: Claim) -> bool:
        """Whether the edit keeps the rule on all its machines. Disabling it where it fails is no repair."""
        if any(isinstance(each.meaning, Opaque) and each not in old[1] for each in new[1]):
            return False
        after, before = self._verifier.cases.allowed(new[1]), self._verifier.cases.allowed(old[1])
        return all(set(machines) <= set(after.get(residue, ())) for residue, machines in before.items())

    def _by_guard(self, witness: Witness, samples: Samples) -> Solving[str]:
        fixed = [*self._on_flags(witness, samples), *self._on_machines(witness)]
        tried: set[_Guard] = set()
        for _ in range(_PROOFS):
            # `max` takes the first of a tie, so flags and machines, which any selector can test, go first.
            guards = [guard for guard in (*fixed, *self._on_values(samples)) if guard not in tried]
            if not guards:
                break
            tried.add(guard := max(guards, key=lambda guard: guard.share))
            claim, premise = functools.partial(self._guarded, guard), self._inputs.premise(guard.atoms)
            hint, failure = yield from self._prove(f"holds when {guard.text}", claim, premise)
            if hint:
                return hint
            if failure:
                samples.wrong += observe(self._observed(failure), [dict(failure.inputs)])
        return ""

    def _guarded(self, guard: _Guard, entry: Entry) -> Claim:
        _, conditions, made = self._verifier.claim(entry)
        added = [predicate(atom) for atom in guard.atoms if not atom.on_values]
        return entry, [*conditions, *added, *(guard.flags.conditions(entry) if guard.flags else ())], made

    def _observed(self, witness: Witness) -> dict[Term, Term]:
        context, asked = ProofContext(witness.machine), variables(*self._target.mode_guards.values())
        modes = {fact: self._target.meanings.answer(context, Fact.of(fact).detail) for fact in asked}
        return self._inputs.bound(witness.case.source) | modes

    def _on_flags(self, witness: Witness, samples: Samples) -> Iterator[_Guard]:
        for flags in flag_sets(self._target.rules, self._entries):
            goal = self._obligation_for(witness, self._guarded(_Guard(0, flags=flags), witness.claim[0]))
            if goal and samples.may_hold(goal) and _is_most(retained := samples.retained(goal), samples):
                yield _Guard(retained / len(samples.right), flags=flags)

    def _on_machines(self, witness: Witness) -> Iterator[_Guard]:
        def allowed(*atoms: Atom) -> set[Machine]:
            groups = self._verifier.cases.allowed([*witness.claim[1], *map(predicate, atoms)])
            return {machine for machines in groups.values() for machine in machines}

        failing, count = set(self._verifier.alike(witness)), len(allowed())
        for text, term in self._target.machine_guards.items() if len(failing) < count else ():
            retained = allowed(atom := Atom(text, term, on_values=False))
            if not retained & failing and 4 * len(retained) >= count:
                yield _Guard(len(retained) / (count - len(failing)), (atom,))

    def _on_values(self, samples: Samples) -> list[_Guard]:
        """The guards with the fewest atoms that rule out every failure seen."""
        atoms = [*self._inputs.atoms({label: samples.suspects(label) for label in self._inputs.types})]
        atoms += [Atom(text, term, on_values=False) for text, term in self._target.mode_guards.items()]
        terms = [atom.term for atom in atoms]
        wrong, right = masks(terms, samples.wrong), masks(terms, samples.right)
        every = (1 << len(samples.right)) - 1

        def leaves_most(chosen: Sequence[int]) -> bool:
            # The user can set a mode, so a test of one costs no samples, provided that some satisfy it.
            retained = _common([right[n] for n in chosen if atoms[n].on_values], every)
            return _is_most(retained, samples) and _common([right[n] for n in chosen], every) > 0

        def guard(chosen: Sequence[int]) -> _Guard:
            share = _common([right[n] for n in chosen], every) / len(samples.right)
            return _Guard(share, tuple(atoms[n] for n in chosen))

        useful = [
            n
            for n in range(len(atoms))
            if wrong[n].bit_count() < len(samples.wrong)
            and leaves_most([n])
            and not (atoms[n].on_values and samples.pinned_by(terms[n], right[n]))
        ]
        for size in range(1, len(_COMBINED) + 1):
            choices = itertools.combinations(useful, size)
            complete = (each for each in choices if not _common([wrong[n] for n in each], -1))
            if found := [guard(each) for each in complete if leaves_most(each)]:
                return found
            # Keep the atoms that rule out the most failures, in their original order.
            useful = sorted(sorted(useful, key=lambda n: wrong[n].bit_count())[: _COMBINED[size - 1]])
        return []


def _common(rows: Sequence[int], every: int) -> int:
    return functools.reduce(operator.and_, rows, every).bit_count()


def _is_most(retained: int, samples: Samples) -> bool:
    return retained > _OF_RIGHT * len(samples.right) and retained >= _OF_ALL * samples.live
