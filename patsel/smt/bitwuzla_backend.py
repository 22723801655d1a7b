"""Asks bitwuzla, which is several times as fast as Z3 on bit vectors and floats with no quantifier."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

import bitwuzla

from patsel.smt.limits import Inputs, Undecided, WorkLimitReached
from patsel.smt.smtlib import script
from patsel.terms import Term

# Bitwuzla has no limit on resources. It asks whether to stop at fixed points of its search, so count those.
_POLLS = 150  # For one unit of work.


def model(term: Term, work: int) -> Inputs | None:
    """Values that make the term true, or None if there are none."""
    text, symbols = script(term)
    options = bitwuzla.Options()
    options.set(bitwuzla.Option.PRODUCE_MODELS, True)
    try:
        parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
        parser.parse(text, True, False)
        solver = parser.bitwuzla()
        if (answer := _check(solver, work)) == bitwuzla.Result.UNKNOWN:
            raise WorkLimitReached
        if answer == bitwuzla.Result.UNSAT:
            return None
        return {each.name: _number(solver.get_value(parser.parse_term(s))) for each, s in symbols.items()}
    except bitwuzla.BitwuzlaException as error:
        raise Undecided(f"the solver gave up: {error}") from None


def _check(solver: Any, work: int) -> Any:
    """Other threads and Ctrl-C get their turn between units of work, since bitwuzla holds the interpreter."""
    is_interrupted = False

    def units() -> Iterator[Iterator[bool]]:
        nonlocal is_interrupted
        try:
            for _ in range(work + 1):
                yield repeat(False, _POLLS)
        except KeyboardInterrupt:  # Bitwuzla would swallow it.
            is_interrupted = True

    next(allowed := units())
    solver.configure_terminator(chain(chain.from_iterable(allowed), repeat(True)).__next__)
    answer = solver.check_sat()
    if is_interrupted:
        raise KeyboardInterrupt
    return answer


def _number(value: Any) -> int:
    bits = value.value(2)
    return int(bits, 2) if isinstance(bits, str) else int(bits)
