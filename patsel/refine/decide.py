"""Decides an obligation: samples first, then the solver. This runs in a worker process.

A counterexample must fail for all values of the *universal* variables: the source's choices and the opaque
values. Quantifiers are slow, so CEGIS is tried first: find inputs that fail for the values seen so far, look
for values that *rescue* the rule on those inputs, add them, and repeat.
"""

import contextlib
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from patsel.refine.obligation import Answer, Obligation, Outcome, PackedObligation
from patsel.smt.abstraction import COSTLY, abstractions
from patsel.smt.limits import SHORT_WORK, Inputs, Undecided, WorkLimitReached
from patsel.smt.sampling import samples, shrink
from patsel.smt.solver import Solver
from patsel.smt.splitting import is_never_true
from patsel.smt.taint import true_regardless
from patsel.terms import FALSE, TRUE, Op, Program, Term, all_of, const, postorder, substitute, variables
from patsel.terms.conjunctions import conjuncts, independent
from patsel.terms.ops import FLOAT_OPS
from patsel.terms.walk import among, contains

_SAMPLES = 300
_FEW_SAMPLES = 8
_MANY_SAMPLES = 6000
_UNSOLVED_SAMPLES = 100  # For a rule that skips the solver, which is usually a long one.
_REPLAYS = 20  # The most failing samples that are confirmed, at one query each.
_LIKELY_VALUES = 4  # How many operands of the last equality tests are tried as opaque values.
_NEW_GUESSES = 24
_MOST_LATE_CHOICES = 5
CEGIS_ROUNDS = 6
_MOST_CIRCUITS = 1  # How many CEGIS rounds may add exact float arithmetic to the query.
_SHRINK_TRIES = 2000
_SHRINK_QUERIES = 150


def decide(packed: PackedObligation, work: int, sampling: bool = True) -> Outcome:
    try:
        return _Decision(Obligation.unpack(packed), Solver(work), sampling).run()
    except WorkLimitReached as error:
        return Outcome(Answer.UNDECIDED, reason=str(error))
    except Undecided as error:
        return Outcome(Answer.UNDECIDED, reason=str(error), was_stopped=True)
    except MemoryError as error:
        return Outcome(Answer.UNDECIDED, reason=f"the solver gave up: {error}", was_stopped=True)


def _fixed(unknowns: Iterable[Term], inputs: Inputs) -> dict[Term, Term]:
    return {variable: const(inputs.get(variable.name, 0), variable.width) for variable in unknowns}


def _mixes_widths(wrong: Term) -> bool:
    """Double rounding fails only near a tie, which takes many samples to hit."""
    return len({part.width for part in postorder([wrong]) if part.op in COSTLY}) > 1


def _fewest(holds: Term, choices: Inputs) -> Inputs:
    """Resets as many choices to 0 as possible, since such a guess tends to work for more inputs."""
    program = Program([holds])
    return shrink(choices, lambda fewer: bool(program.run(fewer)[0]))


def _late_guesses(wrong: Term, choices: Sequence[Term]) -> Iterator[dict[Term, Term]]:
    """Guesses that set one or two of the choices which feed no float arithmetic.

    They add no float circuit to the query, and CEGIS would be slow to find them.
    """
    circuits = [part for part in postorder([wrong]) if part.op in COSTLY]
    early = set(variables(*circuits))
    late = [choice for choice in among(choices, wrong) if choice not in early]
    if circuits and len(late) <= _MOST_LATE_CHOICES:
        for chosen in itertools.combinations_with_replacement(late, 2):
            yield _fixed(choices, {choice.name: 1 for choice in chosen})


