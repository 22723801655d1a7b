"""Inserts waits for the registers that memory instructions still use, and turns each `Drain` into one.

When the block starts, no operation in flight touches its registers, but any counter may be above 0.
Those older operations only make a wait longer, so counting the block's own is safe.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from patsel.dag.code import Instruction
from patsel.targets.amdgpu.asm.code import MachineInstr, RegUnit, in_bank, reads, writes
from patsel.targets.amdgpu.asm.counters import Drain, Traffic, counter_of, largest_wait, wait_ops
from patsel.targets.amdgpu.asm.isa import VMEM, Isa
from patsel.targets.amdgpu.memory.spaces import CONSTANT, CONSTANT_32BIT
from patsel.targets.amdgpu.subtargets import GFX9


@dataclass
class _Counter:
    """One hardware counter. The block's operations on it get scores from 1 up, in issue order."""

    issued: int = 0
    done: int = 0  # Every operation up to this score has completed.
    empty: bool = False  # Nothing is in flight, not even from before the block.
    kinds: set[str] = field(default_factory=set)  # The kinds of operation issued since it was last 0.
    last_flat: int = 0
    scores: dict[RegUnit, int] = field(default_factory=dict)  # The score of each register's last access.

    @property
    def in_order(self) -> bool:
        """Only operations of one kind complete in order, and scalar loads never do."""
        return "scalar" not in self.kinds and len(self.kinds - {"invalidate"}) <= 1

    def wait(self, count: int) -> None:
        if count == 0:
            self.done, self.empty, self.kinds, self.scores = self.issued, True, set(), {}
        else:
            self.done = max(self.done, self.issued - count)


class _Scoreboard:
    def __init__(self, isa: Isa) -> None:
        self._isa = isa
        self._counters: defaultdict[str, _Counter] = defaultdict(_Counter)
        self._drains: list[Drain] = []
        self._scalar_read = 0  # The score of the last scalar load from writable memory.
        self._has_scores = False  # Whether a memory instruction may still use a register.
        self._waits: dict[tuple[tuple[str, int], ...], list[MachineInstr]] = {}  # By their counts.
        self.ops: list[MachineInstr] = []

    def add(self, step: MachineInstr | Drain) -> None:
        if isinstance(step, Drain):
            self._drains.append(step)
            return
        if step.real.is_alu and not self._has_scores and not self._drains:
            self.ops.append(step)
            return
        read, written = reads(self._isa, step), writes(self._isa, step)
        if (counts := self._needed(step, read, written)) or self._drains:
            self._wait(counts, step.origin)
            self._has_scores = any(counter.scores for counter in self._counters.values())
        self.ops.append(step)
        if not step.real.is_alu:
            self._issue(step, read, written)

    def finish(self) -> None:
        """Wait as at a function's return: for all but invalidates and stores with their own counter."""
        busy = [name for name, counter in self._counters.items() if counter.kinds - {"invalidate"}]
        self._wait({name: 0 for name in busy if name not in ("vscnt", "storecnt")}, None)

    def _needed(self, op: MachineInstr, read: set[RegUnit], written: set[RegUnit]) -> dict[str, int]:
        counts = {}
        for name, counter in self._counters.items():
            if counter.done == counter.issued or not counter.scores:
                continue
            # A register that a region access has locked can still be read.
            touched = written if name == "expcnt" and "direct" not in counter.kinds else read | written
            score = 0
            for register in touched:
                if (found := counter.scores.get(register, 0)) > score:
                    score = found
            if score > counter.done:
                exact = counter.in_order and (name == "expcnt" or not self._has_early_flat())
                counts[name] = min(counter.issued - score, largest_wait(self._isa, name)) if exact else 0
        # A store could overtake a scalar load of the same bytes.
        if op.real.stores and op.real.unit in VMEM:
            scalar = counter_of(self._isa, "km")
            if self._scalar_read > self._counters[scalar].done:
                counts[scalar] = 0
        return counts

    def _has_early_flat(self) -> bool:
        """On gfx9 a flat access may decrement the counter of the memory that it doesn't use at any time."""
        return self._isa.level == GFX9 and any(c.last_flat > c.done for c in self._counters.values())

    def _wait(self, counts: dict[str, int], origin: Instruction | None) -> None:
        for drain in self._drains:
            for name in sorted(counter_of(self._isa, each) for each in drain.traffic):
                if not self._counters[name].empty:
                    counts[name], origin = 0, drain.origin
        self._drains.clear()
        for name, count in counts.items():
            self._counters[name].wait(count)
        if counts:
            if (key := tuple(counts.items())) not in self._waits:
                self._waits[key] = wait_ops(self._isa, counts)
            self.ops += [MachineInstr(each.real, each.operands, origin) for each in self._waits[key]]

    def _issue(self, op: MachineInstr, read: set[RegUnit], written: set[RegUnit]) -> None:
        real = op.real
        vector: Traffic = "load" if real.outputs else "store"
        match real.unit:
            case "smem":
                score = self._count("km", "scalar", written).issued
                mem = op.origin.mem if op.origin else None
                # A later store may write what an invariant load reads.
                if not mem or mem.addrspace not in (CONSTANT, CONSTANT_32BIT):
                    self._scalar_read = score
            case "ds" if op.field("gds"):
                self._count("ds", "region", written)
                self._count("exp", "region", in_bank(read, "v"))
            case "ds":
                self._count("ds", "local", written)
            case "direct":
                self._count("exp", "direct", written)
            case "flat":
                for counter in (self._count(vector, "vector", written), self._count("ds", "local", written)):
                    counter.last_flat = counter.issued
            case "global" | "buffer" | "image":
                self._count(vector, "vector", written)
            case "cache" if real.pseudo == "GLOBAL_INV":
                self._count("load", "invalidate", written)
            case "cache" if real.pseudo in ("GLOBAL_WB", "BUFFER_WBL2"):
                self._count("store", "vector", written)

    def _count(self, traffic: Traffic, kind: str, registers: set[RegUnit]) -> _Counter:
        counter = self._counters[counter_of(self._isa, traffic)]
        counter.issued += 1
        counter.empty = False
        counter.kinds.add(kind)
        counter.scores.update(dict.fromkeys(registers, counter.issued))
        self._has_scores |= bool(registers)
        return counter


def insert_waits(isa: Isa, steps: Iterable[MachineInstr | Drain]) -> list[MachineInstr]:
    scoreboard = _Scoreboard(isa)
    for step in steps:
        scoreboard.add(step)
    scoreboard.finish()
    return scoreboard.ops
