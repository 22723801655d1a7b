"""Assigns registers in one pass: each value takes the lowest that are free. Nothing is spilled."""

from collections.abc import Iterable

from patsel.dag.assembly import CannotAssemble
from patsel.dag.code import Instruction
from patsel.targets.amdgpu.asm.builder import move
from patsel.targets.amdgpu.asm.code import (
    MachineInstr,
    MachineOperand,
    Program,
    Register,
    Slice,
    Virtual,
    homes,
)
from patsel.targets.amdgpu.asm.isa import Bank, Isa

FILE_SIZES: dict[Bank, int] = {"v": 256, "s": 102}


class Allocator:
    def __init__(self, isa: Isa, program: Program) -> None:
        self._isa, self._program = isa, program
        self._first: dict[Virtual, int] = {}
        self._holders: dict[Bank, dict[int, Virtual]] = {"v": {}, "s": {}}
        self._ops: list[MachineInstr] = []
        self._last = {home: n for n, op in enumerate(program.ops) for home in homes(op.operands.values())}
        self._last |= dict.fromkeys(homes(program.roots.values()), len(program.ops))

    def run(self) -> Program:
        program = self._program
        for home in self._last:
            if home.fixed is not None:
                self._take(home, home.fixed)
        arguments = homes(program.arguments.values())
        for home in arguments:
            self._assign(home, None)
        self._free(home for home in arguments if home not in self._last)
        for index, op in enumerate(program.ops):
            self._step(index, op)
        return Program(self._placed(program.arguments), self._ops, self._placed(program.roots), program.mode)

    def _step(self, index: int, op: MachineInstr) -> None:
        real, operands = op.real, dict(op.operands)
        dying = [home for home in homes(operands.values()) if self._last[home] == index]
        fresh = [home for home in homes(operands[p.name] for p in real.outputs) if home not in self._first]
        if real.tied:
            operands[real.tied] = self._tie(op, dying)
        elif not real.early_clobber and all(home.size == 1 for home in fresh):
            # A single word is written after every source is read. A wider result may not be:
            # gfx1100's `v_mad_u64_u32` forwards its low half, and XNACK replays a load that is partly done.
            self._free(home for home in dying if home in self._first)
        for home in fresh:
            if home not in self._first:
                self._assign(home, op.origin)
        self._ops.append(MachineInstr(real, self._placed(operands), op.origin))
        self._free(dying)

    def _tie(self, op: MachineInstr, dying: list[Virtual]) -> Slice:
        """The result takes its input's registers if nothing else needs them, and else starts as a copy."""
        real = op.real
        result, given = op.operands[real.outputs[0].name], op.operands[real.tied]
        assert isinstance(result, Slice) and isinstance(given, Slice)
        others = homes(op.operands[port.name] for port in real.inputs if port.name != real.tied)
        first = self._first[given.home] + given.start
        # A later reader may want the result better aligned than this instruction does.
        if given.home in dying and given.home not in others and first % result.home.align == 0:
            self._free([given.home])
            self._take(result.home, first)
            return result
        self._assign(result.home, op.origin)
        for to, word in zip(result.words, given.words, strict=True):
            copy = move(self._isa, to, result.bank, word, op.origin)
            self._ops.append(copy._replace(operands=self._placed(copy.operands)))
        return result

    def _assign(self, home: Virtual, origin: Instruction | None) -> None:
        holders, count = self._holders[home.bank], FILE_SIZES[home.bank]
        for first in range(0, count - home.size + 1, home.align):
            if not any(number in holders for number in range(first, first + home.size)):
                return self._take(home, first)
        kind = "vector" if home.bank == "v" else "scalar"
        raise CannotAssemble(
            f"out of {kind} registers: {len(holders)} of {count} hold live values, and a run of {home.size}"
            " is needed. patsel doesn't spill",
            origin,
        )

    def _take(self, home: Virtual, first: int) -> None:
        self._first[home] = first
        self._holders[home.bank] |= dict.fromkeys(range(first, first + home.size), home)

    def _free(self, unused: Iterable[Virtual]) -> None:
        for home in unused:
            holders = self._holders[home.bank]
            for number in range(self._first[home], self._first[home] + home.size):
                if holders.get(number) is home:
                    del holders[number]

    def _placed(self, operands: dict[str, MachineOperand]) -> dict[str, MachineOperand]:
        return {
            name: Register(each.bank, self._first[each.home] + each.start, each.size)
            if isinstance(each, Slice)
            else each
            for name, each in operands.items()
        }
