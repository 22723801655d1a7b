"""The rounding mode: an input of a proof that has a strict node, or an operand of an instruction."""

from collections.abc import Callable, Iterable, Sequence

from patsel.semantics.context import ProofContext
from patsel.terms import FALSE, Term, const, ite
from patsel.terms.ieee import Rounding

ROUNDING_LABEL = "rounding mode (1 up, 2 down, 3 to zero, 4 ties away)"
# The mode for each value of the rounding-mode input. Any other value rounds to nearest even.
ROUNDINGS = {1: Rounding.UP, 2: Rounding.DOWN, 3: Rounding.ZERO, 4: Rounding.AWAY}
_MODE_BITS = 3


def open_rounding(context: ProofContext, opcodes: Iterable[str]) -> None:
    """Make the rounding mode an input, for all of a source's arithmetic, if any of its nodes is strict.

    A target's own node is strict if its opcode is named as in `MyISD::STRICT_CONVERT`.
    """
    if any("::STRICT_" in opcode for opcode in opcodes):
        context.shared_input(ROUNDING_LABEL, context.float_modes.rounding_bits)


def by_mode(mode: Term, numbers: dict[int, Rounding], compute: Callable[[Rounding], Term]) -> Term:
    """`compute` in the rounding mode that `numbers` gives for `mode`, or else to nearest even."""
    if mode.is_const:
        return compute(numbers.get(mode.value, Rounding.EVEN))
    value = compute(Rounding.EVEN)
    for number, rounding in numbers.items():
        if not number >> mode.width:
            value = ite(mode.eq(number), compute(rounding), value)
    return value


def current_mode(context: ProofContext) -> Term:
    """The mode as a key of `ROUNDINGS`: nearest even, unless `open_rounding` made it an input."""
    return context.inputs.get(ROUNDING_LABEL, const(0, _MODE_BITS))


def decoded(context: ProofContext, operand: Term, numbers: Sequence[Term]) -> tuple[Term, Term]:
    """The mode that an operand gives, and whether it has one. `numbers` are the arguments of `Rounded<>`."""
    keys = {mode: key for key, mode in ROUNDINGS.items()}
    static = (Rounding.EVEN, Rounding.ZERO, Rounding.DOWN, Rounding.UP, Rounding.AWAY)
    modes = [
        *(const(keys.get(each, 0), _MODE_BITS) for each in static),
        current_mode(context).zext(_MODE_BITS),
    ]
    mode, is_valid = modes[0], FALSE
    for number, meant in zip(numbers, modes, strict=True):
        matches = operand.eq(number) & number.ne(-1)
        mode, is_valid = ite(matches, meant, mode), is_valid | matches
    return mode, is_valid


def rounded(context: ProofContext, function: Callable[..., Term], *args: object) -> Term:
    """Call `function` in the mode that the instruction being run has picked, or else in the current one."""
    picked = context.float_control.rounding
    mode = current_mode(context) if picked is None else picked
    return by_mode(mode, ROUNDINGS, lambda mode: function(*args, mode=mode))
