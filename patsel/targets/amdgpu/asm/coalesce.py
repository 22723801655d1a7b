"""Fixes where virtual registers lie relative to each other, so that the moves between them do nothing."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from patsel.targets.amdgpu.asm.code import Program, Slice, Virtual
from patsel.targets.amdgpu.asm.copies import RECENT, moved
from patsel.targets.amdgpu.asm.isa import Bank
from patsel.targets.amdgpu.asm.liveness import Interval, Timeline

# Tuples that overlap in part could otherwise chain into a bundle that no run of free registers fits.
_WIDEST = 32
# An alignment that only register 0 has.
PINNED = 1 << 10


class Bundle:
    """Virtual registers at fixed offsets from one base register, whose number modulo `align` is `phase`."""

    def __init__(self, bank: Bank, align: int) -> None:
        self.bank, self.align, self.phase = bank, align, 0
        self.offsets: dict[Virtual, int] = {}
        self.timelines: defaultdict[int, Timeline] = defaultdict(Timeline)
        self.low, self.high = PINNED, -PINNED  # The offsets of its first and last words.

    def take(self, vreg: Virtual, offset: int) -> None:
        self.offsets[vreg] = offset
        self.low, self.high = min(self.low, offset), max(self.high, offset + vreg.size - 1)

    def intervals(self) -> list[tuple[int, Interval]]:
        return [(offset, each) for offset, timeline in self.timelines.items() for each in timeline.intervals]

    def absorb(self, other: "Bundle", shift: int) -> bool:
        """Take in `other` with its base at offset `shift`, if that is possible."""
        theirs = (other.phase - shift) % other.align
        align, phase = max((self.align, self.phase), (other.align, theirs))
        low, high = min(self.low, other.low + shift), max(self.high, other.high + shift)
        if phase % self.align != self.phase or phase % other.align != theirs:
            return False
        if high - low >= max(_WIDEST, self.high - self.low + 1, other.high - other.low + 1):
            return False
        # A pinned bundle must not reach below register 0.
        if align == PINNED and (phase + low) % PINNED > PINNED // 2:
            return False
        intervals = other.intervals()
        if not all(self.timelines[offset + shift].admits(each) for offset, each in intervals):
            return False
        self.align, self.phase = align, phase
        for offset, each in intervals:
            self.timelines[offset + shift].add(each)
        for vreg, offset in other.offsets.items():
            self.take(vreg, offset + shift)
        return True


class Coalescer:
    def __init__(self, program: Program, live: Mapping[Slice, Interval]) -> None:
        self._program, self._live = program, live
        # Most registers are one word that joins no other. Until it does, that word stands for its bundle.
        self._bundles: dict[Virtual, Bundle | Slice] = {}
        pinned = {bank: Bundle(bank, PINNED) for bank in ("v", "s")}
        for word, interval in live.items():
            vreg = word.vreg
            if vreg.size == vreg.align == 1 and vreg.fixed is None:
                self._bundles[vreg] = word
                continue
            if vreg not in self._bundles:
                bundle = Bundle(vreg.bank, vreg.align) if vreg.fixed is None else pinned[vreg.bank]
                bundle.take(vreg, vreg.fixed or 0)
                self._bundles[vreg] = bundle
            self._timeline(word).add(interval)

    def _bundle(self, vreg: Virtual) -> Bundle:
        if isinstance(found := self._bundles[vreg], Slice):
            word, found = found, Bundle(vreg.bank, 1)
            found.take(vreg, 0)
            found.timelines[0].add(self._live[word])
            self._bundles[vreg] = found
        return found

    def run(self, drop_moves: bool) -> list[Bundle | Slice]:
        for op in self._program.ops:
            if op.real.tied:
                result, given = op.operands[op.real.outputs[0].name], op.operands[op.real.tied]
                assert isinstance(result, Slice) and isinstance(given, Slice)
                joined = self._join(result, given)
                assert joined
        if drop_moves:
            moves = [*filter(None, map(moved, self._program.ops))]
            self._join_copies([(to, w) for to, w in moves if isinstance(w, Slice) and w.bank == to.bank])
            self._join_equal_values([to for to, _ in moves])
        return [*dict.fromkeys(self._bundles.values())]

    def _join_copies(self, moves: list[tuple[Slice, Slice]]) -> None:
        """First the pairs of registers that save the most moves."""
        saved = Counter((to.vreg, word.vreg, to.start - word.start) for to, word in moves)
        for (to, source, shift), _ in saved.most_common():
            self._join(Slice(to, shift, 1), Slice(source, 0, 1))

    def _join_equal_values(self, copies: list[Slice]) -> None:
        """Let a copy share the register of an earlier one, which then keeps its value in between."""
        holders: defaultdict[tuple[Slice | int, Bank], list[Slice]] = defaultdict(list)
        for word in copies:
            start, value = self._live[word].start, self._live[word].value
            if not self._timeline(word).holds(value, start - 1):
                for earlier in holders[value, word.bank][: -RECENT - 1 : -1]:
                    between = Interval(self._live[earlier].start, start, value)
                    is_free = all(self._timeline(each).admits(between) for each in (word, earlier))
                    if is_free and self._join(earlier, word):
                        self._timeline(word).add(between)
                        break
            holders[value, word.bank].append(word)

    def _offset(self, word: Slice) -> int:
        return self._bundle(word.vreg).offsets[word.vreg] + word.start

    def _timeline(self, word: Slice) -> Timeline:
        return self._bundle(word.vreg).timelines[self._offset(word)]

    def _join(self, first: Slice, second: Slice) -> bool:
        """Put the two in the same register, if that is possible."""
        large, small = self._bundle(first.vreg), self._bundle(second.vreg)
        shift = self._offset(first) - self._offset(second)
        if large is small:
            return shift == 0
        if len(large.offsets) < len(small.offsets):
            large, small, shift = small, large, -shift
        if not large.absorb(small, shift):
            return False
        self._bundles |= dict.fromkeys(small.offsets, large)
        return True
