"""The constants that a source operand takes: inline ones, and literals that follow the instruction."""

import functools
import re
import struct

from patsel.rules.model import Instruction
from patsel.semantics.legality import Facts
from patsel.semantics.limits import Limit, between
from patsel.targets.amdgpu.operands import INLINE_FLOATS, INVERSE_TWO_PI
from patsel.targets.amdgpu.subtargets import GENERATION, GFX10
from patsel.terms import Term, any_of

_SOURCE = re.compile(r"OPERAND_REG_(IMM|INLINE_A?C)_(?:NOINLINE_)?(V2)?(INT|FP|BF)(16|32|64)\w*")
# Vector instructions with a 32-bit encoding, and pseudos whose expansion makes room for a literal.
_TAKES_LITERAL = re.compile(r"(?!V_)|V_(\w+_e32|\w*(MAD|FMA)[AM]K_|\w+_PSEUDO|SET_INACTIVE)")
_NUMBERS = [*map(float, INLINE_FLOATS[32].values())]
# The bits of each inline float, 1/2π last.
INLINE_BITS = {
    "FP16": [int.from_bytes(struct.pack(">e", number)) for number in _NUMBERS],
    "BF16": [bits >> 16 for bits in INLINE_FLOATS[32]],
    "32": [*INLINE_FLOATS[32]],
    "64": [*INLINE_FLOATS[64]],
}
assert INLINE_BITS["32"][-1] == INVERSE_TWO_PI[32]
_HALF = between(-(1 << 15), (1 << 16) - 1)._replace(words="a number of 16 bits")


def takes_constants(operand_type: str) -> bool:
    return operand_type.startswith(("OPERAND_REG_IMM", "OPERAND_REG_INLINE"))


def is_inline_float(floats: str, bits: Term) -> Term:
    """Whether these are the bits of an inline float of the kind "FP16", "BF16", "32" or "64"."""
    return any_of(map(bits.eq, INLINE_BITS[floats]))


def inline(instruction: Instruction, operand_type: str, facts: Facts) -> Limit | None:
    """The constants that need no literal."""
    match = _SOURCE.fullmatch(operand_type)
    if match is None or instruction.name.startswith("SI_") or instruction.name.endswith("_PSEUDO"):
        return None
    floats = match[4] if match[4] != "16" else "32" if match[3] == "INT" else match[3] + "16"
    return inline_constants(floats, bool(facts.get("hasInv2PiInlineImm()")))


@functools.cache
def inline_constants(floats: str, has_inverse_two_pi: bool) -> Limit:
    bits, listed = int(floats[-2:]), INLINE_BITS[floats][: None if has_inverse_two_pi else -1]

    def holds(value: Term) -> Term:
        read = value.zext(bits)
        is_inline = (read + 16).ule(80) | any_of(map(read.eq, listed))
        return is_inline & between(-(1 << bits - 1), (1 << bits) - 1).holds(value) if bits < 64 else is_inline

    return Limit("an inline constant", holds)


def limit(instruction: Instruction, operand_type: str, facts: Facts) -> Limit | None:
    """The constants that a source operand takes, or None if any literal of its size is allowed."""
    match, allowed = _SOURCE.fullmatch(operand_type), inline(instruction, operand_type, facts)
    if match is None or allowed is None:
        return None
    if match[1] != "IMM":
        return allowed
    if not _TAKES_LITERAL.match(instruction.name) and facts[GENERATION] < GFX10:
        return allowed._replace(words="an inline constant, since a long encoding has no literal before gfx10")
    return _HALF if match[4] == "16" and not match[2] else None
