"""The machines on which LLVM's rules must be legal: its processors, and what `-mattr` can make of them.

There are too many sets of features to list. So for each rule this adds the smallest set that enables it, and
the smallest that enables it without one of its instructions, unless a processor does so already.
"""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence

from patsel.cxx.facts import Translation
from patsel.refine.cases import predicates_hold, residue_on_each
from patsel.rules.guards import Guards
from patsel.semantics.context import Machine
from patsel.semantics.machine_facts import subtarget_facts
from patsel.semantics.target import Target
from patsel.terms import FALSE, TRUE, Term

# The processor of every added machine. A baseline then doesn't depend on which of them the rules call for.
ANY_FEATURES = "-mattr"
_MOST_FEATURES = 4
_MOST_CANDIDATES = 12


def checked_machines(target: Target, guards: Guards) -> Sequence[Machine]:
    rules = target.rules
    is_listed = any(each.processor for each in target.machines)
    if is_listed or not (rules.features and rules.processors and target.backend.is_llvm):
        return target.machines
    sets = _FeatureSets(target)
    for enabled, needed in _predicates(target, guards):
        sets.add(enabled, is_exact=False)
        for each in needed:
            sets.add(enabled & ~each, is_exact=True)
    return sets.machines


def _predicates(target: Target, guards: Guards) -> Iterator[tuple[Term, list[Term]]]:
    """For each entry, where it is enabled, and what its instructions need."""
    rules = target.rules
    entries = (each for each in (*rules.entries, *rules.repeats) if each.rule not in target.left_out)
    for entry in {(each.predicates, each.result): each for each in entries}.values():
        found = guards.predicates(entry)
        needed = (each.meaning for each in found if each.instruction)
        enabled = predicates_hold([each for each in found if not each.instruction])
        yield enabled, [each.value for each in needed if isinstance(each, Translation)]


class _FeatureSets:
    def __init__(self, target: Target) -> None:
        rules = target.rules
        alone = {f"+{name}": fields for name, fields in rules.features.items()}
        every = target.facts_of({**rules.processors, **alone, "": {}})
        # A field that no processor sets and that names no capability may be a mode, which the triple sets.
        settled = {fact for facts in target.processors.values() for fact in facts}

        def known(name: str) -> dict[str, int]:
            return {k: v for k, v in every[name].items() if k in settled or k.startswith(("Has", "has"))}

        self._base = known("")
        self._changes = {
            name: {key: value for key, value in known(name).items() if self._base.get(key) != value}
            for name in alone
        }
        self.machines = [Machine(name, known(name), name) for name in rules.processors]
        self.add = functools.cache(self._add)

    def _add(self, wanted: Term, is_exact: bool) -> None:
        """Add a machine on which the term holds. Unless `is_exact`, that may need an unknown fact too."""

        def fits(residue: Term) -> bool:
            return residue is TRUE if is_exact else residue is not FALSE

        if wanted is FALSE or any(map(fits, residue_on_each(wanted, self.machines))):
            return
        asked = {*subtarget_facts(wanted).values()}
        candidates = self._candidates(asked)[:_MOST_CANDIDATES]
        for size in range(_MOST_FEATURES + 1):
            for names in itertools.combinations(candidates, size):
                machine = Machine(",".join(names) or "no features", self._facts(names), ANY_FEATURES)
                if fits(residue_on_each(wanted, [machine])[0]):
                    self.machines.append(machine)
                    return

    def _candidates(self, asked: set[str]) -> list[str]:
        """For each way in which one feature changes these facts, the feature that implies the least."""
        found: dict[frozenset[tuple[str, int]], str] = {}
        for name in sorted(self._changes, key=lambda name: len(self._changes[name])):
            if changed := frozenset(each for each in self._changes[name].items() if each[0] in asked):
                found.setdefault(changed, name)
        return [found[each] for each in sorted(found, key=len)]

    def _facts(self, names: Sequence[str]) -> Mapping[str, int]:
        # Where two features set one number, LLVM keeps the greater.
        changes = sorted(each for name in names for each in self._changes[name].items())
        return self._base | dict(changes)
