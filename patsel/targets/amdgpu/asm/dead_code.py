"""Drops the instructions whose results nobody reads, and the moves of words that may hold anything."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from patsel.targets.amdgpu.asm.code import SPECIAL, MachineInstr, MachineOperand, Slice
from patsel.targets.amdgpu.asm.copies import moved
from patsel.targets.amdgpu.asm.isa import VALU, Isa

# A write of any other special register is kept.
_TRACKED = frozenset(("SCC", *SPECIAL["VCC"]))


def _words(isa: Isa, operands: Iterable[MachineOperand], implicit: Iterable[str] = ()) -> list[Slice | str]:
    found: list[Slice | str] = []
    for each in (*operands, *(isa.vcc if name == "VCC" else name for name in implicit)):
        if isinstance(each, Slice):
            found += each.words
        elif isinstance(each, str):
            found += SPECIAL.get(each, (each,))
    return found


def _only_computes(op: MachineInstr) -> bool:
    real, mem = op.real, op.origin.mem if op.origin else None
    if real.loads and not real.stores and real.unit in ("smem", "ds", "flat", "global"):
        return mem is not None and not mem.volatile and mem.ordering == "none"
    return real.unit == "salu" or real.unit in VALU


def live_ops(
    isa: Isa, ops: Sequence[MachineInstr], roots: Iterable[MachineOperand], free: Collection[Slice]
) -> list[MachineInstr]:
    """`free` are the registers that were zeroed only so that all their readers agree."""
    readers, live = Counter(_words(isa, roots)), []
    for op in reversed(ops):
        real = op.real
        written = _words(isa, (op.operands[desc.name] for desc in real.outputs), real.implicit_defs)
        reads = sum(readers.pop(word, 0) for word in written)
        if reads == 1 and written[0] in free and moved(op):
            continue
        is_local = written and all(isinstance(word, Slice) or word in _TRACKED for word in written)
        if reads or not (is_local and _only_computes(op)):
            inputs = (op.operands[desc.name] for desc in real.inputs)
            readers.update(_words(isa, inputs, real.implicit_uses))
            live.append(op)
    return live[::-1]
