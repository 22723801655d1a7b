"""When each word of a virtual register is live, and which value it holds.

Instruction `n` reads at time `2n` and writes at `2n + 1`. What is live on entry starts at -1.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from msgspec import Struct

from patsel.targets.amdgpu.asm.code import MachineInstr, MachineOperand, Program, Slice
from patsel.targets.amdgpu.asm.copies import moved
from patsel.targets.amdgpu.asm.sources import WIDE_SHIFTS


class Interval(Struct, gc=False):
    start: int
    end: int  # Inclusive.
    value: Slice | int  # A constant, or the word that first held it.


class Timeline:
    """What one register holds. Intervals may overlap only where they have the same value."""

    __slots__ = ("_ends", "_starts", "intervals")

    def __init__(self) -> None:
        self.intervals: list[Interval] = []  # Sorted and disjoint.
        self._starts: list[int] = []
        self._ends: list[int] = []

    def _overlapping(self, start: int, end: int) -> slice:
        first = bisect_left(self._ends, start)
        return slice(first, bisect_right(self._starts, end, first))

    def admits(self, interval: Interval) -> bool:
        # Registers are mostly assigned in the order of time, so the last interval decides.
        if not self.intervals or (last := self.intervals[-1]).end < interval.start:
            return True
        if last.start <= interval.end and last.value != interval.value:
            return False
        span = self._overlapping(interval.start, interval.end)
        return all(self.intervals[n].value == interval.value for n in range(span.start, span.stop))

    def holds(self, value: Slice | int, time: int) -> bool:
        return any(each.value == value for each in self.intervals[self._overlapping(time, time)])

    def add(self, interval: Interval) -> None:
        start, end = interval.start, interval.end
        if not self._ends or self._ends[-1] < start:
            self.intervals.append(interval)
            self._starts.append(start)
            self._ends.append(end)
            return
        span = self._overlapping(start, end)
        start, end = min([start, *self._starts[span]]), max([end, *self._ends[span]])
        self.intervals[span] = [Interval(start, end, interval.value)]
        self._starts[span], self._ends[span] = [start], [end]


def words(operands: Iterable[MachineOperand]) -> list[Slice]:
    return [word for operand in operands if isinstance(operand, Slice) for word in operand.words]


def _overlaps_no_source(op: MachineInstr, result: Slice) -> bool:
    """XNACK replays a load that is partly done. gfx90a may need a wide shift's result to hold its count."""
    real = op.real
    if real.is_alu:
        return real.early_clobber or real.pseudo.startswith(WIDE_SHIFTS)
    return result.size > 1 or bool(real.tied)


def live_intervals(program: Program) -> dict[Slice, Interval]:
    """By word, in the order of their starts."""
    entering = words([*program.inherited, *program.arguments.values()])
    found = {word: Interval(-1, -1, word) for word in entering}

    def read(operand: Slice, time: int) -> None:
        for word in (operand,) if operand.size == 1 else operand.words:
            if (interval := found.get(word)) is None:
                found[word] = Interval(time, time, word)  # A word that nothing wrote is undefined.
            elif interval.end < time:
                interval.end = time

    for index, op in enumerate(program.ops):
        real, operands, now = op.real, op.operands, 2 * index
        for desc in real.sources:
            if isinstance(operand := operands[desc.name], Slice):
                # A tied input hands its registers to the result.
                read(operand, now - 1 if desc.name == real.tied else now)
        if copy := moved(op):
            to, source = copy
            found[to] = Interval(now + 1, now + 1, source if isinstance(source, int) else found[source].value)
            continue
        for desc in real.outputs:
            if isinstance(result := operands[desc.name], Slice):
                start = now if _overlaps_no_source(op, result) else now + 1
                for word in result.words:
                    found[word] = Interval(start, now + 1, word)
    for word in words(program.roots.values()):
        read(word, 2 * len(program.ops))
    return found
