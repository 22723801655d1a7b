"""Splits an entry into cases: one for each form of memory access and each group of equivalent machines."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from patsel.cxx.facts import Translation
from patsel.refine.accesses import AccessForms
from patsel.refine.case import Case, Premise
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Tree
from patsel.semantics.context import BoundsRead, FactsRead, Machine, ProofContext
from patsel.semantics.machine_facts import residue, subtarget_facts
from patsel.semantics.target import Target
from patsel.terms import FALSE, Term, all_of
from patsel.terms.conjunctions import conjuncts


class NoMachine(Exception):
    """None of the machines asked about satisfies the entry's predicates and has its instructions."""


def _predicates(conditions: Sequence[Condition]) -> list[Condition]:
    return [c for c in conditions if c.kind == "predicate" and isinstance(c.meaning, Translation)]


class Cases:
    def __init__(self, target: Target, machines: Sequence[Machine]) -> None:
        self._target = target
        self._machines = tuple(machines)
        self._everywhere = tuple(target.machines)
        self._accesses = AccessForms(target.rules)
        self._residues = functools.cache(residues)
        self._masks = functools.cache(self._mask_of)
        self._alike = functools.cache(self._mask_answering)

    def _mask_of(self, *machines: Machine) -> int:
        return sum(1 << n for n, each in enumerate(self._machines) if each in machines)

    def _mask_answering(self, facts: FactsRead, bounds: BoundsRead) -> int:
        return sum(1 << n for n, each in enumerate(self._machines) if each.answers(facts, bounds))

    def of(
        self,
        entry: Entry,
        conditions: Sequence[Condition],
        transforms: Mapping[Tree, Condition],
        premise: Premise | None = None,
        tests_only: bool = False,
    ) -> Iterator[list[tuple[Machine, Case]]]:
        """For each form of access, a case for each group of machines that give the proof the same facts."""
        predicates = _predicates(conditions)
        guards = [condition for condition in conditions if condition not in predicates]
        allowed = self.allowed(conditions)
        if not allowed:
            raise NoMachine
        for forms in self._accesses.forms(entry.source, conditions):
            cases = []
            for left, group in allowed.items():
                # The part of the predicates that the machine's facts don't decide becomes a guard.
                open_predicates = [replace(predicates[0], meaning=Translation(left))] if predicates else []
                waiting = self._masks(*group)
                while waiting:
                    machine = self._machines[(waiting & -waiting).bit_length() - 1]
                    context = ProofContext(machine)
                    claim = entry, guards + open_predicates, transforms
                    cases.append((machine, Case(self._target, context, *claim, forms, premise, tests_only)))
                    waiting &= ~self._alike(*context.questions)
            yield cases

    def allowed(self, conditions: Sequence[Condition]) -> dict[Term, list[Machine]]:
        """The machines that may satisfy the predicates, grouped as by `residues`.

        Where no machine that enables the rule has its instructions, LLVM still selects it. It is then proved
        for those machines, and the missing instruction is a finding.
        """
        predicates = _predicates(conditions)
        if not self._residues(predicates_hold(predicates), self._everywhere):
            predicates = [each for each in predicates if not each.instruction]
        return self._residues(predicates_hold(predicates), self._machines)


def predicates_hold(predicates: Sequence[Condition]) -> Term:
    meanings = (each.meaning for each in predicates if isinstance(each.meaning, Translation))
    holds = all_of(meaning.value | ~meaning.defined for meaning in meanings)
    # A hardware mode often contradicts a predicate. No meaning is needed at that mode's types.
    parts = {*conjuncts(holds)}
    return FALSE if any(~each in parts for each in parts) else holds


def residues(predicate: Term, machines: Sequence[Machine]) -> dict[Term, list[Machine]]:
    """Groups machines by what the predicate simplifies to with their facts. Drops those where it is false."""
    found: dict[Term, list[Machine]] = defaultdict(list)
    for machine, left in zip(machines, residue_on_each(predicate, machines), strict=True):
        found[left].append(machine)
    found.pop(FALSE, None)
    return found


def residue_on_each(term: Term, machines: Sequence[Machine]) -> list[Term]:
    asked = subtarget_facts(term)
    left: dict[tuple[int | None, ...], Term] = {}
    found = []
    for machine in machines:
        answers = tuple(map(machine.facts.get, asked.values()))
        if answers not in left:
            left[answers] = residue(term, asked, machine.facts)
        found.append(left[answers])
    return found
