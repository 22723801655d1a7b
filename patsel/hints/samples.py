"""Concrete inputs to a refuted rule. They filter the candidate repairs before any goes to the solver."""

import itertools
import random
from collections import Counter
from collections.abc import Mapping, Sequence

from patsel.refine.obligation import Obligation
from patsel.refine.witness import Witness
from patsel.smt.sampling import Inputs, samples
from patsel.terms import Program, Term, variables

_SAMPLES = 400
_NEIGHBOURS = 80  # How many samples differ from the counterexample in just one input.
_CHOICES = 12  # How many random assignments of the source's one-bit choices are tried.
_FEW = 4  # How many failing samples are tried first, to reject most candidates cheaply.


def _run(terms: Sequence[Term], rows: Sequence[Inputs]) -> list[list[int]]:
    program = Program(terms)
    zeros = {variable.name: 0 for variable in program.variables}
    return program.run_all([zeros | row for row in rows])


def _where(term: Term, rows: Sequence[Inputs]) -> list[Inputs]:
    return [row for row, holds in zip(rows, _run([term], rows)[0], strict=True) if holds] if rows else []


class _Failing:
    """Filters rows to those where the result is wrong under every tried value of the source's choices."""

    def __init__(self, goal: Obligation) -> None:
        self._wrong = Program([goal.wrong])
        self._zeros = {variable.name: 0 for variable in self._wrong.variables}
        self._goal = goal
        bits, rng = [choice.name for choice in goal.choices if choice.width == 1], random.Random(0)
        fills = {tuple(rng.getrandbits(1) for _ in bits) for _ in range(_CHOICES)} | {(1,) * len(bits)}
        self._fills = [{}, *(dict(zip(bits, fill, strict=True)) for fill in sorted(fills) if fill)]

    def __call__(self, rows: Sequence[Inputs]) -> list[Inputs]:
        names = [choice.name for choice in self._goal.choices]
        left = self._still([(row, {}) for row in rows], {})
        if left and names:
            rows = [row for row, _ in left]
            guessed = zip(*_run(self._goal.guesses[0], rows), strict=True)
            left = [*zip(rows, (dict(zip(names, each, strict=True)) for each in guessed), strict=True)]
            for fill in self._fills:
                left = self._still(left, fill) if left else []
        return [row for row, _ in left]

    def _still(self, rows: Sequence[tuple[Inputs, Inputs]], fill: Inputs) -> list[tuple[Inputs, Inputs]]:
        wrong = self._wrong.run_all([self._zeros | row | guess | fill for row, guess in rows])[0]
        return list(itertools.compress(rows, wrong))


class Samples:
    def __init__(self, witness: Witness, observed: Mapping[Term, Term]) -> None:
        """`observed` has what each variable of a guard stands for in the witness's case."""
        goal, forced = witness.case.obligation, witness.case.forced
        found = variables(*observed.values()), variables(goal.wrong, goal.allowed, goal.defined)
        # The obligation's variables come last and so win, since they may be narrower.
        free = {v.name: v for each in found for v in each if v not in forced and v not in goal.choices}
        fixed = {variable.name: value.value for variable, value in forced.items()}
        rows = [row | fixed for row in samples(goal.wrong, [*free.values()], _SAMPLES, goal.allowed)]
        live = _where(goal.allowed & goal.defined, rows)
        # Failures may be rare, so also try inputs next to the known counterexample.
        rng, known, names = random.Random(0), dict(witness.inputs), [*free]
        near = [known | {(n := rng.choice(names)): row[n]} for row in rows[1:_NEIGHBOURS]] if names else []
        pick = _Failing(goal)
        failing = pick(live)
        wrong = set(map(id, failing))
        self._wrong = [known, *failing, *pick(near)]
        self._right = [row for row in live if id(row) not in wrong]
        # Don't count rows where an input is 0 or two are equal: a wrong rule is often right there by luck.
        leaves = (node for node in witness.case.source.nodes if not node.operands and not node.constant)
        wide = [node.value.bits.name for node in leaves if node.values and node.value.bits.width > 1]
        wide = [name for name in wide if name in free]
        plain = [row for row in live if len({0, *(row[name] for name in wide)}) > len(wide)]
        self._generic_right = [row for row in plain if id(row) not in wrong]
        self.live = len(plain)
        self._live = observe(observed, live)
        self.wrong = observe(observed, self._wrong)
        self.right = observe(observed, self._generic_right)

    def may_hold(self, goal: Obligation) -> bool:
        """Whether the obligation of a changed rule passes every sample."""
        return not any(map(_Failing(goal), (self._wrong[:_FEW], self._wrong[_FEW:], self._right)))

    def retained(self, goal: Obligation) -> int:
        """On how many of the `right` samples a changed rule still applies, with its source defined."""
        return len(_where(goal.allowed & goal.defined, self._generic_right))

    def pinned_by(self, test: Term, passing: int) -> bool:
        """Whether a test fixes an input to one value. `passing` has a bit for each row of `right`."""
        left = [row for n, row in enumerate(self.right) if passing >> n & 1]
        return any(
            len({row[v.name] for row in left}) < 2 < len({row[v.name] for row in self._live})
            for v in variables(test)
        )

    def suspects(self, name: str) -> list[int]:
        return [value for value, _ in Counter(row[name] for row in self.wrong).most_common(3)]


def observe(observed: Mapping[Term, Term], rows: Sequence[Inputs]) -> list[Inputs]:
    """Converts rows of the obligation's inputs into rows of the guards' variables."""
    names = [variable.name for variable in observed]
    columns = _run([*observed.values()], rows)
    return [{name: column[n] for name, column in zip(names, columns, strict=True)} for n in range(len(rows))]


def masks(terms: Sequence[Term], rows: Sequence[Inputs]) -> list[int]:
    """For each term, a bit for each row on which it holds."""
    return [sum(bit << n for n, bit in enumerate(column)) for column in _run(terms, rows)]
