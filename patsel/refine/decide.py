"""Decides an obligation: samples first, then the solver. This runs in a worker process.

A counterexample must fail for all values of the *universal* variables: the source's choices and the opaque
values. Quantifiers are slow, so CEGIS is tried first: find inputs that fail for the values seen so far, look
for values that *rescue* the rule on those inputs, add them, and repeat.
"""

import contextlib
import functools
import itertools
import time
from collections.abc import Iterable, Iterator, Sequence

from patsel.refine.obligation import Answer, Obligation, Outcome, PackedObligation
from patsel.smt.abstraction import COSTLY, abstractions, has_products
from patsel.smt.reduction import core
from patsel.smt.sampling import Inputs, samples, shrink
from patsel.smt.solver import SHORT_WORK_LIMIT, Solver, Undecided, WorkLimitReached, is_plainly_false
from patsel.smt.splitting import by_leading_zeros, is_never_true
from patsel.smt.taint import true_regardless
from patsel.terms import FALSE, TRUE, Op, Program, Term, all_of, const, postorder, substitute, variables
from patsel.terms.ops import FLOAT_OPS
from patsel.terms.walk import among

_SAMPLES = 300
_UNSOLVED_SAMPLES = 100  # For a rule that skips the solver, which is usually a long one.
_REPLAYS = 20  # The most failing samples that are confirmed, at one query each.
_LIKELY_VALUES = 4  # How many operands of the last equality tests are tried as opaque values.
_NEW_GUESSES = 24
_MOST_LATE_CHOICES = 5
CEGIS_ROUNDS = 6
_MOST_CIRCUITS = 1  # How many CEGIS rounds may add exact float arithmetic to the query.
_SHRINK_SECONDS = 2
_MOST_CORES = 2000

_FALSE_CORES: set[Term] = set()  # Those that this process has shown to be unsatisfiable.


def decide(packed: PackedObligation, seconds: float, sampling: bool = True) -> Outcome:
    try:
        return _Decision(Obligation.unpack(packed), Solver(time.monotonic() + seconds), sampling).run()
    except Undecided as error:
        return Outcome(Answer.UNDECIDED, reason=str(error))
    except MemoryError as error:
        return Outcome(Answer.UNDECIDED, reason=f"the solver gave up: {error}")


def _fixed(unknowns: Iterable[Term], inputs: Inputs) -> dict[Term, Term]:
    return {variable: const(inputs.get(variable.name, 0), variable.width) for variable in unknowns}


def _sample_count(wrong: Term) -> int:
    """More samples for mixed float widths: double rounding fails only near a tie, which is hard to hit."""
    widths = {part.width for part in postorder([wrong]) if part.op in (Op.FADD, Op.FMUL, Op.FDIV, Op.FMA)}
    return _SAMPLES * (20 if len(widths) > 1 else 1)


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


def _true_sample(term: Term) -> Inputs | None:
    program = Program([term])
    return next((each for each in samples(term, program.variables, 30, term) if program.run(each)[0]), None)


def _remember_false(reduced: Term) -> None:
    if len(_FALSE_CORES) >= _MOST_CORES:
        _FALSE_CORES.clear()
    _FALSE_CORES.add(reduced)


def _is_easily_false(reduced: Term) -> bool:
    """Most integer rules are right, and Z3 shows that of their cores in less time than the samples take."""
    if any(part.width > 128 or part.op in FLOAT_OPS for part in postorder([reduced])):
        return False
    # Products are better left to their abstractions.
    work = SHORT_WORK_LIMIT * (1 if has_products(reduced) else 10)
    if is_plainly_false(reduced, work):
        return True
    cases = [*by_leading_zeros(reduced)]
    return bool(cases) and all(each is FALSE or is_plainly_false(each, work) for each in map(core, cases))


