"""How the ALUs read their source operands."""

import struct
from collections.abc import Callable, Sequence

from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Execution, Immediate, InstructionMeaning
from patsel.terms import FALSE, TRUE, Term, any_of, ite

# The bits of 0.5, 1, 2 and 4 as doubles; each is inline with either sign.
_INLINE_DOUBLES = [exponent << 52 for exponent in (0x3FE, 0x3FF, 0x400, 0x401)]
INVERSE_TWO_PI = {32: 0x3E22F983, 64: 0x3FC45F306DC9C882}
# By width, the bits and the text of each inline float, in the order of their codes.
INLINE_FLOATS = {
    width: {
        int.from_bytes(struct.pack(layout, number)): str(number)
        for number in (0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0)
    }
    | {INVERSE_TWO_PI[width]: inverse}
    for width, layout, inverse in ((32, ">f", "0.15915494"), (64, ">d", "0.15915494309189532"))
}


class UnspecifiedOperands:
    """Collects the conditions under which the ISA doesn't specify a result. `or_opaque` applies them."""

    def __init__(self, run: Execution) -> None:
        self.run = run
        self._unspecified = FALSE

    def unspecified_if(self, condition: Term) -> None:
        self._unspecified |= condition

    def or_opaque(self, value: Term) -> Term:
        if self._unspecified is FALSE:
            return value
        name = self.run.instruction.name
        reason = f"what {name} does with a modifier or a value that its manual leaves open"
        return ite(self._unspecified, self.run.context.new_opaque(name, value.width, reason), value)


def is_inline64(context: ProofContext, value: Term) -> Term:
    magnitude = value.zext(63)
    special = value.eq(INVERSE_TWO_PI[64]) & context.has("hasInv2PiInlineImm()")
    return (value + 16).ule(80) | special | any_of(magnitude.eq(bits) for bits in _INLINE_DOUBLES)


def is_whole64(run: Execution, value: Term) -> Term:
    """Whether all 64 bits of this constant reach the instruction."""
    name = run.instruction.name
    is_short = name.startswith("S_") or name.endswith("_e32")
    return TRUE if is_short and run.context.fact("has64BitLiterals()") else is_inline64(run.context, value)


def source(run: Execution, index: int, width: int, signed: bool = False) -> Term:
    operand = run.operand(f"src{index}")
    value = operand.read(width)
    if width < 64 or not isinstance(operand, Immediate) or run.instruction.name.endswith("_PSEUDO"):
        return value
    # A literal has 32 bits, which the hardware extends by the operand's signedness.
    literal = value.zext(32).sext(64) if signed else value.zext(32).zext(64)
    return ite(is_whole64(run, value), value, literal)


def sources(run: Execution, widths: Sequence[int], signed: bool = False) -> list[Term]:
    return [source(run, index, width, signed) for index, width in enumerate(widths)]


def computes(function: Callable[..., Term], *widths: int, signed: bool = False) -> InstructionMeaning:
    """An instruction whose one result is `function` of sources of these widths."""
    return lambda run: [function(*sources(run, widths, signed))]
