"""Concrete inputs to a refuted rule. They filter the candidate repairs before any goes to the solver."""

import functools
import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from patsel.refine.obligation import Obligation
from patsel.refine.witness import Witness
from patsel.smt.limits import Inputs
from patsel.smt.sampling import samples
from patsel.terms import Program, Term, postorder, variables

_MOST_SAMPLES, _FEWEST_SAMPLES = 400, 100
_EVALUATIONS = 80_000  # Between those, a rule gets as many samples as this many operations allow.
_NEIGHBOURS = 5  # For this many samples, one more differs from the counterexample in one input,
_RELATIVES = 12  # and for this many, one more in the inputs that don't seem to matter.
_CHOICES = 12  # How many random assignments of the source's one-bit choices are tried.
_FEW = 4

# The share of the rule's right samples that a guard must retain: half, less the noise of sampling.
_OF_RIGHT = 0.45
_OF_ALL = 0.1  # The share of all samples that it must retain, so that a few flukes aren't enough.


class _Evaluator:
    """A `Program` for which a variable that a row lacks is 0."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._program = Program(terms)
        self._zeros = {variable.name: 0 for variable in self._program.variables}

    def __call__(self, rows: Sequence[Inputs]) -> list[list[int]]:
        return self._program.run_all([self._zeros | row for row in rows])


def _where(term: Term, rows: Sequence[Inputs]) -> list[Inputs]:
    return [*itertools.compress(rows, _Evaluator([term])(rows)[0])]


class _Failing:
    """Filters rows to those where the result is wrong under every tried value of the source's choices."""

    def __init__(self, goal: Obligation) -> None:
        self._goal = goal
        self._wrong = _Evaluator([goal.wrong])

    @functools.cached_property
    def _guess(self) -> _Evaluator:
        return _Evaluator(self._goal.guesses[0])

    @functools.cached_property
    def _fills(self) -> list[Inputs]:
        bits, rng = [choice.name for choice in self._goal.choices if choice.width == 1], random.Random(0)
        fills = {tuple(rng.getrandbits(1) for _ in bits) for _ in range(_CHOICES)} | {(1,) * len(bits)}
        return [{}, *(dict(zip(bits, fill, strict=True)) for fill in sorted(fills, reverse=True) if fill)]

    def __call__(self, rows: Sequence[Inputs]) -> list[Inputs]:
        rows = [*itertools.compress(rows, self._wrong(rows)[0])] if rows else []
        if not (rows and (names := [choice.name for choice in self._goal.choices])):
            return rows
        guesses = (dict(zip(names, each, strict=True)) for each in zip(*self._guess(rows), strict=True))
        left = [(row, row | guess) for row, guess in zip(rows, guesses, strict=True)]
        # An evaluation has a fixed cost, so a few rows get all their fills in one.
        for fills in [self._fills] if len(left) <= _FEW else ([each] for each in self._fills):
            wrong = self._wrong([row | fill for _, row in left for fill in fills])[0] if left else []
            left = [each for n, each in enumerate(left) if all(wrong[n * len(fills) : (n + 1) * len(fills)])]
        return [row for row, _ in left]


_failing = functools.lru_cache(maxsize=8)(_Failing)


def fails_on(goal: Obligation, rows: Sequence[Inputs]) -> bool:
    """Tries growing batches, since most candidates fail on one of the first rows."""
    start = 0
    while start < len(rows):
        if _failing(goal)(rows[start : (start := _FEW * start + 2)]):
            return True
    return False


class _Refutation(NamedTuple):
    """All that samples depend on. Twin rules, such as one for each wave size, have it in common."""

    goal: Obligation
    known: tuple[tuple[str, int], ...]  # The counterexample.
    forced: tuple[tuple[Term, Term], ...]
    observed: tuple[tuple[Term, Term], ...]
    leaves: tuple[str, ...]  # The source's inputs of more than one bit.


