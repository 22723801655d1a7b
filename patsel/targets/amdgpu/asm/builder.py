"""Emits real instructions, with the moves that make their operands legal.

The only moves are `s_mov_b32`, `v_mov_b32` and `v_readfirstlane_b32`, into new registers. None of them
writes SCC, VCC or M0, so one may stand between any two instructions.
"""

from collections.abc import Iterable, Mapping, Sequence

from patsel.dag.assembly import CannotAssemble, IllegalOperand
from patsel.dag.code import Instruction
from patsel.targets.amdgpu.asm import code, sources
from patsel.targets.amdgpu.asm.code import SPECIAL, MachineInstr, MachineOperand, Slice, Virtual, Words, vregs
from patsel.targets.amdgpu.asm.isa import Bank, Isa, Real, RealOperand
from patsel.targets.amdgpu.subtargets import GFX10

# A string is a special register, and a number an immediate.
BuilderInput = Words | str | int


def move(
    isa: Isa, to: MachineOperand, bank: Bank, word: MachineOperand, origin: Instruction | None
) -> MachineInstr:
    if bank == "v":
        return MachineInstr(isa.reals["V_MOV_B32_e32"], {"vdst": to, "src0": word}, origin)
    if isinstance(word, Slice) and word.bank == "v":
        return MachineInstr(isa.reals["V_READFIRSTLANE_B32"], {"vdst": to, "src0": word}, origin)
    return MachineInstr(isa.reals["S_MOV_B32"], {"sdst": to, "src0": word}, origin)


def _is_divergent(value: object) -> bool:
    words = value if isinstance(value, tuple) else ()
    return any(isinstance(word, Slice) and word.bank == "v" and word.vreg.divergent for word in words)


class Builder:
    def __init__(self, isa: Isa) -> None:
        self.isa = isa
        self.ops: list[MachineInstr] = []
        self.origin: Instruction | None = None
        self.divergent = False  # Whether the DAG node being lowered is divergent.
        self._copies: dict[tuple[Words, Bank, int], Slice] = {}
        self._moved: set[Virtual] = set()

    def finished(self, roots: Iterable[MachineOperand]) -> list[MachineInstr]:
        """The code, without the copies that legalizing an operand later made unnecessary."""
        needed = set(vregs(roots))
        live = []
        for op in reversed(self.ops):
            written = set(vregs(op.operands[desc.name] for desc in op.real.outputs))
            if written.isdisjoint(self._moved) or written <= needed:
                needed.update(vregs(op.operands[desc.name] for desc in op.real.inputs))
                live.append(op)
        return live[::-1]

    def new(self, bank: Bank, size: int, divergent: bool = False) -> Slice:
        return Slice(Virtual(bank, size, self.isa.alignment(bank, size), divergent), 0, size)

    def real(self, opcode: str) -> Real:
        isa = self.isa
        real = isa.reals.get(opcode)
        if real is None:
            raise CannotAssemble(f"the library has no encoding of {opcode} for {isa.processor}", self.origin)
        if real.wave not in (0, isa.wave):
            raise CannotAssemble(f"{opcode} needs waves of {real.wave}, not of {isa.wave}", self.origin)
        return real

    def value(self, given: BuilderInput, size: int) -> Words:
        """An input as `size` words. A special register may be overwritten later, so it is copied now."""
        if isinstance(given, int) or given == "SGPR_NULL":
            return code.constant(given if isinstance(given, int) else 0, size)
        if isinstance(given, str):
            given = self._copy(SPECIAL[given][:size], "s").words
        return code.resized(given, size)

    def _copy(self, words: tuple[MachineOperand, ...], bank: Bank) -> Slice:
        made = self.new(bank, len(words), _is_divergent(words))
        self._moved.add(made.vreg)
        self.ops += [
            move(self.isa, to, bank, w, self.origin) for to, w in zip(made.words, words, strict=True)
        ]
        return made

    def placed(self, value: Words, bank: Bank, align: int) -> Slice:
        """The value in consecutive, aligned registers of `bank`. It is copied only if necessary."""
        first = value[0]
        found = Slice(first.vreg, first.start, len(value)) if isinstance(first, Slice) else None
        if not (found and found.bank == bank and found.words == value) or (
            (found.start + (found.vreg.fixed or 0)) % align
        ):
            key = value, bank, align
            found = self._copies.get(key) or self._copy(value, bank)
            # Reusing a one-word copy would hold a register just to save one move.
            if len(value) > 1:
                self._copies[key] = found
        found.vreg.align = max(found.vreg.align, align)
        return found

    def scalar(self, value: Words, align: int, opcode: str, name: str) -> Slice:
        if _is_divergent(value):
            fault = "is divergent, but must be in scalar registers, which takes a loop over the lanes"
            raise IllegalOperand(opcode, name, fault, self.origin)
        return self.placed(value, "s", align)

    def emit(
        self, real: Real, inputs: Mapping[str, BuilderInput], results: Sequence[Slice | str] = ()
    ) -> list[Slice | str]:
        """Emit `real`. The first outputs go to `results`, the rest to new registers. Unset fields are 0."""
        op = MachineInstr(real, {}, self.origin)
        for desc in real.inputs:
            op.operands[desc.name] = self._operand(op, desc, inputs.get(desc.name, 0))
        while too_many := sources.excess(self.isa, op):
            desc, fault = too_many
            if desc.banks == ("s",) and not isinstance(op.operands[desc.name], int):
                raise op.breach(desc.name, fault)
            value = self.value(inputs[desc.name], self.isa.size(desc))
            op.operands[desc.name] = self._in(op, desc, value, desc.banks[0])
        divergent = self.divergent or any(map(_is_divergent, inputs.values()))
        made = [*results, *(self.new(p.banks[0], self.isa.size(p)) for p in real.outputs[len(results) :])]
        for desc, result in zip(real.outputs, made, strict=True):
            op.operands[desc.name] = result
            if isinstance(result, Slice):
                result.vreg.divergent |= divergent
        self.ops.append(op)
        return made

    def _in(self, op: MachineInstr, desc: RealOperand, value: Words, bank: Bank) -> Slice:
        align = self.isa.alignment_in(op.real, desc, bank)
        if bank == "s":
            return self.scalar(value, align, op.real.pseudo, desc.name)
        return self.placed(value, bank, align)

    def _operand(self, op: MachineInstr, desc: RealOperand, given: BuilderInput) -> MachineOperand:
        if not desc.banks:
            if not isinstance(given, int):
                raise op.breach(desc.name, "must be an immediate, but is a register")
            return given
        size = self.isa.size(desc)
        if given == "SGPR_NULL" and desc.name == "soffset" and self.isa.level >= GFX10:
            return "SGPR_NULL"
        if isinstance(given, str) and given != "SGPR_NULL" and desc.constants and len(SPECIAL[given]) == size:
            return given
        value = self.value(sources.extended(op.real, desc, given) if isinstance(given, int) else given, size)
        registers = [word for word in value if isinstance(word, Slice)]
        number = sum(word << 32 * index for index, word in enumerate(value) if isinstance(word, int))
        if not registers and sources.takes(self.isa, op, desc, number):
            return number
        scalar = registers and all(word.bank == "s" for word in registers) and "s" in desc.banks
        return self._in(op, desc, value, "s" if scalar else desc.banks[0])
