"""Decides an obligation, by the cheapest means that works. This runs in a worker process."""

import contextlib
import time

import z3

from patsel.terms import FALSE, TRUE, Program, Term, all_of, const, smt, substitute, variables
from patsel.terms.program import Packed
from patsel.verify.obligation import Finding, Obligation, Outcome, among
from patsel.verify.sampling import Inputs, samples, shrink

_SAMPLES = 300
_SHRINK_SECONDS = 2


class _Undecided(Exception):
    pass


def solve(packed: tuple[Packed, int, int], seconds: float, sampling: bool = True) -> Outcome:
    try:
        return _Solver(Obligation.unpack(packed), time.monotonic() + seconds, sampling).run()
    except _Undecided as error:
        return Outcome(Finding.UNDECIDED, reason=str(error))
    except (z3.Z3Exception, MemoryError) as error:
        return Outcome(Finding.UNDECIDED, reason=f"the solver gave up: {error}")


class _Solver:
    def __init__(self, obligation: Obligation, deadline: float, sampling: bool) -> None:
        self._goal = obligation
        self._deadline = deadline
        self._count = _SAMPLES if sampling else 0
        # A counterexample must hold whatever these are.
        self._universal = (*obligation.choices, *obligation.opaque)
        guesses = (dict(zip(obligation.choices, guess, strict=True)) for guess in obligation.guesses)
        self._guessed = obligation.wrong
        if obligation.choices:
            self._guessed = all_of(substitute(obligation.wrong, guess) for guess in guesses)
        self._wrong = Program([obligation.wrong, self._guessed])
        self._inputs = [variable for variable in self._wrong.variables if variable not in self._universal]

    def run(self) -> Outcome:
        goal = self._goal
        if goal.wrong is not FALSE:
            tried = samples(goal.wrong, self._inputs, self._count) if self._count else ()
            found = next(filter(self._fails, tried), None)
            if found is None and (found := self._search()) is not None and not self._fails(found):
                if not goal.opaque:
                    raise _Undecided("the solver's counterexample didn't replay")
                found = self._model(goal.wrong, self._universal)
                if found is None or not self._fails(found):
                    return Outcome(Finding.FAILS_IF_OPAQUE_DOES)
            if found is not None:
                return Outcome(
                    Finding.FAILS, {name: hex(value) for name, value in self._shrunk(found).items()}
                )
        if self._satisfiable(goal.allowed & goal.defined):
            return Outcome(Finding.HOLDS)
        return Outcome(Finding.NEVER_DEFINED if self._satisfiable(goal.allowed) else Finding.NEVER_ALLOWED)

    def _search(self) -> Inputs | None:
        """Inputs on which the rule fails for some opaque values. None is the proof."""
        goal = self._goal
        if goal.choices:
            # If the guesses are good enough, no quantifier is needed.
            found = self._model(self._guessed)
            if found is None or self._fails(found):
                return found
        return self._model(goal.wrong, goal.choices)

    def _fails(self, inputs: Inputs) -> bool:
        """Replay on the concrete evaluator. Only the universal variables are left to the solver."""
        inputs = {variable.name: inputs.get(variable.name, 0) for variable in self._inputs}
        for fill in (0, -1) if self._universal else (0,):
            if not all(self._wrong.run(inputs | {variable.name: fill for variable in self._universal})):
                return False
        if not self._universal:
            return True
        known = {variable: const(inputs[variable.name], variable.width) for variable in self._inputs}
        return not self._satisfiable(~substitute(self._goal.wrong, known))

    def _shrunk(self, found: Inputs) -> Inputs:
        best = {variable.name: found.get(variable.name, 0) for variable in self._inputs}
        self._deadline = min(self._deadline, time.monotonic() + _SHRINK_SECONDS)

        def still_fails(inputs: Inputs) -> bool:
            with contextlib.suppress(_Undecided):
                return time.monotonic() < self._deadline and self._fails(inputs)
            return False

        return shrink(best, still_fails)

    def _satisfiable(self, term: Term) -> bool:
        if term.is_const:
            return term is TRUE
        program = Program([term])
        tried = samples(term, program.variables, 30)
        return any(program.run(inputs)[0] for inputs in tried) or self._model(term) is not None

    def _model(self, term: Term, universal: tuple[Term, ...] = ()) -> Inputs | None:
        if term is FALSE:
            return None
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise _Undecided("time ran out")
        bound = among(universal, term)
        formula = smt.lower(term) == 1
        # The default solver: the QF_BV one answers wrongly on floats.
        solver = z3.Solver()
        solver.set(timeout=min(int(left * 1000) + 1, 2**31 - 1))
        solver.add(z3.ForAll([smt.lower(variable) for variable in bound], formula) if bound else formula)
        answer = solver.check()
        if answer == z3.unsat:
            return None
        if answer != z3.sat:
            timed_out = time.monotonic() >= self._deadline - 0.05
            raise _Undecided(
                "time ran out" if timed_out else f"the solver gave up: {solver.reason_unknown()}"
            )
        model = solver.model()
        free = (variable for variable in variables(term) if variable not in bound)
        return {v.name: model.eval(smt.lower(v), model_completion=True).as_long() for v in free}