class Samples:
    """`wrong` and `right` have the values of a guard's variables where the rule fails, and where it holds."""

    def __init__(self, refutation: _Refutation) -> None:
        goal, forced, observed = refutation.goal, dict(refutation.forced), dict(refutation.observed)
        found = variables(*observed.values()), variables(goal.wrong, goal.allowed, goal.defined)
        # The obligation's variables come last and so win, since they may be narrower.
        free = {v.name: v for each in found for v in each if v not in forced and v not in goal.choices}
        fixed = {variable.name: value.value for variable, value in forced.items()}
        cost = len(postorder([goal.wrong])) + sum(each.width for each in free.values()) // 8
        count = min(max(_EVALUATIONS // cost, _FEWEST_SAMPLES), _MOST_SAMPLES)
        rows = [*samples(goal.wrong, [*free.values()], count, goal.allowed & goal.defined)]
        live = _where(goal.allowed & goal.defined, [row | fixed for row in rows])
        failing, known = _failing(goal)(live), dict(refutation.known)
        self._rows = rows[1:]  # The first is all zeros.
        wrong = [known, *failing, *self.near(goal, known)]
        is_failing = {*map(id, failing)}
        self._tests = [*_in_turns(wrong, [row for row in live if id(row) not in is_failing])]
        # Don't count rows where an input is 0 or two are equal: a wrong rule is often right there by luck.
        wide = [name for name in refutation.leaves if name in free]
        plain = [row for row in live if len({0, *(row[name] for name in wide)}) > len(wide)]
        self._right = [row for row in plain if id(row) not in is_failing]
        self._plain_count = len(plain)
        self._observed, self._wrong, self._live = observed, wrong, live
        self._may_hold: dict[Obligation, bool] = {goal: False}

    @functools.cached_property
    def wrong(self) -> list[Inputs]:
        return observe(self._observed, self._wrong)

    @functools.cached_property
    def right(self) -> list[Inputs]:
        return observe(self._observed, self._right)

    @functools.cached_property
    def _varying(self) -> dict[str, list[int]]:
        """For each of a guard's variables that takes over two values, those in `right`."""
        columns = zip(self._observed, _Evaluator([*self._observed.values()])(self._live), strict=True)
        return {v.name: [row[v.name] for row in self.right] for v, column in columns if len({*column}) > 2}

    def near(self, goal: Obligation, known: Inputs) -> list[Inputs]:
        """Failures like this one. With few, a test of any input would seem to rule them all out."""
        rows, opaque, rng = self._rows, {each.name for each in goal.opaque}, random.Random(0)
        inputs = itertools.cycle([name for row in rows[:1] for name in row if name not in opaque])
        changes = [
            (name, known | {name: next((r[name] for r in rows[n:] if r[name] != known.get(name, 0)), 0)})
            for n, name in zip(range(len(rows) // _NEIGHBOURS), inputs, strict=False)
        ]
        neighbours = _failing(goal)([row for _, row in changes])
        still_fail = {*map(id, neighbours)}
        matter = {name for name, row in changes if id(row) not in still_fail}
        relatives = [
            known | {name: value for name, value in row.items() if name not in matter and rng.random() < 0.75}
            for row in rows[: len(rows) // _RELATIVES]
        ]
        return neighbours + _failing(goal)(relatives)

    def may_hold(self, goal: Obligation) -> bool:
        """Whether the obligation of a changed rule passes every sample."""
        if goal not in self._may_hold:
            self._may_hold[goal] = not fails_on(goal, self._tests)
        return self._may_hold[goal]

    def retained(self, goal: Obligation) -> int:
        """On how many of the `right` samples a changed rule still applies, with its source defined."""
        return len(_where(goal.allowed & goal.defined, self._right))

    def is_most(self, retained: int) -> bool:
        """Whether a guard that keeps this many of the `right` samples leaves enough of the rule."""
        return retained > _OF_RIGHT * len(self._right) and retained >= _OF_ALL * self._plain_count

    def is_pinned(self, name: str, passing: Sequence[int]) -> bool:
        """Whether an input that varies has one value in the rows of `right` that are `passing`."""
        return name in self._varying and len({*itertools.compress(self._varying[name], passing)}) < 2


_samples = functools.lru_cache(maxsize=8)(Samples)


def samples_of(witness: Witness, observed: Mapping[Term, Term]) -> Samples:
    """`observed` has what each variable of a guard stands for in the witness's case."""
    case = witness.case
    leaves = (node for node in case.source.nodes if not node.operands and not node.constant)
    wide = tuple(node.value.bits.name for node in leaves if node.values and node.value.bits.width > 1)
    known, forced = tuple(witness.inputs.items()), tuple(case.forced.items())
    return _samples(_Refutation(case.obligation, known, forced, tuple(observed.items()), wide))


def _in_turns(*lists: Sequence[Inputs]) -> Iterator[Inputs]:
    return (row for rows in itertools.zip_longest(*lists) for row in rows if row is not None)


def observe(observed: Mapping[Term, Term], rows: Sequence[Inputs]) -> list[Inputs]:
    """Converts rows of the obligation's inputs into rows of the guards' variables."""
    names = [variable.name for variable in observed]
    columns = _Evaluator([*observed.values()])(rows)
    return [{name: column[n] for name, column in zip(names, columns, strict=True)} for n in range(len(rows))]
