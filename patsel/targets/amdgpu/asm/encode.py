"""An operand as bits of its instruction, from the `Inst` bits of its record."""

from patsel.targets.amdgpu.asm import sources
from patsel.targets.amdgpu.asm.code import MachineInstr, Register
from patsel.targets.amdgpu.asm.isa import Isa, RealOperand
from patsel.targets.amdgpu.subtargets import GFX11

_FIRST_VECTOR = 256
_SPECIAL = {"VCC": 106, "VCC_LO": 106, "VCC_HI": 107, "EXEC": 126, "EXEC_LO": 126, "EXEC_HI": 127}
_SPECIAL |= {"M0": 124, "SGPR_NULL": 125}
_SINCE_GFX11 = _SPECIAL | {"SGPR_NULL": 124, "M0": 125}


def operand_bits(isa: Isa, op: MachineInstr, desc: RealOperand) -> tuple[int, bytes]:
    """The bits that the operand sets, and the literal that it puts after the instruction, if any."""
    operand, literal = op.operands[desc.name], b""
    if isinstance(operand, Register):
        number = operand.first + (_FIRST_VECTOR if operand.bank == "v" else 0)
    elif isinstance(operand, str):
        number = (_SINCE_GFX11 if isa.level >= GFX11 else _SPECIAL)[operand]
    elif not desc.banks and isinstance(operand, int):
        number = operand
    elif short := sources.inline(desc, op.field(desc.name)):
        number = short[0]
    else:
        word = sources.literal(desc, op.field(desc.name))
        assert word is not None
        number, literal = sources.LITERAL, word.to_bytes(4, "little")
    bits = 0
    for run in op.real.runs:
        if run.operand == desc.name:
            bits |= (number >> run.low & (1 << run.width) - 1) << run.position
    return bits, literal
