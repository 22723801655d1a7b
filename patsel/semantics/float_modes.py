"""The state of a machine that float arithmetic depends on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from patsel.terms import FALSE, Term, ite
from patsel.terms.ieee import Format, Rounding

if TYPE_CHECKING:
    from patsel.semantics.context import Context

ROUNDING_LABEL = "rounding mode (1 up, 2 down, 3 to zero, 4 ties away)"
# By the value of that input. Any other value rounds to nearest even.
ROUNDINGS = {1: Rounding.UP, 2: Rounding.DOWN, 3: Rounding.ZERO, 4: Rounding.AWAY}


class Flushing(NamedTuple):
    """Whether denormals count as zero."""

    inputs: Term = FALSE
    outputs: Term = FALSE


class FloatModes:
    """Plain IEEE 754. A target with modes answers with inputs of the proof."""

    rounding_bits = 3  # With 2, the machine has no mode that rounds ties away from zero.

    def flushing(self, context: Context, f: Format) -> Flushing:
        return Flushing()

    def tolerance(self, opcode: str) -> int | None:
        """How many bits of a moderate result stay right under `afn` and `arcp`, if the target says."""
        return None


def open_rounding(context: Context, opcodes: Iterable[str]) -> None:
    """If one of a source's nodes is strict, the rounding mode is an input, for all its arithmetic."""
    if any(opcode.startswith("ISD::STRICT_") for opcode in opcodes):
        context.shared_input(ROUNDING_LABEL, context.float_modes.rounding_bits)


def by_mode(mode: Term, numbers: dict[int, Rounding], compute: Callable[[Rounding], Term]) -> Term:
    """`numbers` says what each value of `mode` stands for. Any other rounds to nearest even."""
    value = compute(Rounding.EVEN)
    for number, rounding in numbers.items():
        if not number >> mode.width:
            value = ite(mode.eq(number), compute(rounding), value)
    return value


def rounded(context: Context, function: Callable[..., Term], *args: object) -> Term:
    """A function of `floats`, in the machine's rounding mode. That is nearest even unless it was opened."""
    if ROUNDING_LABEL not in context.inputs:
        return function(*args, mode=Rounding.EVEN)
    return by_mode(context.inputs[ROUNDING_LABEL], ROUNDINGS, lambda mode: function(*args, mode=mode))
