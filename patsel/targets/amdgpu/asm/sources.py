"""Constants as source operands, and how many scalar values and literals one instruction can read."""

from patsel.targets.amdgpu.asm.code import MachineInstr, MachineOperand, bank_of
from patsel.targets.amdgpu.asm.isa import Isa, Real, RealOperand
from patsel.targets.amdgpu.halves import OP_SEL
from patsel.targets.amdgpu.literals import INLINE_BITS
from patsel.targets.amdgpu.operands import INLINE_FLOATS
from patsel.targets.amdgpu.subtargets import GFX10
from patsel.terms import const, mask, signed
from patsel.terms.floats import F64, is_finite

LITERAL = 255  # The operand code that says that a 32-bit literal follows the instruction.
WIDE_SHIFTS = ("V_LSHLREV_B64", "V_LSHRREV_B64", "V_ASHRREV_I64")
# The floats that an operand of each type reads for their codes. A 16-bit one lies in the low half.
_HALVES = dict(zip(INLINE_BITS["FP16"], INLINE_FLOATS[32].values(), strict=True))
_FLOATS = {"IMM_FP16": _HALVES, "IMM_V2FP16": _HALVES, "IMM_INT16": {}, "IMM_V2INT16": {}, "INLINE_INT32": {}}


def _bits(desc: RealOperand) -> int:
    """How many bits of its value the instruction reads."""
    return 16 if desc.constants in ("IMM_FP16", "IMM_INT16") else 32 * desc.words


def inline(desc: RealOperand, value: int) -> tuple[int, str] | None:
    """The code and the text of a constant that needs no literal."""
    value &= mask(bits := _bits(desc))
    if -16 <= (number := signed(value, bits)) <= 64:
        return 128 + number if number >= 0 else 192 - number, str(number)
    floats = _FLOATS[desc.constants] if desc.constants in _FLOATS else INLINE_FLOATS[bits]
    return (240 + [*floats].index(value), floats[value]) if value in floats else None


def literal(desc: RealOperand, value: int) -> int | None:
    """The literal from which the instruction reads this constant, if there is one."""
    match desc.constants:
        case "IMM_FP64":
            # The assembler would take a small upper half for an inline integer.
            return None if value & mask(32) or -16 <= signed(value >> 32, 32) <= 64 else value >> 32
        case "IMM_INT64":
            return value if value < 1 << 31 else None  # Either extension gives these.
        case "IMM_V2INT16" if value in INLINE_FLOATS[32]:
            return None  # The assembler would make it inline, and the manuals don't say what that reads.
    return value & mask(_bits(desc)) if desc.constants.startswith("IMM_") else None


def extended(real: Real, desc: RealOperand, immediate: int) -> int:
    """What the instruction reads for a rule's immediate. A 64-bit integer that isn't inline is a literal."""
    if desc.constants != "IMM_INT64" or inline(desc, immediate & mask(64)):
        return immediate
    return signed(immediate & mask(32), 32) if "_I64" in real.pseudo else immediate & mask(32)


def takes(isa: Isa, op: MachineInstr, desc: RealOperand, value: int) -> bool:
    """Whether the operand can be this constant, ignoring the other operands."""
    if not desc.constants:
        return False
    modifiers = op.field(f"{desc.name}_modifiers")
    if _bits(desc) == 16 and modifiers >> OP_SEL & 1:
        return False  # A constant has no upper half to pick.
    has_room = isa.level >= GFX10 or len(op.real.fixed) == 4
    if desc.words == 2 and modifiers and not is_finite(F64, const(value, 64)).value:
        has_room = False  # With a sign modifier, a double's literal must be written as a number.
    return bool(inline(desc, value)) or (has_room and literal(desc, value) is not None)


def excess(isa: Isa, op: MachineInstr) -> tuple[RealOperand, str] | None:
    """The first source that exceeds the limit on literals or the constant bus, with the message."""
    real = op.real
    vector = real.pseudo.startswith("V_")
    room = 1 if isa.level < GFX10 or real.pseudo.startswith(WIDE_SHIFTS) else 2
    scalars: set[MachineOperand] = {isa.vcc} if "VCC" in real.implicit_uses else set()
    # Scalar-only operands such as lane masks can't move to a VGPR, so they are counted first.
    others = [desc for desc in real.sources if bank_of(op.operands[desc.name]) != "v"]
    for desc in sorted(others, key=lambda desc: "v" in desc.banks) if len(others) + len(scalars) > 1 else ():
        if (operand := op.operands[desc.name]) == "SGPR_NULL":
            continue
        if isinstance(operand, int):
            if inline(desc, operand):
                continue
            # Two sources share a literal only if they are of one size.
            operand = (literal(desc, operand) or operand) << 2 | desc.words
        scalars.add(operand)
        if sum(isinstance(each, int) for each in scalars) > 1:
            return desc, "is a second literal"
        if vector and len(scalars) > room:
            return desc, f"is one scalar value too many, since the constant bus carries {room}"
    return None
