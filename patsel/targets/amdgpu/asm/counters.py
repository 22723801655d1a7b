"""The counters of operations in flight, and the instructions that wait for them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from patsel.dag.code import Instruction
from patsel.targets.amdgpu.asm.code import MachineInstr, MachineOperand
from patsel.targets.amdgpu.asm.isa import Isa, Real
from patsel.targets.amdgpu.subtargets import GFX10, GFX12

# Kinds of outstanding operation, as gfx12 counts them. "km" is scalar memory; "exp" locks registers.
Traffic: TypeAlias = Literal["load", "store", "sample", "bvh", "ds", "km", "exp"]


class Drain(NamedTuple):
    """A request to wait until no such operation is outstanding. It is dropped if none can be."""

    traffic: frozenset[Traffic]
    origin: Instruction | None


def counter_of(isa: Isa, traffic: Traffic) -> str:
    if isa.level >= GFX12 or traffic == "exp":
        return f"{traffic}cnt"
    if traffic in ("ds", "km"):
        return "lgkmcnt"
    return "vscnt" if traffic == "store" and isa.level >= GFX10 else "vmcnt"


def _waiter(isa: Isa, counter: str) -> Real:
    if isa.level >= GFX12:
        return isa.reals[f"S_WAIT_{counter.upper()}"]
    return isa.reals["S_WAITCNT_VSCNT" if counter == "vscnt" else "S_WAITCNT"]


def largest_wait(isa: Isa, counter: str) -> int:
    """The largest count worth waiting for. A counter saturates, so a wait for its maximum is a no-op."""
    return _waiter(isa, counter).mask(counter) - 1


def _wait(real: Real, counts: Mapping[str, int], origin: Instruction | None) -> MachineInstr:
    operands: dict[str, MachineOperand] = {p.name: counts.get(p.name, real.mask(p.name)) for p in real.inputs}
    return MachineInstr(real, operands, origin)


def wait_ops(isa: Isa, counts: Mapping[str, int]) -> list[MachineInstr]:
    """The fewest instructions that wait until each counter is at most its count."""
    reals = {counter: _waiter(isa, counter) for counter in sorted(counts, key=lambda name: name == "vscnt")}
    for paired in ("loadcnt", "storecnt"):
        if paired in reals and "dscnt" in reals:
            reals[paired] = isa.reals[f"S_WAIT_{paired.upper()}_DSCNT"]
            del reals["dscnt"]
    return [_wait(real, counts, None) for real in {real.pseudo: real for real in reals.values()}.values()]


def alu_wait(isa: Isa, counters: set[str], origin: Instruction | None) -> list[MachineInstr]:
    """An `s_waitcnt_depctr` that waits until these ALU counters are 0, or nothing if there are none."""
    return [_wait(isa.reals["S_WAITCNT_DEPCTR"], dict.fromkeys(counters, 0), origin)] if counters else []
