"""The solver interface: finds values that make a term true, or shows that there are none.

An answer depends only on the term and the limit of work, and never on the clock or on earlier queries.
"""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

from patsel.smt import bitwuzla_backend, z3_backend
from patsel.smt.abstraction import COSTLY, abstractions, has_wide_product, without_products
from patsel.smt.limits import DEFAULT_WORK, SHORT_WORK, Inputs, Undecided, WorkLimitReached
from patsel.smt.reduction import reduced
from patsel.smt.sampling import samples
from patsel.terms import Program, Term, postorder, variables
from patsel.terms.walk import among, contains

__all__ = ["Solver", "Undecided", "WorkLimitReached"]

_ENUMERATED_BITS = 4
_FEW_SAMPLES = 12
_MORE_SAMPLES = 200
_VARIATIONS = 30
_LAST_ATTEMPT = 5  # How many times the limit of work it gets.


class Solver:
    """Its methods raise `Undecided`."""

    def __init__(self, work: int = DEFAULT_WORK) -> None:
        """`work` is the limit for each attempt at a query."""
        self.work = work

    def find(self, term: Term) -> Inputs | None:
        """Values that make the term true, or None if there are none."""
        with contextlib.suppress(WorkLimitReached):
            return _by_parts(term, _thoroughly, self.work)
        with contextlib.suppress(WorkLimitReached):
            # The reduction may have hidden that two circuits are the same.
            return z3_backend.model(term, self.work)
        return _by_parts(term, _at_length, self.work)

    def find_quickly(self, term: Term, work: int = SHORT_WORK) -> Inputs | None:
        """`find`, with one attempt."""
        return _by_parts(term, _directly, min(work, self.work))

    def is_plainly_possible(self, term: Term) -> bool:
        """For a term that is likely to be true somewhere."""
        with contextlib.suppress(WorkLimitReached):
            return _by_parts(term, _hopefully, min(SHORT_WORK, self.work)) is not None
        return False

    def is_plainly_false(self, term: Term) -> bool:
        with contextlib.suppress(WorkLimitReached):
            return _by_parts(term, _briefly, self.work) is None
        return False

    def find_for_all(self, term: Term, universal: Sequence[Term], work: int = 0) -> Inputs | None:
        """Values that make the term true for all of `universal`. `work` lowers the limit."""
        if not (bound := among(universal, term)):
            return self.find(term)
        return z3_backend.model(term, min(work or self.work, self.work), bound)


def _by_parts(term: Term, solve: Callable[[Term, int], Inputs | None], work: int) -> Inputs | None:
    reduction, is_open = reduced(term), False
    values: Inputs = {}
    for shape, names in reduction.parts:
        if (found := _remembered(solve, shape, work)) is None:
            return None
        if isinstance(found, dict):
            values |= {name: found.get(f"v{number}", 0) for number, name in enumerate(names)}
        else:
            is_open = True
    if is_open:
        raise WorkLimitReached
    return reduction.lifted(values)


@functools.lru_cache(maxsize=1 << 13)
def _remembered(solve: Callable[[Term, int], Inputs | None], shape: Term, work: int) -> Inputs | bool | None:
    """False if the work ran out."""
    try:
        return solve(shape, work)
    except WorkLimitReached:
        return False


def _directly(term: Term, work: int) -> Inputs | None:
    unknowns = variables(term)
    if sum(each.width for each in unknowns) > _ENUMERATED_BITS:
        return bitwuzla_backend.model(term, work)
    values = itertools.product(*(range(1 << each.width) for each in unknowns))
    return _first_true(term, [{v.name: n for v, n in zip(unknowns, row, strict=True)} for row in values])


def _hopefully(term: Term, work: int) -> Inputs | None:
    unknowns = variables(term)
    rows = [
        {v.name: bit if v.width == 1 else word % (1 << v.width) for v in unknowns}
        for word in (0, 4)
        for bit in (0, 1)
    ]
    return _directly(term, work) if (found := _first_true(term, rows)) is None else found


def _first_true(term: Term, rows: Sequence[Inputs]) -> Inputs | None:
    return next(itertools.compress(rows, Program([term]).run_all(rows)[0]), None)


def _sampled(term: Term, count: int) -> Inputs | None:
    return _first_true(term, [*samples(term, variables(term), count, term)])


def _briefly(term: Term, work: int) -> Inputs | None:
    """Circuits for arithmetic mostly cancel at once or not at all, and have easier forms to try next."""
    short, shortest = min(3 * SHORT_WORK, work), min(SHORT_WORK // 5, work)
    if not contains(term, COSTLY):
        return _directly(term, shortest if has_wide_product(term) else short)
    # Merely to bit-blast a float circuit takes longer than these samples and the abstraction.
    if (found := _sampled(term, _FEW_SAMPLES)) is not None:
        return found
    if sum(part.op in COSTLY for part in postorder([term])) > 1:
        with contextlib.suppress(WorkLimitReached):
            if _directly(next(abstractions(term)), short) is None:
                return None
        if (found := _sampled(term, _MORE_SAMPLES)) is not None:
            return found
    return _directly(term, shortest)


def _at_length(term: Term, work: int) -> Inputs | None:
    found = _remembered(_thoroughly, term, work)
    return _directly(term, _LAST_ATTEMPT * work) if isinstance(found, bool) else found


def _thoroughly(term: Term, work: int) -> Inputs | None:
    if not isinstance(found := _remembered(_briefly, term, work), bool):
        return found
    share = max(work // 3, 1)
    for easier in abstractions(term):
        with contextlib.suppress(WorkLimitReached):
            if (found := _directly(easier, share)) is None:
                return None
            if (close := _first_true(term, [*_near(term, found)])) is not None:
                return close
    with contextlib.suppress(WorkLimitReached):
        if (simpler := without_products(term)) is not None and _directly(simpler, share) is None:
            return None
    with contextlib.suppress(WorkLimitReached):
        if has_wide_product(term) and not z3_backend.has_integer_solution(term, share):
            return None
    return _directly(term, work)


def _near(term: Term, model: Inputs) -> Iterator[Inputs]:
    """An abstraction's model may be off in only one variable. Varying each is cheaper than solving."""
    unknowns = variables(term)
    yield (inputs := {each.name: model.get(each.name, 0) for each in unknowns})
    for other in samples(term, unknowns, _VARIATIONS):
        yield from (inputs | {name: other[name]} for name in inputs)
