"""The rounding mode, which is an input of a proof that has a strict node."""

from collections.abc import Callable, Iterable

from patsel.semantics.context import ProofContext
from patsel.terms import Term, ite
from patsel.terms.ieee import Rounding

ROUNDING_LABEL = "rounding mode (1 up, 2 down, 3 to zero, 4 ties away)"
# The mode for each value of the rounding-mode input. Any other value rounds to nearest even.
ROUNDINGS = {1: Rounding.UP, 2: Rounding.DOWN, 3: Rounding.ZERO, 4: Rounding.AWAY}


def open_rounding(context: ProofContext, opcodes: Iterable[str]) -> None:
    """Make the rounding mode an input, for all of a source's arithmetic, if any of its nodes is strict."""
    if any(opcode.startswith("ISD::STRICT_") for opcode in opcodes):
        context.shared_input(ROUNDING_LABEL, context.float_modes.rounding_bits)


def by_mode(mode: Term, numbers: dict[int, Rounding], compute: Callable[[Rounding], Term]) -> Term:
    """`compute` in the rounding mode that `numbers` gives for `mode`, or else to nearest even."""
    value = compute(Rounding.EVEN)
    for number, rounding in numbers.items():
        if not number >> mode.width:
            value = ite(mode.eq(number), compute(rounding), value)
    return value


def rounded(context: ProofContext, function: Callable[..., Term], *args: object) -> Term:
    """Call `function` in the proof's rounding mode: nearest even, unless `open_rounding` made it an input."""
    if ROUNDING_LABEL not in context.inputs:
        return function(*args, mode=Rounding.EVEN)
    return by_mode(context.inputs[ROUNDING_LABEL], ROUNDINGS, lambda mode: function(*args, mode=mode))
