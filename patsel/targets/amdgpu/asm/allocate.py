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
    vregs,
)
from patsel.targets.amdgpu.asm.isa import Bank, Isa

FILE_SIZES: dict[Bank, int] = {"v": 256, "s": 102}


class Allocator:
    def __init__(self, isa: Isa, program: Program) -> None:
        self._isa, self._program = isa, program
        self._first: dict[Virtual, int] = {}
        self._holders: dict[Bank, dict[int, Virtual]] = {"v": {}, "s": {}}
        self._ops: list[MachineInstr] = []
        self._last = {vreg: n for n, op in enumerate(program.ops) for vreg in vregs(op.operands.values())}
        self._last |= dict.fromkeys(vregs(program.roots.values()), len(program.ops))

    def run(self) -> Program:
        program = self._program
        for vreg in self._last:
            if vreg.fixed is not None:
                self._take(vreg, vreg.fixed)
        arguments = vregs(program.arguments.values())
        for vreg in arguments:
            self._assign(vreg, None)
        self._free(vreg for vreg in arguments if vreg not in self._last)
        for index, op in enumerate(program.ops):
            self._step(index, op)
        return Program(self._placed(program.arguments), self._ops, self._placed(program.roots), program.mode)

    def _step(self, index: int, op: MachineInstr) -> None:
        real, operands = op.real, dict(op.operands)
        dying = [vreg for vreg in vregs(operands.values()) if self._last[vreg] == index]
        fresh = [vreg for vreg in vregs(operands[p.name] for p in real.outputs) if vreg not in self._first]
        if real.tied:
            operands[real.tied] = self._tie(op, dying)
        elif not real.early_clobber and all(vreg.size == 1 for vreg in fresh):
            # A one-word result is written after all sources are read, so it may reuse one. A wider one can't:
            # gfx1100's `v_mad_u64_u32` forwards its low half, and XNACK replays a load that is partly done.
            self._free(vreg for vreg in dying if vreg in self._first)
        for vreg in fresh:
            if vreg not in self._first:
                self._assign(vreg, op.origin)
        self._ops.append(MachineInstr(real, self._placed(operands), op.origin))
        self._free(dying)

    def _tie(self, op: MachineInstr, dying: list[Virtual]) -> Slice:
        """Give a tied result its input's registers if that dies here. Otherwise copy the input first."""
        real = op.real
        result, given = op.operands[real.outputs[0].name], op.operands[real.tied]
        assert isinstance(result, Slice) and isinstance(given, Slice)
        others = vregs(op.operands[desc.name] for desc in real.inputs if desc.name != real.tied)
        first = self._first[given.vreg] + given.start
        # A later use may need the result more strictly aligned than the input is.
        if given.vreg in dying and given.vreg not in others and first % result.vreg.align == 0:
            self._free([given.vreg])
            self._take(result.vreg, first)
            return result
        self._assign(result.vreg, op.origin)
        for to, word in zip(result.words, given.words, strict=True):
            copy = move(self._isa, to, result.bank, word, op.origin)
            self._ops.append(copy._replace(operands=self._placed(copy.operands)))
        return result

    def _assign(self, vreg: Virtual, origin: Instruction | None) -> None:
        holders, count = self._holders[vreg.bank], FILE_SIZES[vreg.bank]
        for first in range(0, count - vreg.size + 1, vreg.align):
            if not any(number in holders for number in range(first, first + vreg.size)):
                return self._take(vreg, first)
        kind = "vector" if vreg.bank == "v" else "scalar"
        raise CannotAssemble(
            f"out of {kind} registers: {len(holders)} of {count} hold live values, and a run of {vreg.size}"
            " is needed. patsel doesn't spill",
            origin,
        )

    def _take(self, vreg: Virtual, first: int) -> None:
        self._first[vreg] = first
        self._holders[vreg.bank] |= dict.fromkeys(range(first, first + vreg.size), vreg)

    def _free(self, unused: Iterable[Virtual]) -> None:
        for vreg in unused:
            holders = self._holders[vreg.bank]
            for number in range(self._first[vreg], self._first[vreg] + vreg.size):
                if holders.get(number) is vreg:
                    del holders[number]

    def _placed(self, operands: dict[str, MachineOperand]) -> dict[str, MachineOperand]:
        return {
            name: Register(each.bank, self._first[each.vreg] + each.start, each.size)
            if isinstance(each, Slice)
            else each
            for name, each in operands.items()
        }
