"""Emits real instructions, with the moves that make their operands legal.

The only moves are `s_mov_b32`, `v_mov_b32` and `v_readfirstlane_b32`, into new registers. None of them
writes SCC, VCC or M0, so one may stand between any two instructions.
"""

from collections.abc import Iterable, Mapping, Sequence

from patsel.dag.assembly import CannotAssemble, IllegalOperand
from patsel.dag.code import Instruction
from patsel.targets.amdgpu.asm import sources
from patsel.targets.amdgpu.asm.code import (
    SPECIAL,
    MachineInstr,
    MachineOperand,
    Slice,
    Value,
    Virtual,
    constant,
    fitted,
    homes,
)
from patsel.targets.amdgpu.asm.isa import Bank, Isa, Real, RealOperand
from patsel.targets.amdgpu.subtargets import GFX10

# A string is a special register, and a number an immediate.
Input = Value | str | int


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
    return any(isinstance(word, Slice) and word.bank == "v" and word.home.divergent for word in words)


class Builder:
    def __init__(self, isa: Isa) -> None:
        self.isa = isa
        self.ops: list[MachineInstr] = []
        self.origin: Instruction | None = None
        self.divergent = False  # Whether the node in hand is.
        self._copies: dict[tuple[Value, Bank, int], Slice] = {}
        self._moved: set[Virtual] = set()

    def finished(self, roots: Iterable[MachineOperand]) -> list[MachineInstr]:
        """The code, without the copies that were made for an operand that then had to go elsewhere."""
        needed = set(homes(roots))
        kept = []
        for op in reversed(self.ops):
            written = set(homes(op.operands[port.name] for port in op.real.outputs))
            if written.isdisjoint(self._moved) or written <= needed:
                needed.update(homes(op.operands[port.name] for port in op.real.inputs))
                kept.append(op)
        return kept[::-1]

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

    def value(self, given: Input, size: int) -> Value:
        """A special register may change later, so it is copied now."""
        if isinstance(given, int) or given == "SGPR_NULL":
            return constant(given if isinstance(given, int) else 0, size)
        if isinstance(given, str):
            given = self._copy(SPECIAL[given][:size], "s").words
        return fitted(given, size)

    def _copy(self, words: tuple[MachineOperand, ...], bank: Bank) -> Slice:
        made = self.new(bank, len(words), _is_divergent(words))
        self._moved.add(made.home)
        self.ops += [
            move(self.isa, to, bank, w, self.origin) for to, w in zip(made.words, words, strict=True)
        ]
        return made

    def placed(self, value: Value, bank: Bank, align: int) -> Slice:
        """The value in consecutive registers: where it is, if that will do."""
        first = value[0]
        found = Slice(first.home, first.start, len(value)) if isinstance(first, Slice) else None
        if not (found and found.bank == bank and found.words == value) or (
            (found.start + (found.home.fixed or 0)) % align
        ):
            key = value, bank, align
            found = self._copies.get(key) or self._copy(value, bank)
            # Keeping a single word for later would cost a register to save one move.
            if len(value) > 1:
                self._copies[key] = found
        found.home.align = max(found.home.align, align)
        return found

    def scalar(self, value: Value, align: int, opcode: str, name: str) -> Slice:
        if _is_divergent(value):
            fault = "is divergent, but must be in scalar registers, which takes a loop over the lanes"
            raise IllegalOperand(opcode, name, fault, self.origin)
        return self.placed(value, "s", align)

    def emit(
        self, real: Real, inputs: Mapping[str, Input], results: Sequence[Slice | str] = ()
    ) -> list[Slice | str]:
        """`results` are where the first outputs go; the others get new registers. A field not given is 0."""
        op = MachineInstr(real, {}, self.origin)
        for port in real.inputs:
            op.operands[port.name] = self._operand(op, port, inputs.get(port.name, 0))
        while too_many := sources.excess(self.isa, op):
            port, fault = too_many
            if port.banks == ("s",) and not isinstance(op.operands[port.name], int):
                raise op.breach(port.name, fault)
            value = self.value(inputs[port.name], self.isa.size(port))
            op.operands[port.name] = self._in(op, port, value, port.banks[0])
        divergent = self.divergent or any(map(_is_divergent, inputs.values()))
        made = [*results, *(self.new(p.banks[0], self.isa.size(p)) for p in real.outputs[len(results) :])]
        for port, result in zip(real.outputs, made, strict=True):
            op.operands[port.name] = result
            if isinstance(result, Slice):
                result.home.divergent |= divergent
        self.ops.append(op)
        return made

    def _in(self, op: MachineInstr, port: RealOperand, value: Value, bank: Bank) -> Slice:
        align = self.isa.alignment_in(op.real, port, bank)
        if bank == "s":
            return self.scalar(value, align, op.real.pseudo, port.name)
        return self.placed(value, bank, align)

    def _operand(self, op: MachineInstr, port: RealOperand, given: Input) -> MachineOperand:
        if not port.banks:
            if not isinstance(given, int):
                raise op.breach(port.name, "must be an immediate, but is a register")
            return given
        size = self.isa.size(port)
        if given == "SGPR_NULL" and port.name == "soffset" and self.isa.level >= GFX10:
            return "SGPR_NULL"
        if isinstance(given, str) and given != "SGPR_NULL" and port.constants and len(SPECIAL[given]) == size:
            return given
        value = self.value(sources.extended(op.real, port, given) if isinstance(given, int) else given, size)
        registers = [word for word in value if isinstance(word, Slice)]
        number = sum(word << 32 * index for index, word in enumerate(value) if isinstance(word, int))
        if not registers and sources.takes(self.isa, op, port, number):
            return number
        scalar = registers and all(word.bank == "s" for word in registers) and "s" in port.banks
        return self._in(op, port, value, "s" if scalar else port.banks[0])