class _Decision:
    def __init__(self, obligation: Obligation, solver: Solver, sampling: bool) -> None:
        self._goal = obligation
        self._solver = solver
        self._sampling = sampling
        self._universal = (*obligation.choices, *obligation.opaque)
        self._guesses = [dict(zip(obligation.choices, guess, strict=True)) for guess in obligation.guesses]
        self._guessed = obligation.wrong
        if obligation.choices:
            self._guessed = all_of(substitute(obligation.wrong, guess) for guess in self._guesses)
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
        if (reduced := core(self._guessed)).is_const:
            return reduced is FALSE
        if reduced in _FALSE_CORES or is_never_true(self._guessed) or _is_easily_false(reduced):
            _remember_false(reduced)
            return True
        return False

    def _find(self, term: Term) -> Inputs | None:
        """`Solver.find`, for a term that is likely to be false everywhere."""
        if not self._sampling:
            return self._solver.find(term)
        if (reduced := core(term)) is FALSE or reduced in _FALSE_CORES:
            return None
        if (found := self._solver.find(term)) is None:
            _remember_false(reduced)
        return found

    def run(self) -> Outcome:
        goal = self._goal
        if goal.tests_only:
            sure = self._sure_samples(*self._sure(), _UNSOLVED_SAMPLES)
            tested = next(filter(self._fails, itertools.islice(sure, _REPLAYS)), None)
            return Outcome(Answer.PASSES_TESTS) if tested is None else self._refuted(tested)
        suspects = self._failing_samples()
        found = next(filter(self._fails, suspects), None)
        if found is None and (found := self._search(suspects[:1])) is not None and not self._fails(found):
            if not goal.opaque:
                raise Undecided("the solver's counterexample didn't replay")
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
        return Outcome(Answer.FAILS, {name: hex(value) for name, value in self._shrunk(found).items()})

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
        return self._solver.model(wanted, choices) is not None

    def _failing_samples(self) -> list[Inputs]:
        goal = self._goal
        if not self._sampling or self._guessed is FALSE:
            return []
        tried = list(samples(goal.wrong, self._inputs, _sample_count(goal.wrong), goal.allowed))
        zeros = {variable.name: 0 for variable in self._universal}
        verdicts = zip(*self._wrong.run_all([inputs | zeros for inputs in tried]), strict=True)
        failing = filter(self._fails_for_likely_values, itertools.compress(tried, map(all, verdicts)))
        return list(itertools.islice(failing, _REPLAYS if self._universal else 1))

    def _search(self, leads: list[Inputs]) -> Inputs | None:
        """Inputs on which the rule fails for some opaque values, or None, which proves the rule.

        This is CEGIS on the choices. If inputs fail with every guess so far, the one-bit choices that
        rescue them become a new guess. A quantified query is the last resort.
        """
        goal, guessed = self._goal, self._guessed
        for attempt in range(_NEW_GUESSES):
            found = leads.pop() if leads else self._find(guessed)
            if found is None or not goal.choices:
                return found
            known = _fixed((*self._inputs, *goal.opaque), found)
            wide = {choice: value for choice, value in self._guesses[0].items() if choice.width > 1}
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
        return self._solver.model(goal.wrong, goal.choices)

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
        if any(part.op in FLOAT_OPS for part in postorder([sure])):
            # Sample again: all of the first samples may have been rescued by an opaque value.
            return next(self._sure_samples(wrong, sure), None)
        with contextlib.suppress(WorkLimitReached):
            return self._solver.model(sure, work=10 * SHORT_WORK_LIMIT)
        return None

    def _despite_opaque(self) -> Inputs | None:
        """Looks for inputs that fail for all opaque values. If it finds none, the verdict is `unknown`."""
        wrong = self._goal.wrong
        abstraction = next(abstractions(wrong), None)
        with contextlib.suppress(WorkLimitReached):
            if abstraction is None:
                return self._solver.model(wrong, self._universal, work=20 * SHORT_WORK_LIMIT)
            # A quantifier over float circuits seldom finishes, so use CEGIS.
            demanded = substitute(abstraction, _fixed(self._universal, {}))
            circuits = 0
            for _ in range(CEGIS_ROUNDS):
                found = self._solver.model(demanded, work=10 * SHORT_WORK_LIMIT)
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
        holds = ~substitute(self._goal.wrong, _fixed(self._inputs, inputs))
        # Try the one-bit variables as 0 first, since most float arithmetic then folds away.
        usual = substitute(holds, _fixed((v for v in self._universal if v.width == 1), {}))
        if usual is not holds and (found := self._example(usual)) is not None:
            return found
        return self._example(holds)

    def _shrunk(self, found: Inputs) -> Inputs:
        best = {variable.name: found.get(variable.name, 0) for variable in self._inputs}
        deadline = self._solver.deadline = min(self._solver.deadline, time.monotonic() + _SHRINK_SECONDS)

        def still_fails(inputs: Inputs) -> bool:
            with contextlib.suppress(Undecided):
                return time.monotonic() < deadline and self._fails(inputs)
            return False

        return shrink(best, still_fails)

    def _can_hold(self, term: Term) -> bool:
        if (reduced := core(term)).is_const:
            return reduced is TRUE
        return _true_sample(term) is not None or self._solver.find_small(reduced) is not None

    def _example(self, term: Term) -> Inputs | None:
        """`Solver.find`, for a term that is likely to be true somewhere."""
        if term.is_const:
            return {} if term is TRUE else None
        return self._solver.find(term) if (found := _true_sample(term)) is None else found
