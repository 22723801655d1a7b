"""An instruction as bytes, from the `Inst` bits of its record."""

from patsel.targets.amdgpu.asm import sources
from patsel.targets.amdgpu.asm.code import MachineInstr, Register
from patsel.targets.amdgpu.asm.isa import Isa
from patsel.targets.amdgpu.subtargets import GFX11

_FIRST_VECTOR = 256
_SPECIAL = {"VCC": 106, "VCC_LO": 106, "VCC_HI": 107, "EXEC": 126, "EXEC_LO": 126, "EXEC_HI": 127}


def encode(isa: Isa, op: MachineInstr) -> bytes:
    real = op.real
    null, m0 = (124, 125) if isa.level >= GFX11 else (125, 124)
    special = _SPECIAL | {"SGPR_NULL": null, "M0": m0}
    numbers, literal = {}, b""
    for desc in real.all_operands:
        operand = op.operands[desc.name]
        if isinstance(operand, Register):
            numbers[desc.name] = operand.first + (_FIRST_VECTOR if operand.bank == "v" else 0)
        elif isinstance(operand, str):
            numbers[desc.name] = special[operand]
        elif not desc.banks:
            numbers[desc.name] = op.field(desc.name)
        elif short := sources.inline(desc, op.field(desc.name)):
            numbers[desc.name] = short[0]
        else:
            word = sources.literal(desc, op.field(desc.name))
            assert word is not None
            numbers[desc.name], literal = sources.LITERAL, word.to_bytes(4, "little")
    bits = int.from_bytes(real.fixed, "little")
    for run in real.runs:
        bits |= (numbers.get(run.operand, 0) >> run.low & (1 << run.width) - 1) << run.position
    return bits.to_bytes(len(real.fixed), "little") + literal
