"""The solver interface: finds values that make a term true, or shows that there are none.

Z3 is slow to import, so a command that may not need it imports this module late.
"""

import functools
import itertools
import time
from collections.abc import Callable, Sequence
from typing import Any

import z3

from patsel.smt import limbs
from patsel.smt.abstraction import abstractions, without_products
from patsel.smt.lower import Z3Expr, lower
from patsel.smt.sampling import Inputs, samples
from patsel.terms import FALSE, Program, Term, postorder, variables
from patsel.terms.ops import DIVISIONS, FLOAT_OPS
from patsel.terms.walk import among, is_word_arithmetic

_ENUMERATED_BITS = 8
_VARIATIONS = 30
# In Z3's own units of work, which unlike seconds don't depend on the machine or its load.
SHORT_WORK_LIMIT = 300_000
_LONG_WORK_LIMIT = 20_000_000


class Undecided(Exception):
    """The solver gave no answer. The message says why."""


class WorkLimitReached(Undecided):
    """A query used up the work that it was given."""


def limit_memory(megabytes: int) -> None:
    """For the whole process."""
    z3.set_param(memory_max_size=megabytes)


def version() -> str:
    return str(z3.get_full_version())


def is_plainly_false(term: Term, work: int = SHORT_WORK_LIMIT) -> bool:
    """Whether a little work shows that a term can't be true. It tries none with arithmetic circuits."""
    if any(part.op in FLOAT_OPS or part.op in DIVISIONS for part in postorder([term])):
        return False
    solver = z3.SolverFor("QF_BV")
    # Redundant clauses for each multiplexer slow the proofs about shifts.
    solver.set(rlimit=work, ctrl_c=False, ite_extra=False)
    solver.add(lower(term) == 1)
    return bool(solver.check() == z3.unsat)


class Solver:
    """Every method raises `Undecided` once the deadline, on the clock of `time.monotonic`, has passed."""

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline

    def find_small(self, term: Term) -> Inputs | None:
        """`find` for many small terms in a row, where starting Z3 anew would cost more than solving."""
        if is_word_arithmetic(term):
            self._incremental.push()
            try:
                self._incremental.add(lower(term) == 1)
                if (answer := self._incremental.check()) == z3.unsat:
                    return None
                if answer == z3.sat:
                    return _values(self._incremental.model(), variables(term))
            finally:
                self._incremental.pop()
        return self.find(term)

    @functools.cached_property
    def _incremental(self) -> Any:
        solver = z3.SimpleSolver()
        solver.set(rlimit=SHORT_WORK_LIMIT, ctrl_c=False)
        return solver

    def find(self, term: Term) -> Inputs | None:
        """Values that make `term` true, or None if there are none."""
        if term is FALSE:
            return None
        program = Program([term])
        names = [variable.name for variable in program.variables]
        if sum(variable.width for variable in program.variables) <= _ENUMERATED_BITS:
            rows = itertools.product(*(range(1 << variable.width) for variable in program.variables))
            every = (dict(zip(names, row, strict=True)) for row in rows)
            return next((inputs for inputs in every if program.run(inputs)[0]), None)
        for easier in abstractions(term):
            try:
                found = self.model(easier, work=_LONG_WORK_LIMIT)
            except WorkLimitReached:
                continue
            if found is None:
                return None
            inputs = {name: found.get(name, 0) for name in names}
            if program.run(inputs)[0]:
                return inputs
            # The abstraction's model may be off in only one variable. Varying each is cheaper than solving.
            others = samples(term, program.variables, _VARIATIONS)
            near = [inputs | {name: other[name]} for other in others for name in names]
            if (close := next(itertools.compress(near, program.run_all(near)[0]), None)) is not None:
                return close
        simpler = without_products(term)
        if simpler is not None and self._is_unsat(lambda: lower(simpler) == 1, 10 * SHORT_WORK_LIMIT):
            return None
        if limbs.has_wide_product(term) and self._is_unsat(
            lambda: limbs.as_integers(term), 10 * SHORT_WORK_LIMIT
        ):
            return None
        return self.model(term)

    def model(self, term: Term, universal: Sequence[Term] = (), work: int = 0) -> Inputs | None:
        """Asks Z3 alone for values that make `term` true for all of `universal`. `work` 0 is no limit."""
        if term is FALSE:
            return None
        bound = among(universal, term)

        def formula() -> Z3Expr:
            body = lower(term) == 1
            return z3.ForAll([*map(lower, bound)], body) if bound else body

        model = self._check(formula, work)
        return None if model is None else _values(model, [v for v in variables(term) if v not in bound])

    def _is_unsat(self, formula: Callable[[], Z3Expr], work: int = SHORT_WORK_LIMIT) -> bool:
        try:
            return self._check(formula, work) is None
        except WorkLimitReached:
            return False

    def _check(self, formula: Callable[[], Z3Expr], work: int) -> Any:
        """Z3's model, or None if there is none. The formula is built here, so that Z3's errors are caught."""
        if time.monotonic() >= self.deadline:
            raise Undecided("time ran out")
        try:
            built = formula()
            # Z3's search depends on what its context has seen, so each query gets a new one.
            context = z3.Context()
            # The default solver: the QF_BV one answers wrongly on floats.
            solver = z3.Solver(ctx=context)
            milliseconds = int((self.deadline - time.monotonic()) * 1000)
            solver.set(timeout=min(max(milliseconds, 0) + 1, 2**31 - 1), rlimit=work)
            solver.add(built.translate(context))
            if (answer := solver.check()) != z3.unknown:
                return solver.model() if answer == z3.sat else None
        except z3.Z3Exception as error:
            raise Undecided(f"the solver gave up: {error}") from None
        if time.monotonic() >= self.deadline - 0.05:
            raise Undecided("time ran out")
        raise (WorkLimitReached if work else Undecided)(f"the solver gave up: {solver.reason_unknown()}")


def _values(model: Any, unknowns: Sequence[Term]) -> Inputs:
    named = {each.name: z3.BitVec(each.name, each.width, model.ctx) for each in unknowns}
    return {name: model.eval(each, model_completion=True).as_long() for name, each in named.items()}
