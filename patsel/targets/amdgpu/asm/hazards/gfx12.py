"""The hazards of gfx1200."""

from collections.abc import Iterator, Sequence

from patsel.targets.amdgpu.asm.code import SPECIAL, Cell, MachineInstr, cells, in_bank, reads, writes
from patsel.targets.amdgpu.asm.counters import alu_wait
from patsel.targets.amdgpu.asm.isa import VALU, Isa

_VCC: set[Cell] = {*SPECIAL["VCC"]}
_UNTRACKED: set[Cell] = {"M0", *SPECIAL["EXEC"]}


def matrix_results(isa: Isa, ops: Sequence[MachineInstr], roots: set[Cell]) -> Iterator[MachineInstr]:
    """A matrix multiply can't read the result of the VALU instruction before it, if that is one too.

    Only the sum that it adds to is waited for.
    """
    nop = isa.reals["V_NOP_e32"]
    result: set[Cell] = set()
    for op in ops:
        unit = op.real.unit
        if unit == "matrix" and result & cells(op.operands[name] for name in ("src0", "src1", "src2")):
            yield MachineInstr(nop, {}, op.origin)
        if unit in VALU:
            result = writes(isa, op) if unit == "matrix" else set()
        yield op
    if result & roots:
        yield MachineInstr(nop, {}, None)


def scalar_writes(isa: Isa, ops: Sequence[MachineInstr], roots: set[Cell]) -> Iterator[MachineInstr]:
    """Once the VALU has read a scalar register, an ALU's next write of it must land before an ALU reads it.

    The code before the block may have read any of them.
    """
    # The registers written, by the counter that tells when the write has landed.
    pending: dict[str, set[Cell]] = {"sa_sdst": set(), "va_sdst": set(), "va_vcc": set()}
    for op in ops:
        unit = op.real.unit
        if unit in ("smem", "buffer", "image"):
            # These wait for every earlier write of a scalar register.
            pending = {counter: set() for counter in pending}
        elif unit == "salu" or unit in VALU:
            read, written = (in_bank(each, "s") - _UNTRACKED for each in (reads(isa, op), writes(isa, op)))
            # The scalar ALU waits for the VALU's writes by itself.
            if unit == "salu" and read - _VCC:
                pending["va_sdst"].clear()
            if unit == "salu" and read & _VCC:
                pending["va_vcc"].clear()
            needed = {counter for counter, registers in pending.items() if registers & read}
            yield from alu_wait(isa, needed, op.origin)
            for counter in needed:
                pending[counter].clear()
            # A write of either half of VCC counts for both, and replaces the last.
            if written & _VCC:
                pending["sa_sdst"] -= _VCC
                pending["va_vcc"].clear()
                pending["sa_sdst" if unit == "salu" else "va_vcc"] |= _VCC
            pending["sa_sdst" if unit == "salu" else "va_sdst"] |= written - _VCC
        yield op
    yield from alu_wait(isa, {counter for counter, registers in pending.items() if registers}, None)