def _with_own_choices(goal: Obligation) -> list[Obligation]:
    """Splits `wrong` into alternatives that share no choice, such as the elements of a vector.

    If each has choices that make it false, all those choices together make `wrong` false.
    """
    choices_of = functools.partial(among, goal.choices)
    chosen = [each for each in conjuncts(goal.wrong) if choices_of(each)]
    if len(chosen) != 1 or not contains(goal.wrong, COSTLY):
        return [goal]
    rest = all_of(each for each in conjuncts(goal.wrong) if each is not chosen[0])
    return [replace(goal, wrong=rest & ~each) for each in independent(~chosen[0], choices_of)]


def _true_sample(term: Term) -> Inputs | None:
    program = Program([term])
    drawn = samples(term, program.variables, _FEW_SAMPLES, term)
    return next((each for each in drawn if program.run(each)[0]), None)


class _Decision:
    def __init__(self, obligation: Obligation, solver: Solver, sampling: bool) -> None:
        self._goal = obligation
        self._solver = solver
        self._sampling = sampling
        self._queries = 0  # For a rescue.
        self._universal = (*obligation.choices, *obligation.opaque)
        self._guessed = obligation.guessed
        if sampling and self._is_easily_right():
            self._guessed = FALSE

    @functools.cached_property
    def _wrong(self) -> Program:
        return Program([self._goal.wrong, self._guessed])

    @functools.cached_property
    def _compared(self) -> Program:
        tests = (part for part in postorder([self._goal.wrong]) if part.op is Op.EQ)
        sides = [arg for test in tests if not test.args[1].is_const for arg in test.args]
        return Program(sides[-_LIKELY_VALUES:])

    @functools.cached_property
    def _inputs(self) -> list[Term]:
        return [variable for variable in self._wrong.variables if variable not in self._universal]

    def _is_easily_right(self) -> bool:
        if self._goal.tests_only:
            return is_never_true(self._guessed)
        return self._solver.is_plainly_false(self._guessed)

    def run(self) -> Outcome:
        goal = self._goal
        if goal.tests_only:
            sure = self._sure_samples(*self._sure(), _UNSOLVED_SAMPLES)
            tested = next(filter(self._fails, itertools.islice(sure, _REPLAYS)), None)
            return Outcome(Answer.PASSES_TESTS) if tested is None else self._refuted(tested)
        try:
            return self._solved()
        except WorkLimitReached:
            more = self._failing_samples(_MANY_SAMPLES) if _mixes_widths(goal.wrong) else ()
            if (found := next(filter(self._fails, more), None)) is None:
                raise
            return self._refuted(found)

    def _solved(self) -> Outcome:
        goal, suspects = self._goal, []
        for suspect in self._failing_samples(_SAMPLES):
            if self._fails(suspect):
                return self._refuted(suspect)
            suspects.append(suspect)
        if (found := self._search(suspects[:1])) is not None and not self._fails(found):
            if not goal.opaque:
                return Outcome(Answer.UNDECIDED, reason="the solver's counterexample didn't replay")
            candidates = (search() for search in (self._untainted, self._despite_opaque))
            found = next((each for each in candidates if each is not None and self._fails(each)), None)
            if found is None:
                return Outcome(Answer.FAILS_IF_OPAQUE_DOES)
        if found is not None:
            return self._refuted(found)
        if self._is_ever_defined():
            return Outcome(Answer.HOLDS)
        return Outcome(Answer.NEVER_DEFINED if self._can_hold(goal.allowed) else Answer.NEVER_ALLOWED)

    def _refuted(self, found: Inputs) -> Outcome:
        found = self._shrunk(found) if self._goal.shrinks else found
        return Outcome(Answer.FAILS, {name: hex(value) for name, value in found.items()})

    def _is_ever_defined(self) -> bool:
        """Whether some inputs meet the guards and keep the source defined for every choice. Else: vacuous."""
        wanted = self._goal.allowed & self._goal.defined
        choices = among(self._goal.choices, wanted)
        if not choices:
            return self._can_hold(wanted)
        others = [variable for variable in variables(wanted) if variable not in choices]
        demanded = substitute(wanted, _fixed(choices, {}))
        for _ in range(CEGIS_ROUNDS):
            if (found := self._example(demanded)) is None:
                return False
            if (rescue := self._example(~substitute(wanted, _fixed(others, found)))) is None:
                return True
            demanded &= substitute(wanted, _fixed(choices, rescue))
        return self._solver.find_for_all(wanted, choices) is not None

    def _failing_samples(self, count: int) -> Iterator[Inputs]:
        if not self._sampling or self._guessed is FALSE:
            return iter(())
        drawn = samples(self._goal.wrong, self._inputs, count, self._goal.allowed)
        zeros = {variable.name: 0 for variable in self._universal}

        def failing() -> Iterator[Inputs]:
            size = _FEW_SAMPLES  # Most wrong rules fail on one of the first.
            while tried := [*itertools.islice(drawn, size)]:
                verdicts = zip(*self._wrong.run_all([inputs | zeros for inputs in tried]), strict=True)
                yield from itertools.compress(tried, map(all, verdicts))
                size *= 3

        return itertools.islice(filter(self._fails_for_likely_values, failing()), _REPLAYS)

    def _search(self, leads: list[Inputs]) -> Inputs | None:
        """Inputs on which the rule fails for some opaque values, or None, which proves the rule."""
        if self._guessed is FALSE or not self._goal.choices:
            return leads[0] if leads else self._solver.find(self._guessed)
        if len(parts := _with_own_choices(self._goal)) == 1:
            return self._search_choices(self._goal, leads)
        return next((found for each in parts if (found := self._search_choices(each, [])) is not None), None)

    def _search_choices(self, goal: Obligation, leads: list[Inputs]) -> Inputs | None:
        """CEGIS on the choices.

        If inputs fail with every guess so far, the one-bit choices that rescue them become a new guess.
        A quantified query is the last resort.
        """
        guessed = goal.guessed
        wide = {c: value for c, value in zip(goal.choices, goal.guesses[0], strict=True) if c.width > 1}
        for attempt in range(_NEW_GUESSES):
            if (found := leads.pop() if leads else self._solver.find(guessed)) is None:
                return None
            known = _fixed((*self._inputs, *goal.opaque), found)
            flexible = substitute(goal.wrong, wide)
            holds = ~substitute(flexible, known)
            better = self._example(holds)
            if better is None:
                if self._example(~substitute(goal.wrong, known)) is None:
                    return found
                break
            guessed &= substitute(flexible, _fixed(goal.choices, _fewest(holds, better)))
            # One-bit choices mostly decide flushing, which an instruction tends to do alike everywhere.
            ones = {choice: TRUE for choice in goal.choices if choice.width == 1}
            if not attempt and substitute(holds, ones) is TRUE:
                guessed &= substitute(flexible, ones)
            if not attempt:
                guessed &= all_of(
                    substitute(flexible, each) for each in _late_guesses(flexible, goal.choices)
                )
        return self._solver.find_for_all(goal.wrong, goal.choices)

    def _sure(self) -> tuple[Term, Term]:
        """Where the rule fails with the opaque bits all 0 and all 1, and where the wide ones don't matter."""
        bits = [variable for variable in self._goal.opaque if variable.width == 1]
        fills = ({bit: const(fill, 1) for bit in bits} for fill in (0, 1))
        wrong = all_of(substitute(self._guessed, fill) for fill in fills)
        return wrong, true_regardless(wrong, set(self._goal.opaque))

    def _sure_samples(self, wrong: Term, sure: Term, count: int = _SAMPLES) -> Iterator[Inputs]:
        program = Program([sure])
        tried = list(samples(wrong, program.variables, count, self._goal.allowed))
        return itertools.compress(tried, program.run_all(tried)[0])

    def _untainted(self) -> Inputs | None:
        """Inputs that fail whatever the wide opaque values are, with the opaque bits all 0 or all 1."""
        wrong, sure = self._sure()
        if contains(sure, FLOAT_OPS):
            # Sample again: all of the first samples may have been rescued by an opaque value.
            return next(self._sure_samples(wrong, sure), None)
        with contextlib.suppress(WorkLimitReached):
            return self._solver.find_quickly(sure, 5 * SHORT_WORK)
        return None

    def _despite_opaque(self) -> Inputs | None:
        """Looks for inputs that fail for all opaque values. If it finds none, the verdict is `unknown`."""
        wrong = self._goal.wrong
        abstraction = next(abstractions(wrong), None)
        with contextlib.suppress(WorkLimitReached):
            if abstraction is None:
                return self._solver.find_for_all(wrong, self._universal, 10 * SHORT_WORK)
            # A quantifier over float circuits seldom finishes, so use CEGIS.
            demanded = substitute(abstraction, _fixed(self._universal, {}))
            circuits = 0
            for _ in range(CEGIS_ROUNDS):
                found = self._solver.find_quickly(demanded, 5 * SHORT_WORK)
                if found is None:
                    break
                rescue = self._rescue(found)
                if rescue is None:
                    return found
                rescued = _fixed(self._universal, rescue)
                ruled_out = substitute(abstraction, rescued)
                # If the rescue depends on float arithmetic, the abstraction would give these inputs again.
                misses = substitute(ruled_out, _fixed(variables(ruled_out), found)) is TRUE
                circuits += misses
                if circuits > _MOST_CIRCUITS:
                    break
                demanded &= substitute(wrong, rescued) if misses else ruled_out
        return None

    def _fails_for_likely_values(self, inputs: Inputs) -> bool:
        """A cheap filter before a query: whether the rule fails for a few likely universal values."""

        def row(bit: int, wide: int) -> Inputs:
            return inputs | {v.name: bit if v.width == 1 else wide for v in self._universal}

        if not all(self._wrong.run(row(0, 0))):
            return False
        compared = set(self._compared.run(row(0, 0))) if self._goal.opaque else ()
        fills = [(1, -1), *((bit, wide) for wide in compared for bit in (0, 1))] if self._universal else []
        return all(all(self._wrong.run(row(*fill))) for fill in fills)

    def _fails(self, inputs: Inputs) -> bool:
        """Whether the rule fails on these inputs for all universal values. Only those go to the solver."""
        if not self._fails_for_likely_values(
            {variable.name: inputs.get(variable.name, 0) for variable in self._inputs}
        ):
            return False
        return not self._universal or self._rescue(inputs) is None

    def _rescue(self, inputs: Inputs) -> Inputs | None:
        """Choices and opaque values with which the rule holds on these inputs."""
        self._queries += 1
        holds = ~substitute(self._goal.wrong, _fixed(self._inputs, inputs))
        # Try the one-bit variables as 0 first, since most float arithmetic then folds away.
        usual = substitute(holds, _fixed((v for v in self._universal if v.width == 1), {}))
        if usual is not holds and (found := self._example(usual)) is not None:
            return found
        return self._example(holds)

    def _shrunk(self, found: Inputs) -> Inputs:
        best = {variable.name: found.get(variable.name, 0) for variable in self._inputs}
        tries = itertools.count()
        self._solver, self._queries = Solver(min(self._solver.work, SHORT_WORK)), 0

        def still_fails(inputs: Inputs) -> bool:
            with contextlib.suppress(WorkLimitReached):
                return next(tries) < _SHRINK_TRIES and self._queries < _SHRINK_QUERIES and self._fails(inputs)
            return False

        return shrink(best, still_fails)

    def _can_hold(self, term: Term) -> bool:
        return self._solver.is_plainly_possible(term) or self._example(term) is not None

    def _example(self, term: Term) -> Inputs | None:
        """`Solver.find`, for a term that is likely to be true somewhere."""
        if term.is_const:
            return {} if term is TRUE else None
        return self._solver.find(term) if (found := _true_sample(term)) is None else found
