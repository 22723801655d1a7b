"""The hazards of gfx1100. gfx1200 also has that of `direct_loads`."""

from collections import deque
from collections.abc import Iterator, Sequence

from patsel.targets.amdgpu.asm.code import SPECIAL, MachineInstr, RegUnit, in_bank, reads, reg_units, writes
from patsel.targets.amdgpu.asm.counters import alu_wait
from patsel.targets.amdgpu.asm.isa import VALU, VMEM, Isa

# These units start an instruction only after every earlier VALU result has been written.
_VECTOR_MEMORY = VMEM | {"ds"}
_NO_WAIT = 15
# A transcendental result is safe to read after more than this many VALU, or transcendental, instructions.
_TRANS_VALU_WINDOW, _TRANS_WINDOW = 5, 1


def direct_loads(isa: Isa, ops: Sequence[MachineInstr], roots: set[RegUnit]) -> Iterator[MachineInstr]:
    """A load whose address is in M0 may write its register while earlier instructions still use it.

    The code before the block is assumed to use every register.
    """
    if not any(op.real.unit == "direct" for op in ops):
        yield from ops
        return
    recent: deque[MachineInstr | None] = deque([None], maxlen=_NO_WAIT)  # VALU instructions, latest first.
    in_memory: set[RegUnit] | None = None  # The registers that memory instructions may still read.
    for op in ops:
        unit = op.real.unit
        if unit == "direct":
            written = writes(isa, op)
            op = op.with_fields(waitvdst=_younger_than_user(isa, recent, written))
            if in_memory is None or in_memory & written:
                in_memory = set()
                if "waitvsrc" in op.operands:
                    op = op.with_fields(waitvsrc=0)
                else:
                    yield from alu_wait(isa, {"vm_vsrc"}, op.origin)
        elif unit in VALU:
            recent.appendleft(op)
            in_memory = set()
        elif unit in _VECTOR_MEMORY:
            recent.clear()
            if in_memory is not None:
                in_memory |= reg_units(op.operands.values())
        yield op


def _younger_than_user(isa: Isa, recent: deque[MachineInstr | None], written: set[RegUnit]) -> int:
    """How many VALU instructions may be outstanding when `written` is overwritten."""
    for count, op in enumerate(recent):
        if op is None or op.real.unit == "trans":
            return 0
        if written & reg_units(op.operands.values()):
            return count
    return _NO_WAIT


def transcendental_results(
    isa: Isa, ops: Sequence[MachineInstr], roots: set[RegUnit]
) -> Iterator[MachineInstr]:
    """The VALU doesn't wait for the result of a recent transcendental instruction."""
    valus = 0
    recent: deque[tuple[int, set[RegUnit]]] = deque(maxlen=_TRANS_WINDOW + 1)

    def unsafe(read: set[RegUnit]) -> bool:
        return any(valus - then <= _TRANS_VALU_WINDOW and written & read for then, written in recent)

    for op in ops:
        unit = op.real.unit
        if unit in VALU:
            if recent and unsafe(reads(isa, op)):
                yield from alu_wait(isa, {"va_vdst"}, op.origin)
                recent.clear()
            valus += 1
            if unit == "trans":
                recent.append((valus, writes(isa, op)))
        elif unit in _VECTOR_MEMORY:
            recent.clear()
        yield op
    if unsafe(roots):
        yield from alu_wait(isa, {"va_vdst"}, None)


def _mask(isa: Isa, op: MachineInstr) -> set[RegUnit]:
    """The lane mask that an instruction reads: a carry, or a condition."""
    named = [op.operands[desc.name] for desc in op.real.inputs if desc.banks and not desc.words]
    return reg_units(named + [isa.vcc] * ("VCC" in op.real.implicit_uses))


def mask_writes(isa: Isa, ops: Sequence[MachineInstr], roots: set[RegUnit]) -> Iterator[MachineInstr]:
    """In waves of 64, a write to a register that the VALU has read as a mask must land before any read.

    The code before the block is assumed to have read every register as a mask.
    """
    rewritten: set[RegUnit] = {"M0"}
    for op in ops:
        yield op
        unit = op.real.unit
        if isa.wave == 64:
            written = in_bank(writes(isa, op), "s")
            if written - rewritten and (unit == "salu" or unit in VALU):
                vector = "va_vcc" if written & {*SPECIAL["VCC"]} else "va_sdst"
                yield from alu_wait(isa, {"sa_sdst" if unit == "salu" else vector}, op.origin)
            rewritten |= written
            rewritten -= _mask(isa, op)
