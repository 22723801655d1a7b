"""Constants as source operands, and how many scalar values and literals one instruction can read."""

from patsel.targets.amdgpu.asm.code import MachineInstr, MachineOperand, bank_of
from patsel.targets.amdgpu.asm.isa import Isa, Real, RealOperand
from patsel.targets.amdgpu.operands import INLINE_FLOATS
from patsel.targets.amdgpu.subtargets import GFX10
from patsel.terms import mask, signed

LITERAL = 255  # The operand code that says that a 32-bit literal follows the instruction.
WIDE_SHIFTS = ("V_LSHLREV_B64", "V_LSHRREV_B64", "V_ASHRREV_I64")


def inline(desc: RealOperand, value: int) -> tuple[int, str] | None:
    """The code and the text of a constant that needs no literal."""
    bits = 32 * desc.words
    if -16 <= (number := signed(value, bits)) <= 64:
        return 128 + number if number >= 0 else 192 - number, str(number)
    floats = {} if desc.constants.endswith("16") else INLINE_FLOATS[bits]
    return (240 + [*floats].index(value), floats[value]) if value in floats else None


def extended(real: Real, desc: RealOperand, immediate: int) -> int:
    """What the instruction reads for a rule's immediate. A 64-bit integer that isn't inline is a literal."""
    if desc.constants != "IMM_INT64" or inline(desc, immediate & mask(64)):
        return immediate
    return signed(immediate & mask(32), 32) if "_I64" in real.pseudo else immediate & mask(32)


def takes(isa: Isa, op: MachineInstr, desc: RealOperand, value: int) -> bool:
    """Whether the operand can be this constant, ignoring the other operands."""
    if not desc.constants or inline(desc, value):
        return bool(desc.constants)
    # Operands of other sizes extend or truncate a literal, while a move gives exactly the proved bits.
    exact = desc.constants in ("IMM_INT32", "IMM_FP32")
    return exact and (isa.level >= GFX10 or len(op.real.fixed) == 4)


def excess(isa: Isa, op: MachineInstr) -> tuple[RealOperand, str] | None:
    """The first source that exceeds the limit on literals or the constant bus, with the message."""
    real = op.real
    vector = real.pseudo.startswith("V_")
    room = 1 if isa.level < GFX10 or real.pseudo.startswith(WIDE_SHIFTS) else 2
    scalars: set[MachineOperand] = {isa.vcc} if "VCC" in real.implicit_uses else set()
    # Scalar-only operands such as lane masks can't move to a VGPR, so they are counted first.
    for desc in sorted((desc for desc in real.inputs if desc.banks), key=lambda desc: "v" in desc.banks):
        operand = op.operands[desc.name]
        if bank_of(operand) == "v" or operand == "SGPR_NULL":
            continue
        if isinstance(operand, int) and inline(desc, operand):
            continue
        scalars.add(operand)
        if sum(isinstance(each, int) for each in scalars) > 1:
            return desc, "is a second literal"
        if vector and len(scalars) > room:
            return desc, f"is one scalar value too many, since the constant bus carries {room}"
    return None
