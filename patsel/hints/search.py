"""The search for one rule's repair. Samples pick the candidates, and only a proof accepts one."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

from patsel.cxx.facts import Fact, Opaque
from patsel.hints.atoms import Atom
from patsel.hints.edits import Edit, Edits
from patsel.hints.guards import Flags, GuardInputs, flag_sets, listed, predicate
from patsel.hints.samples import Samples, fails_on, observe, samples_of
from patsel.hints.value_guards import ValueGuards
from patsel.refine.case import Case, Claim, Premise
from patsel.refine.obligation import Answer, Obligation, Outcome
from patsel.refine.rule_verifier import RuleVerifier
from patsel.refine.verdict import Status
from patsel.refine.witness import Witness
from patsel.rules.model import Entry
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported
from patsel.smt.limits import Inputs
from patsel.terms import Term, postorder, variables

End = TypeVar("End")
Solving: TypeAlias = Generator[Obligation, Outcome, End]

# A search is bounded by counts and by each query's limit of work, so a busy machine finds the same hints.
_EDITS = 150
_EDITED_TERMS = 150_000  # A large rule gets fewer edits: their obligations have about this many terms in all.
_MOST_TERMS = 90_000  # No hint is sought for a rule with more terms than this in all its entries.
_PROOFS = 6  # How many edits go to the solver, and how many guards.
_OBLIGATIONS = 1200
_SHRUNK_TERMS = 300  # A small counterexample leads to a bound sooner, but is slow to find for a larger rule.


class _GaveUp(Exception):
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
    """Its three tasks run in order. Edits of the result come before guards, which narrow the rule."""

    def __init__(self, target: Target, verifier: RuleVerifier, edits: Edits, index: int) -> None:
        self._target = target
        self._verifier = verifier
        self._edits = edits
        self._rule = target.rules.rules[index]
        self._entries = verifier.entries(index)
        self._inputs = GuardInputs(target.rules, self._entries)
        self._assumed: tuple[str, ...] = ()
        self._witness: Witness | None = None
        self._samples: Samples | None = None
        self._size = self._obligations = 0
        self.was_stopped = False  # By the clock, so another run may find more.

    def refute(self) -> Solving[None]:
        """Finds the rule's counterexample again. The outcomes of its own proof are in the cache."""
        claims = map(self._verifier.claim, self._entries)
        task = self._verifier.prove_with_witness(self._rule, "", claims, replays=False)
        verdict, self._witness = yield from task
        self._assumed, self.was_stopped = verdict.assumptions, verdict.undecided

    def by_edit(self) -> Solving[str]:
        """Returns the hint, or ""."""
        if witness := self._witness:
            self._size = len(postorder([witness.case.obligation.wrong]))
            if len(self._entries) * self._size <= _MOST_TERMS:
                self._samples = samples_of(witness, self._observed(witness))
                with contextlib.suppress(_GaveUp):
                    return (yield from self._by_edit(witness, self._samples))
        return ""

    def by_guard(self) -> Solving[str]:
        if self._witness and self._samples:
            with contextlib.suppress(_GaveUp):
                return (yield from self._by_guard(self._witness, self._samples))
        return ""

    def _prove(
        self, text: str, claim: Callable[[Entry], Claim], premise: Premise | None = None
    ) -> Solving[tuple[str, Witness | None]]:
        """Proves the changed rule in full. Returns the hint if it holds, or else "" and any witness."""
        claims = map(claim, self._entries)
        task = self._verifier.prove_with_witness(self._rule, "", claims, premise, replays=False)
        try:
            obligation = next(task)
            while True:
                outcome = yield replace(
                    obligation, shrinks=premise is not None and self._size <= _SHRUNK_TERMS
                )
                self._obligations += 1
                self.was_stopped |= outcome.was_stopped
                if outcome.answer is Answer.UNDECIDED or self._obligations > _OBLIGATIONS:
                    raise _GaveUp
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
        failures: list[Inputs] = []  # Of the edits so far. Similar opcodes tend to fail alike.

        def promising(edit: Edit) -> bool:
            claim = self._verifier.claim(edit.apply(witness.claim[0]))
            keeps_machines = self._keeps_machines(claim, witness.claim)
            goal = self._obligation_for(witness, claim) if keeps_machines else None
            return goal is not None and not fails_on(goal, failures) and samples.may_hold(goal)

        edits = itertools.islice(self._edits.of(self._entries), min(_EDITS, _EDITED_TERMS // self._size))
        for edit in itertools.islice(filter(promising, edits), _PROOFS):
            claim = functools.partial(self._edited, edit)
            hint, failure = yield from self._prove(edit.hint(self._entries[0]), claim)
            if hint:
                return hint
            failures += [dict(failure.inputs)] if failure else []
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
        can_narrow = samples.is_most(len(samples.right))
        fixed = [*(self._on_flags(witness, samples) if can_narrow else ()), *self._on_machines(witness)]
        on_values = ValueGuards(self._inputs.types, self._target.mode_guards, samples)
        tried: set[str] = set()
        for _ in range(_PROOFS):
            # In a tie, flags and machines go first, since any selector can test them.
            guards = [*fixed, *(_Guard(*each) for each in (on_values.find() if can_narrow else ()))]
            by_share = sorted(guards, key=lambda guard: -guard.share)
            if (guard := next((each for each in by_share if each.text not in tried), None)) is None:
                break
            tried.add(guard.text)
            claim, premise = functools.partial(self._guarded, guard), self._inputs.premise(guard.atoms)
            hint, failure = yield from self._prove(f"holds when {guard.text}", claim, premise)
            if hint:
                return hint
            if failure:
                rows = [known := dict(failure.inputs), *samples.near(failure.case.obligation, known)]
                on_values.failures += observe(self._observed(failure), rows)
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
        def passing(flags: Flags) -> Obligation | None:
            goal = self._obligation_for(witness, self._guarded(_Guard(0, flags=flags), witness.claim[0]))
            return goal if goal and samples.may_hold(goal) else None

        for group in flag_sets(self._target.rules, self._entries):
            # If the strongest flags don't mend the rule, then none of the others do.
            for flags in group if group and passing(group[-1]) else ():
                if (goal := passing(flags)) and samples.is_most(retained := samples.retained(goal)):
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
