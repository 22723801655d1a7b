"""When each word of a virtual register is live, and which value it holds.

Instruction `n` reads at time `2n` and writes at `2n + 1`. What is live on entry starts at -1.
"""

import bisect
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from patsel.targets.amdgpu.asm.code import MachineInstr, MachineOperand, Program, Slice
from patsel.targets.amdgpu.asm.copies import moved
from patsel.targets.amdgpu.asm.isa import VALU
from patsel.targets.amdgpu.asm.sources import WIDE_SHIFTS


class Interval(NamedTuple):
    start: int
    end: int  # Inclusive.
    value: Slice | int  # A constant, or the word that first held it.


class Timeline:
    """What one register holds. Intervals may overlap only where they have the same value."""

    def __init__(self) -> None:
        self.intervals: list[Interval] = []  # Sorted and disjoint.

    def _overlapping(self, interval: Interval) -> slice:
        first = bisect.bisect_left(self.intervals, interval.start, key=attrgetter("end"))
        return slice(first, bisect.bisect_right(self.intervals, interval.end, first, key=attrgetter("start")))

    def admits(self, interval: Interval) -> bool:
        span = self._overlapping(interval)
        return all(self.intervals[n].value == interval.value for n in range(span.start, span.stop))

    def holds(self, value: Slice | int, time: int) -> bool:
        return any(each.value == value for each in self.intervals[self._overlapping(Interval(time, time, 0))])

    def add(self, interval: Interval) -> None:
        span = self._overlapping(interval)
        joined = [interval, *self.intervals[span]]
        start, end = min(each.start for each in joined), max(each.end for each in joined)
        self.intervals[span] = [Interval(start, end, interval.value)]


def words(operands: Iterable[MachineOperand]) -> list[Slice]:
    return [word for operand in operands if isinstance(operand, Slice) for word in operand.words]


def _overlaps_no_source(op: MachineInstr, result: Slice) -> bool:
    """XNACK replays a load that is partly done. gfx90a may need a wide shift's result to hold its count."""
    real = op.real
    if real.unit == "salu" or real.unit in VALU:
        return real.early_clobber or real.pseudo.startswith(WIDE_SHIFTS)
    return result.size > 1 or bool(real.tied)


def live_intervals(program: Program) -> dict[Slice, Interval]:
    """By word, in the order of their starts."""
    entering = words([*program.inherited, *program.arguments.values()])
    found = {word: Interval(-1, -1, word) for word in entering}

    def read(operands: Iterable[MachineOperand], time: int) -> None:
        for word in words(operands):
            # A word that nothing wrote is undefined.
            start, end, value = found.get(word) or (time, time, word)
            found[word] = Interval(start, max(end, time), value)

    for index, op in enumerate(program.ops):
        real, now = op.real, 2 * index
        for desc in real.inputs:
            # A tied input hands its registers to the result.
            read([op.operands[desc.name]], now - (desc.name == real.tied))
        if copy := moved(op):
            to, source = copy
            found[to] = Interval(now + 1, now + 1, source if isinstance(source, int) else found[source].value)
            continue
        for result in (op.operands[desc.name] for desc in real.outputs):
            start = now if isinstance(result, Slice) and _overlaps_no_source(op, result) else now + 1
            found |= {word: Interval(start, now + 1, word) for word in words([result])}
    read(program.roots.values(), 2 * len(program.ops))
    return found
