"""Which rules a change to the processors or their features can affect.

A rule is unaffected if, on each machine that enables it, its conditions come out as before, and so does
each fact that its meanings may read. A machine that was added or removed is compared with the most similar.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from patsel.cxx.facts import Translation
from patsel.refine.cases import predicates_hold, residue_on_each
from patsel.rules.guards import Guards
from patsel.rules.model import Entry, Kind
from patsel.rules.walk import subtrees
from patsel.semantics.context import Machine
from patsel.semantics.machine_facts import readable
from patsel.semantics.target import Target
from patsel.terms import FALSE, Term


class _Conditions(NamedTuple):
    enabled: Term  # The rule's own predicates.
    others: tuple[Term, ...]  # Its instructions' predicates, its guards and its transforms.
    contract_words: tuple[str, ...]


def listed_machines(target: Target, mcpu: str | None) -> list[Machine]:
    """Findings are for the processors, even where proofs are for one machine with open features."""
    names = target.processors if mcpu is None else [mcpu]
    return [machine for name in names for machine in target.machines_of(name)] or [*target.machines]


def changed(old: Target, new: Target, mcpu: str | None, unedited: Sequence[Entry]) -> set[int] | None:
    """The rules of these entries of `new` that may fare otherwise. None if the machines are the same."""
    pairs = [*_pairs(listed_machines(old, mcpu), listed_machines(new, mcpu))]
    if all(before.facts == after.facts for before, after in pairs):
        return None
    sides = [_Side(new, each, [pair[n] for pair in pairs]) for n, each in enumerate((old, new))]

    @functools.cache
    def differs(before: _Conditions, after: _Conditions) -> bool:
        return sides[0].outcomes(before) != sides[1].outcomes(after)

    return {entry.rule for entry in unedited if differs(*(side.conditions(entry) for side in sides))}


def _pairs(old: Sequence[Machine], new: Sequence[Machine]) -> Iterator[tuple[Machine, Machine]]:
    def counterpart(machine: Machine, among: Sequence[Machine]) -> Machine:
        namesake = next((each for each in among if each.name == machine.name), None)
        return namesake or min(among, key=lambda each: len(each.facts.items() ^ machine.facts.items()))

    yield from ((counterpart(each, old), each) for each in new)
    kept = {each.name for each in new}
    yield from ((each, counterpart(each, new)) for each in old if each.name not in kept)


class _Side:
    """Today's rules, with the C++ and the machines of one version."""

    def __init__(self, today: Target, version: Target, machines: Sequence[Machine]) -> None:
        self._models, self._version, self._machines = today.complex_models, version, machines
        self._guards = Guards(today.rules, version.environment)
        self._residues = functools.cache(lambda term: residue_on_each(term, machines))
        self._readable = functools.cache(self._readable_with)

    def conditions(self, entry: Entry) -> _Conditions:
        found = self._guards.conditions(entry)
        predicates = [each for each in found if each.kind == "predicate"]
        trees = [*subtrees(entry.source, entry.result)]
        rest = [each for each in found if each.kind != "predicate"]
        rest += (self._guards.immediate(entry, tree) for tree in trees if tree.kind is Kind.TRANSFORM)
        translated = [each.meaning for each in rest if isinstance(each.meaning, Translation)]
        patterns = (tree.op for tree in trees if tree.kind is Kind.COMPLEX)
        return _Conditions(
            predicates_hold([each for each in predicates if not each.instruction]),
            (
                *(predicates_hold([each]) for each in predicates if each.instruction),
                *(term for each in translated for term in (each.value, each.defined)),
            ),
            tuple(word for name in patterns for word in self._models.contract_words(name)),
        )

    def _readable_with(self, words: tuple[str, ...]) -> list[object]:
        cxx = self._version.backend.dependencies
        reached = (word for each in cxx.reach(cxx.mentioned(words)) for word in each.words) if words else ()
        return readable(self._version, self._machines, {*words, *reached})

    def outcomes(self, conditions: _Conditions) -> list[object]:
        columns = map(self._residues, (conditions.enabled, *conditions.others))
        rows = zip(*columns, self._readable(conditions.contract_words), strict=True)
        return [None if row[0] is FALSE else row for row in rows]
