"""The hazards of gfx900 and gfx90a."""

from collections.abc import Iterable, Iterator, Sequence

from patsel.dag.code import Instruction
from patsel.targets.amdgpu.asm.code import (
    SPECIAL,
    MachineInstr,
    Register,
    RegUnit,
    in_bank,
    reads,
    reg_units,
    writes,
)
from patsel.targets.amdgpu.asm.copies import move
from patsel.targets.amdgpu.asm.isa import VALU, VMEM, Isa
from patsel.targets.amdgpu.asm.sources import WIDE_SHIFTS

# The wait states needed between two instructions. Each instruction in between counts as one.
_SCALAR_WRITE_TO_VMEM = 5
_VCC_WRITE_TO_DIV_FMAS = 4
_M0_WRITE_TO_REGION = 1
_WIDE_STORE_TO_OVERWRITE = 1
_REGISTER_BLOCK = 8


def shift_counts(isa: Isa, ops: Sequence[MachineInstr], roots: set[RegUnit]) -> Iterator[MachineInstr]:
    """gfx90a misreads the count of a 64-bit shift from the last vector register that the wave has.

    Registers are granted in blocks. The count moves to the result's registers, which overlap no source.
    """
    if not isa.is_gfx90a or not any(op.real.pseudo.startswith(WIDE_SHIFTS) for op in ops):
        yield from ops
        return
    used = reg_units(operand for op in ops for operand in op.operands.values())
    for op in ops:
        count, result = op.operands.get("src0"), op.operands.get("vdst")
        if (
            op.real.pseudo.startswith(WIDE_SHIFTS)
            and isinstance(count, Register)
            and count.bank == "v"
            and (count.first + 1) % _REGISTER_BLOCK == 0
            and ("v", count.first + 1) not in used
        ):
            assert isinstance(result, Register) and not result.overlaps(op.operands["src1"])
            low = Register("v", result.first)
            yield move(isa, low, "v", count, op.origin)
            yield op.with_fields(src0=low)
        else:
            yield op


class _Clause:
    """Consecutive scalar, or vector, memory instructions. With XNACK, a fault replays them all."""

    def __init__(self, kind: str = "") -> None:
        self.kind = kind
        self.read: set[RegUnit] = set()
        self.written: set[RegUnit] = set()

    def rejects(self, op: MachineInstr, read: set[RegUnit], written: set[RegUnit]) -> bool:
        """Whether `op` must start a new clause: a replay needs its source registers and memory unchanged."""
        if _clause_kind(op) != self.kind or not self.written:
            return False
        return op.real.stores or not (self.written | written).isdisjoint(self.read | read)


def _clause_kind(op: MachineInstr) -> str:
    return "vector" if op.real.unit in VMEM else "scalar" if op.real.unit == "smem" else ""


def _wide_data(op: MachineInstr) -> set[RegUnit]:
    """The data registers that a wide store reads a cycle late. A register `soffset` hides the hazard."""
    data = op.operands.get("vdata")
    late = op.real.unit in ("flat", "global") or isinstance(op.operands.get("soffset"), int)
    if op.real.stores and late and isinstance(data, Register) and data.size > 2:
        return reg_units([data])
    return set()


def _nops(isa: Isa, states: int, origin: Instruction | None) -> list[MachineInstr]:
    return [MachineInstr(isa.reals["S_NOP"], {"simm16": states - 1}, origin)] if states > 0 else []


def _latest(times: dict[RegUnit, int], registers: Iterable[RegUnit]) -> int:
    return max((times.get(reg, 0) for reg in registers), default=0) if times else 0


def wait_states(isa: Isa, ops: Sequence[MachineInstr], roots: set[RegUnit]) -> Iterator[MachineInstr]:
    now, clause = 0, _Clause()
    # The earliest times at which VMEM may read an SGPR, the VALU may write a VGPR, and M0 is ready.
    readable: dict[RegUnit, int] = {}
    writable: dict[RegUnit, int] = {}
    m0_set = 0
    vcc_set = _VCC_WRITE_TO_DIV_FMAS  # The code before the block may have written it last.
    for op in ops:
        is_plain = op.real.unit in VALU and not op.real.writes_scalars and "V_DIV_FMAS" not in op.real.pseudo
        if is_plain and not writable:
            yield op
            now, clause = now + 1, _Clause() if clause.kind else clause
            continue
        unit, read, written = op.real.unit, reads(isa, op), writes(isa, op)
        start = now + clause.rejects(op, read, written)
        if unit in VMEM:
            start = max(start, _latest(readable, read))
        elif unit in VALU:
            start = max(start, _latest(writable, written))
            if op.real.pseudo.startswith("V_DIV_FMAS"):
                start = max(start, vcc_set)
        elif op.field("gds"):
            start = max(start, m0_set)
        yield from _nops(isa, start - now, op.origin)
        yield op
        if start > now or _clause_kind(op) != clause.kind:
            clause = _Clause(_clause_kind(op))
        if clause.kind:
            clause.read |= read
            clause.written |= written
        now = start + 1
        if unit in VALU:
            readable |= dict.fromkeys(in_bank(written, "s"), now + _SCALAR_WRITE_TO_VMEM)
            if written & {*SPECIAL["VCC"]}:
                vcc_set = now + _VCC_WRITE_TO_DIV_FMAS
        elif "M0" in written:
            m0_set = now + _M0_WRITE_TO_REGION
        if writable or op.real.stores:
            writable = {reg: time for reg, time in writable.items() if time > now}
            writable |= dict.fromkeys(_wide_data(op), now + _WIDE_STORE_TO_OVERWRITE)
    yield from _nops(isa, max(_latest(readable, roots), m0_set, *writable.values()) - now, None)
