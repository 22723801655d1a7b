"""An instruction as bytes, from the `Inst` bits of its record."""

from patsel.targets.amdgpu.asm import sources
from patsel.targets.amdgpu.asm.code import MachineInstr, Register
from patsel.targets.amdgpu.asm.isa import Isa
from patsel.targets.amdgpu.subtargets import GFX11

_FIRST_VECTOR = 256
_SPECIAL = {"VCC": 106, "VCC_LO": 106, "VCC_HI": 107, "EXEC": 126, "EXEC_LO": 126, "EXEC_HI": 127}


def encode(isa: Isa, op: MachineInstr) -> bytes:
    real = op.real
    special = _SPECIAL | (
        {"SGPR_NULL": 124, "M0": 125} if isa.level >= GFX11 else {"M0": 124, "SGPR_NULL": 125}
    )
    numbers, literal = {}, b""
    for port in real.ports:
        operand = op.operands[port.name]
        if isinstance(operand, Register):
            numbers[port.name] = operand.first + (_FIRST_VECTOR if operand.bank == "v" else 0)
        elif isinstance(operand, str):
            numbers[port.name] = special[operand]
        elif not port.banks:
            numbers[port.name] = op.field(port.name)
        elif short := sources.inline(port, op.field(port.name)):
            numbers[port.name] = short[0]
        else:
            numbers[port.name], literal = sources.LITERAL, op.field(port.name).to_bytes(4, "little")
    bits = int.from_bytes(real.fixed, "little")
    for run in real.runs:
        bits |= (numbers.get(run.operand, 0) >> run.low & (1 << run.width) - 1) << run.position
    return bits.to_bytes(len(real.fixed), "little") + literal
