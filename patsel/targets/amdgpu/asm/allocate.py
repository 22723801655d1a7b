"""Assigns registers: each bundle of values takes the lowest that are free. Nothing is spilled."""

from collections.abc import Iterator
from functools import cache

from patsel.dag.assembly import CannotAssemble
from patsel.targets.amdgpu.asm.coalesce import PINNED, Bundle, Coalescer
from patsel.targets.amdgpu.asm.code import MachineInstr, MachineOperand, Program, Register, Slice, Virtual
from patsel.targets.amdgpu.asm.copies import move, moved
from patsel.targets.amdgpu.asm.isa import Bank, Isa
from patsel.targets.amdgpu.asm.liveness import Interval, Timeline, live_intervals

FILE_SIZES: dict[Bank, int] = {"v": 256, "s": 102}
_register = cache(Register)  # Equal registers are one object, which is quicker to hash and to compare.


class OutOfRegisters(CannotAssemble):
    pass


def _untied(isa: Isa, ops: list[MachineInstr]) -> Iterator[MachineInstr]:
    """Give each tied input a copy that the result may overwrite. It is coalesced if the input dies."""
    for op in ops:
        if op.real.tied and isinstance(given := op.operands.get(op.real.tied), Slice):
            copy = Slice(Virtual(given.bank, given.size, 1), 0, given.size)
            for to, word in zip(copy.words, given.words, strict=True):
                yield move(isa, to, given.bank, word, op.origin)
            op = op.with_fields(**{op.real.tied: copy})
        yield op


class _Registers(dict[Slice, Register]):
    """Where each slice lies. `first` has the registers that aren't single words."""

    def __init__(self) -> None:
        self.first: dict[Virtual, int] = {}

    def __missing__(self, part: Slice) -> Register:
        found = self[part] = _register(part.vreg.bank, self.first[part.vreg] + part.start, part.size)
        return found


class Allocator:
    def __init__(self, isa: Isa, program: Program) -> None:
        self._program = program._replace(ops=[*_untied(isa, program.ops)])
        self._live = live_intervals(self._program)
        self._registers = _Registers()
        self._files = {bank: [Timeline() for _ in range(size)] for bank, size in FILE_SIZES.items()}

    def run(self, drop_moves: bool = True) -> Program:
        program = self._program
        bundles = Coalescer(program, self._live).run(drop_moves)
        for each in sorted(bundles, key=lambda each: isinstance(each, Slice) or each.align != PINNED):
            if isinstance(each, Slice):
                self._assign_word(each)
            else:
                self._assign(each)
        return program._replace(
            arguments=self._placed(program.arguments),
            ops=[*self._without_idle_moves()],
            roots=self._placed(program.roots),
            inherited=tuple(self._placed({"": each})[""] for each in program.inherited),
        )

    def _assign_word(self, word: Slice) -> None:
        interval = self._live[word]
        for number, timeline in enumerate(self._files[word.vreg.bank]):
            if timeline.admits(interval):
                timeline.add(interval)
                self._registers[word] = _register(word.vreg.bank, number, 1)
                return
        raise self._exhausted(word.bank, interval.start, 1)

    def _assign(self, bundle: Bundle) -> None:
        file, intervals = self._files[bundle.bank], bundle.intervals()
        lowest = (bundle.phase + bundle.low) % bundle.align - bundle.low
        for base in range(lowest, len(file) - bundle.high, bundle.align):
            for offset, each in intervals:
                if not file[base + offset].admits(each):
                    break
            else:
                for offset, each in intervals:
                    file[base + offset].add(each)
                self._registers.first |= {vreg: base + offset for vreg, offset in bundle.offsets.items()}
                return
        start = min(each.start for _, each in intervals)
        raise self._exhausted(bundle.bank, start, bundle.high - bundle.low + 1)

    def _exhausted(self, bank: Bank, time: int, size: int) -> OutOfRegisters:
        file, ops = self._files[bank], self._program.ops
        taken = sum(not timeline.admits(Interval(time, time, -1)) for timeline in file)
        return OutOfRegisters(
            f"out of {'vector' if bank == 'v' else 'scalar'} registers: {taken} of {len(file)} hold live "
            f"values, and a run of {size} is needed. patsel doesn't spill",
            ops[time // 2].origin if 0 <= time < 2 * len(ops) else None,
        )

    def _without_idle_moves(self) -> Iterator[MachineInstr]:
        """The code, less each move whose destination holds its value already."""
        live, registers = self._live, self._registers
        held = {registers[word]: each.value for word, each in live.items() if each.start < 0}
        for op in self._program.ops:
            is_idle = False
            if copy := moved(op):
                to, source = copy
                is_idle = held.get(registers[to]) == live[to].value
                is_idle |= isinstance(source, Slice) and registers[source] == registers[to]
            if not is_idle:
                yield MachineInstr(op.real, self._placed(op.operands), op.origin)
            for desc in op.real.outputs:
                if isinstance(result := op.operands[desc.name], Slice):
                    for word in (result,) if result.size == 1 else result.words:
                        held[registers[word]] = live[word].value

    def _placed(self, operands: dict[str, MachineOperand]) -> dict[str, MachineOperand]:
        placed, registers = operands.copy(), self._registers
        for name, each in operands.items():
            if type(each) is Slice:
                placed[name] = registers[each]
        return placed
