"""Asks Z3, the solver for quantifiers and integers, and for what bitwuzla doesn't finish.

Z3 is slow to import and many runs don't need it, so each function imports it.
"""

from collections.abc import Callable, Sequence
from typing import Any

from patsel.smt.limits import Inputs, Undecided, WorkLimitReached
from patsel.smt.smtlib import script
from patsel.terms import Term
from patsel.terms.ops import FLOAT_OPS
from patsel.terms.walk import contains

_RESOURCES = 3_000  # Z3's own count, for one unit of work.
_MEMORY_MEGABYTES = 4096


def model(term: Term, work: int, universal: Sequence[Term] = ()) -> Inputs | None:
    """Values that make the term true for all of `universal`, or None if there are none."""
    import z3

    text, symbols = script(term, universal, is_standard=False)

    def load(context: Any) -> Any:
        # The solver for QF_BV is faster, and answers wrongly on floats.
        is_plain = not universal and not contains(term, FLOAT_OPS)
        solver = z3.SolverFor("QF_BV", ctx=context) if is_plain else z3.Solver(ctx=context)
        solver.from_string(text)
        return solver

    if (found := _check(load, work)) is None:
        return None
    return {each.name: _value(found, symbol, each.width) for each, symbol in symbols.items()}


def has_integer_solution(term: Term, work: int) -> bool:
    """If not, the term is never true."""
    import z3

    from patsel.smt import limbs

    def load(context: Any) -> Any:
        solver = z3.SimpleSolver(ctx=context)  # The default one changes its tactic by the clock.
        solver.add(limbs.as_integers(term, context))
        return solver

    return _check(load, work) is not None


def _check(load: Callable[[Any], Any], work: int) -> Any:
    """Z3's search depends on what its context has seen, so each query gets a new one."""
    import z3

    z3.set_param(memory_max_size=_MEMORY_MEGABYTES)
    try:
        solver = load(z3.Context())
        solver.set(rlimit=min(work * _RESOURCES, 2**32 - 1), ctrl_c=False)
        if (answer := solver.check()) != z3.unknown:
            return solver.model() if answer == z3.sat else None
    except z3.Z3Exception as error:
        raise Undecided(f"the solver gave up: {error}") from None
    if "memory" in (reason := solver.reason_unknown()):
        raise Undecided(f"the solver gave up: {reason}")
    raise WorkLimitReached


def _value(found: Any, symbol: str, width: int) -> int:
    import z3

    if width == 1:
        return int(z3.is_true(found.eval(z3.Bool(symbol, found.ctx), model_completion=True)))
    return int(found.eval(z3.BitVec(symbol, width, found.ctx), model_completion=True).as_long())
