"""Asks whether a term can be true, by the cheapest means that works."""

import itertools
import time
from collections.abc import Sequence
from typing import Any

import z3

from patsel.terms import FALSE, Program, Term, smt, variables
from patsel.verify import limbs
from patsel.verify.abstraction import abstractions, without_products
from patsel.verify.obligation import among
from patsel.verify.sampling import Inputs, samples

_ENUMERATED_BITS = 8
_VARIATIONS = 30
# In Z3's own units of work, which unlike seconds don't depend on the machine or its load.
BRIEFLY = 300_000
_A_WHILE = 20_000_000


class Undecided(Exception):
    pass


class Spent(Undecided):
    """A query used up the work that it was given."""


class Queries:
    """Every method raises `Undecided` once the deadline has passed."""

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline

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
                found = self.model(easier, work=_A_WHILE)
            except Spent:
                continue
            if found is None:
                return None
            inputs = {name: found.get(name, 0) for name in names}
            if program.run(inputs)[0]:
                return inputs
            # It may be wrong only about one float, which is far cheaper to vary than to solve for.
            others = samples(term, program.variables, _VARIATIONS)
            near = [inputs | {name: other[name]} for other in others for name in names]
            if (close := next(itertools.compress(near, program.run_all(near)[0]), None)) is not None:
                return close
        simpler = without_products(term)
        if simpler is not None and self._impossible(smt.lower(simpler) == 1, 10 * BRIEFLY):
            return None
        if limbs.has_wide_product(term) and self._impossible(limbs.as_integers(term)):
            return None
        return self.model(term)

    def model(self, term: Term, universal: Sequence[Term] = (), work: int = 0) -> Inputs | None:
        """Z3's answer as it stands: values that make `term` true for all of `universal`."""
        if term is FALSE:
            return None
        bound = among(universal, term)
        formula = smt.lower(term) == 1
        model = self._check(z3.ForAll([*map(smt.lower, bound)], formula) if bound else formula, work)
        if model is None:
            return None
        free = {v.name: z3.BitVec(v.name, v.width, model.ctx) for v in variables(term) if v not in bound}
        return {name: model.eval(v, model_completion=True).as_long() for name, v in free.items()}

    def _impossible(self, formula: smt.Expression, work: int = BRIEFLY) -> bool:
        try:
            return self._check(formula, work) is None
        except Spent:
            return False

    def _check(self, formula: smt.Expression, work: int) -> Any:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise Undecided("time ran out")
        # Z3's search follows the order in which a context met its expressions, so each query gets a new one.
        context = z3.Context()
        # The default solver: the QF_BV one answers wrongly on floats.
        solver = z3.Solver(ctx=context)
        solver.set(timeout=min(int(left * 1000) + 1, 2**31 - 1), rlimit=work)
        solver.add(formula.translate(context))
        answer = solver.check()
        if answer != z3.unknown:
            return solver.model() if answer == z3.sat else None
        if time.monotonic() >= self.deadline - 0.05:
            raise Undecided("time ran out")
        raise (Spent if work else Undecided)(f"the solver gave up: {solver.reason_unknown()}")
