"""The hazards of gfx1200."""

from collections.abc import Iterator, Sequence

from patsel.targets.amdgpu.asm.code import SPECIAL, MachineInstr, RegUnit, in_bank, reads, reg_units, writes
from patsel.targets.amdgpu.asm.counters import alu_wait
from patsel.targets.amdgpu.asm.isa import VALU, Isa

_VCC: set[RegUnit] = {*SPECIAL["VCC"]}
_UNTRACKED: set[RegUnit] = {"M0", *SPECIAL["EXEC"]}


def matrix_results(isa: Isa, ops: Sequence[MachineInstr], roots: set[RegUnit]) -> Iterator[MachineInstr]:
    """Add a no-op where a matrix multiply reads the result of another, with no VALU instruction between.

    The hardware waits only for a tied accumulator.
    """
    nop = isa.reals["V_NOP_e32"]
    result: set[RegUnit] = set()
    for op in ops:
        unit = op.real.unit
        if unit == "matrix" and result & reg_units(op.operands[name] for name in ("src0", "src1", "src2")):
            yield MachineInstr(nop, {}, op.origin)
        if unit in VALU:
            result = writes(isa, op) if unit == "matrix" else set()
        yield op
    if result & roots:
        yield MachineInstr(nop, {}, None)


def scalar_writes(isa: Isa, ops: Sequence[MachineInstr], roots: set[RegUnit]) -> Iterator[MachineInstr]:
    """Once the VALU has read a scalar register, an ALU's next write of it must land before an ALU reads it.

    The code before the block may have read any of them.
    """
    # The registers with writes in flight, by the counter that tracks the write.
    pending: dict[str, set[RegUnit]] = {"sa_sdst": set(), "va_sdst": set(), "va_vcc": set()}
    for op in ops:
        unit = op.real.unit
        if unit in ("smem", "buffer", "image"):
            # These units wait for every earlier write of a scalar register.
            pending = {counter: set() for counter in pending}
        elif op.real.is_alu and (op.real.writes_scalars or any(pending.values())):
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
            # A write of either half of VCC counts for both halves, and supersedes the previous write.
            if written & _VCC:
                pending["sa_sdst"] -= _VCC
                pending["va_vcc"].clear()
                pending["sa_sdst" if unit == "salu" else "va_vcc"] |= _VCC
            pending["sa_sdst" if unit == "salu" else "va_sdst"] |= written - _VCC
        yield op
    yield from alu_wait(isa, {counter for counter, registers in pending.items() if registers}, None)
