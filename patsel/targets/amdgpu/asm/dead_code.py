"""Drops the instructions whose results nobody reads, and the moves of words that may hold anything."""

from collections.abc import Collection, Iterable, Sequence

from patsel.targets.amdgpu.asm.code import SPECIAL, MachineInstr, MachineOperand, Slice
from patsel.targets.amdgpu.asm.copies import moved
from patsel.targets.amdgpu.asm.isa import Isa, RealOperand

# A write of any other special register is kept.
_TRACKED = frozenset(("SCC", *SPECIAL["VCC"]))


def _words(
    isa: Isa, op: MachineInstr, descs: Iterable[RealOperand], implicit: Iterable[str]
) -> list[Slice | str]:
    found: list[Slice | str] = []
    for desc in descs:
        if isinstance(each := op.operands[desc.name], Slice):
            found += (each,) if each.size == 1 else each.words
        elif isinstance(each, str):
            found += SPECIAL.get(each, (each,))
    for name in implicit:
        found += SPECIAL[isa.vcc] if name == "VCC" else SPECIAL.get(name, (name,))
    return found


def _are_local(written: Sequence[Slice | str]) -> bool:
    return bool(written) and all(isinstance(word, Slice) or word in _TRACKED for word in written)


def _only_computes(op: MachineInstr) -> bool:
    real, mem = op.real, op.origin.mem if op.origin else None
    if real.loads and not real.stores and real.unit in ("smem", "ds", "flat", "global"):
        return mem is not None and not mem.volatile and mem.ordering == "none"
    return real.is_alu


def live_ops(
    isa: Isa, ops: Sequence[MachineInstr], roots: Iterable[MachineOperand], free: Collection[Slice]
) -> list[MachineInstr]:
    """`free` are the registers that were zeroed only so that all their readers agree."""
    readers: dict[Slice | str, int] = {}
    for root in roots:
        for word in root.words if isinstance(root, Slice) else SPECIAL.get(str(root), ()):
            readers[word] = readers.get(word, 0) + 1
    live = []
    for op in reversed(ops):
        real, reads = op.real, 0
        written = _words(isa, op, real.outputs, real.implicit_defs)
        for word in written:
            reads += readers.pop(word, 0)
        if free and reads == 1 and written[0] in free and moved(op):
            continue
        if reads or not (_are_local(written) and _only_computes(op)):
            for word in _words(isa, op, real.sources, real.implicit_uses):
                readers[word] = readers.get(word, 0) + 1
            live.append(op)
    return live[::-1]
