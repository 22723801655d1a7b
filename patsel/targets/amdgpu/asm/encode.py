"""An instruction as bytes, from the `Inst` bits of its record."""

from patsel.targets.amdgpu.asm import sources
from patsel.targets.amdgpu.asm.code import MachineInstr, Register
from patsel.targets.amdgpu.asm.isa import Isa
from patsel.targets.amdgpu.subtargets import GFX11

_FIRST_VECTOR = 256
_SPECIAL = {"VCC": 106, "VCC_LO": 106, "VCC_HI": 107, "EXEC": 126, "EXEC_LO": 126, "EXEC_HI": 127}
_SPECIAL |= {"M0": 124, "SGPR_NULL": 125}
_SINCE_GFX11 = _SPECIAL | {"SGPR_NULL": 124, "M0": 125}


def encode(isa: Isa, op: MachineInstr) -> bytes:
    real = op.real
    numbers, literal = {}, b""
    for desc in real.all_operands:
        operand = op.operands[desc.name]
        if isinstance(operand, Register):
            numbers[desc.name] = operand.first + (_FIRST_VECTOR if operand.bank == "v" else 0)
        elif isinstance(operand, str):
            numbers[desc.name] = (_SINCE_GFX11 if isa.level >= GFX11 else _SPECIAL)[operand]
        elif not desc.banks and isinstance(operand, int):
            numbers[desc.name] = operand
        elif short := sources.inline(desc, op.field(desc.name)):
            numbers[desc.name] = short[0]
        else:
            word = sources.literal(desc, op.field(desc.name))
            assert word is not None
            numbers[desc.name], literal = sources.LITERAL, word.to_bytes(4, "little")
    bits = int.from_bytes(real.fixed, "little")
    for run in real.runs:
        if number := numbers.get(run.operand):
            bits |= (number >> run.low & (1 << run.width) - 1) << run.position
    return bits.to_bytes(len(real.fixed), "little") + literal
