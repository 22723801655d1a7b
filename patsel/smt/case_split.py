"""Searches a formula for a model: tries the simplest values, and splits on a choice that they violate."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from patsel.smt.formulas import Choice, Formula, Mask
from patsel.smt.value_sets import EMPTY, FULL, ValueSet, ValueSets
from patsel.terms import FALSE, Op, Program, Term, all_of, mask, postorder, variables

_MOST_CASES = 400


class Found(NamedTuple):
    worlds: Mask
    # A model in those worlds, by name. None if only a solver can tell whether there is one.
    values: Mapping[str, int] | None
    # Without a model: values of subjects that would give one, if variables can give those, and their sets.
    needed: Term = FALSE
    sets: Mapping[Term, ValueSet] = {}


class _Case(NamedTuple):
    worlds: Mask
    sets: Mapping[Term, ValueSet]
    choices: Sequence[Choice]


class CaseSplit:
    def __init__(self, values: ValueSets, usual: Callable[[Term], int]) -> None:
        """A variable has its `usual` value where that will do, and otherwise the least one."""
        self.values = values
        self.usual = functools.cache(usual)
        self.program = functools.cache(lambda term: Program([term]))

    def search(self, formula: Formula, wanted: Mask, hints: Mapping[str, int]) -> Iterator[Found]:
        """Yields disjoint sets of worlds. In the rest of `wanted`, the formula can't hold.

        `hints` take the place of the usual values.
        """
        cases = [_Case(formula.worlds, formula.sets, formula.choices)]
        for _ in range(_MOST_CASES):
            while cases and not cases[-1].worlds & wanted:
                cases.pop()
            if not cases:
                return
            case = cases.pop()
            worlds = holding = case.worlds & wanted
            guess = _Guess(self, case.sets, hints)
            outcomes = [guess.satisfies_any(choice, worlds) for choice in case.choices]
            for each in outcomes:
                holding &= each
            if holding:
                yield guess.found_in(holding)
                wanted &= ~holding
            if worlds := worlds & wanted:
                violated = [number for number, each in enumerate(outcomes) if worlds & ~each]
                cases += reversed(self._split(case._replace(worlds=worlds), violated))
        if left := wanted & functools.reduce(int.__or__, (case.worlds for case in cases), 0):
            yield Found(left, None)

    def by_constants(self, found: Found) -> Mapping[str, int] | None:
        """One of the subjects' own constants, as the value of their one variable, that fits every set."""
        if len(unknowns := variables(found.needed)) != 1:
            return None
        constants = {
            each.value & mask(unknowns[0].width) for each in postorder([found.needed]) if each.is_const
        }
        rows = [{unknowns[0].name: each} for each in sorted(constants)]
        for subject, allowed in found.sets.items():
            if rows and (program := self.program(subject)).variables == unknowns:
                fits = (self.values.contains(allowed, each) for each in program.run_all(rows)[0])
                rows = [*itertools.compress(rows, fits)]
        return rows[0] if rows else None

    def _split(self, case: _Case, violated: Sequence[int]) -> list[_Case]:
        """A case for each option of the violated choice that has the fewest left."""
        fewest: tuple[int, list[Formula]] | None = None
        for number in violated:
            options = [each for each in case.choices[number] if self._allows(case, each)]
            if not options:
                return []
            if fewest is None or len(options) < len(fewest[1]):
                fewest = number, options
        assert fewest
        number, options = fewest
        others = (*case.choices[:number], *case.choices[number + 1 :])
        return [self._narrowed(case._replace(choices=others), each) for each in options]

    def _allows(self, case: _Case, option: Formula) -> bool:
        if not case.worlds & option.worlds:
            return False
        for subject, values in option.sets.items():
            if subject in case.sets and not self.values.overlap(case.sets[subject], values):
                return False
        return True

    def _narrowed(self, case: _Case, option: Formula) -> _Case:
        sets, choices = {**case.sets}, [*case.choices, *option.choices]
        for subject, values in option.sets.items():
            if (both := self.values.choose(sets.get(subject, FULL), values, EMPTY)) is None:
                # The sets can't be joined, so this case comes back until the search gives up.
                choices.append((Formula(option.worlds, {subject: values}),))
            else:
                sets[subject] = both
        return _Case(case.worlds & option.worlds, sets, choices)


class _Guess(dict[Term, int]):
    """The simplest value of each subject in one case, found when it is first read."""

    def __init__(self, search: CaseSplit, sets: Mapping[Term, ValueSet], hints: Mapping[str, int]) -> None:
        self._hints = hints
        self._search = search
        self._sets = sets
        self._contains = search.values.contains
        self._is_consistent = True

    def __missing__(self, subject: Term) -> int:
        if subject.op is Op.VAR:
            value = self._hints.get(subject.name, self._search.usual(subject))
        else:
            program = self._search.program(subject)
            (value,) = program.run({each.name: self[each] for each in program.variables})
        if subject in self._sets and not self._contains(self._sets[subject], value):
            value = self._search.values.least(self._sets[subject])
            self._is_consistent &= subject.op is Op.VAR
        self[subject] = value
        return value

    def satisfies_any(self, choice: Choice, worlds: Mask) -> Mask:
        """Those of the worlds in which these values satisfy the choice."""
        left = worlds
        for option in choice:
            if holding := left & option.worlds:
                for subject, values in option.sets.items():
                    if not self._contains(values, self[subject]):
                        break
                else:
                    for inner in option.choices:
                        holding = holding and self.satisfies_any(inner, holding)
                    if not (left := left & ~holding):
                        break
        return worlds & ~left

    def found_in(self, worlds: Mask) -> Found:
        """It has no model if the variables' values give another subject a value outside its set."""
        constrained = {subject: self[subject] for subject in self._sets}
        if self._is_consistent:
            return Found(worlds, {each.name: value for each, value in self.items() if each.op is Op.VAR})
        return Found(
            worlds,
            None,
            all_of(each.eq(value) for each, value in constrained.items() if each.op is not Op.VAR),
            self._sets,
        )
