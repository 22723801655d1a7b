"""Assigns registers: each bundle of values takes the lowest that are free. Nothing is spilled."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from patsel.dag.assembly import CannotAssemble
from patsel.targets.amdgpu.asm.coalesce import PINNED, Bundle, Coalescer
from patsel.targets.amdgpu.asm.code import MachineInstr, MachineOperand, Program, Register, Slice, Virtual
from patsel.targets.amdgpu.asm.copies import move, moved
from patsel.targets.amdgpu.asm.isa import Bank, Isa
from patsel.targets.amdgpu.asm.liveness import Interval, Timeline, live_intervals, words

FILE_SIZES: dict[Bank, int] = {"v": 256, "s": 102}


class OutOfRegisters(CannotAssemble):
    pass


def _untied(isa: Isa, ops: list[MachineInstr]) -> Iterator[MachineInstr]:
    """Give each tied input a copy that the result may overwrite. It is coalesced if the input dies."""
    for op in ops:
        if isinstance(given := op.operands.get(op.real.tied), Slice):
            copy = Slice(Virtual(given.bank, given.size, 1), 0, given.size)
            for to, word in zip(copy.words, given.words, strict=True):
                yield move(isa, to, given.bank, word, op.origin)
            op = op.with_fields(**{op.real.tied: copy})
        yield op


class Allocator:
    def __init__(self, isa: Isa, program: Program) -> None:
        self._program = program._replace(ops=[*_untied(isa, program.ops)])
        self._live = live_intervals(self._program)
        self._first: dict[Virtual, int] = {}
        self._files: dict[Bank, defaultdict[int, Timeline]] = {b: defaultdict(Timeline) for b in FILE_SIZES}

    def run(self, drop_moves: bool = True) -> Program:
        program = self._program
        bundles = Coalescer(program, self._live).run(drop_moves)
        for bundle in sorted(bundles, key=lambda bundle: bundle.align != PINNED):
            self._assign(bundle)
        return program._replace(
            arguments=self._placed(program.arguments),
            ops=[*self._without_idle_moves()],
            roots=self._placed(program.roots),
            inherited=tuple(map(self._register, program.inherited)),
        )

    def _assign(self, bundle: Bundle) -> None:
        file, count, intervals = self._files[bundle.bank], FILE_SIZES[bundle.bank], bundle.intervals()
        lowest = (bundle.phase + bundle.low) % bundle.align - bundle.low
        for base in range(lowest, count - bundle.high, bundle.align):
            if all(file[base + offset].admits(each) for offset, each in intervals):
                for offset, each in intervals:
                    file[base + offset].add(each)
                self._first |= {vreg: base + offset for vreg, offset in bundle.offsets.items()}
                return
        start = min(each.start for _, each in intervals)
        taken = sum(not timeline.admits(Interval(start, start, -1)) for timeline in file.values())
        kind, ops = "vector" if bundle.bank == "v" else "scalar", self._program.ops
        raise OutOfRegisters(
            f"out of {kind} registers: {taken} of {count} hold live values, and a run of "
            f"{bundle.high - bundle.low + 1} is needed. patsel doesn't spill",
            ops[start // 2].origin if 0 <= start < 2 * len(ops) else None,
        )

    def _without_idle_moves(self) -> Iterator[MachineInstr]:
        """The code, less each move whose destination holds its value already."""
        held = {self._register(word): each.value for word, each in self._live.items() if each.start < 0}
        for op in self._program.ops:
            copy, results = moved(op), words(op.operands[desc.name] for desc in op.real.outputs)
            written = {self._register(word): self._live[word].value for word in results}
            if not (copy and (written.items() <= held.items() or self._register(copy[1]) in written)):
                yield op._replace(operands=self._placed(op.operands))
            held |= written

    def _register(self, operand: MachineOperand) -> MachineOperand:
        if isinstance(operand, Slice):
            return Register(operand.bank, self._first[operand.vreg] + operand.start, operand.size)
        return operand

    def _placed(self, operands: Mapping[str, MachineOperand]) -> dict[str, MachineOperand]:
        return {name: self._register(operand) for name, operand in operands.items()}
