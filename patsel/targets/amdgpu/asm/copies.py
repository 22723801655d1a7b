"""Puts a value in consecutive registers of one bank, with the fewest moves.

The only moves are `s_mov`, `v_mov_b32` and `v_readfirstlane_b32`, into new registers. None of them
writes SCC, VCC or M0, so one may stand between any two instructions.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

from patsel.dag.code import Instruction
from patsel.targets.amdgpu.asm import sources
from patsel.targets.amdgpu.asm.code import (
    MachineInstr,
    MachineOperand,
    Slice,
    Undefined,
    Virtual,
    Word,
    Words,
    is_divergent,
    number_of,
)
from patsel.targets.amdgpu.asm.isa import Bank, Isa

# How many earlier copies of a word are looked at. This keeps the pass linear.
RECENT = 8


class Place(NamedTuple):
    """A request for a value in registers."""

    value: Words
    bank: Bank
    align: int = 1


def move(
    isa: Isa, to: MachineOperand, bank: Bank, word: MachineOperand, origin: Instruction | None
) -> MachineInstr:
    if bank == "v":
        return MachineInstr(isa.reals["V_MOV_B32_e32"], {"vdst": to, "src0": word}, origin)
    if isinstance(word, Slice) and word.bank == "v":
        return MachineInstr(isa.reals["V_READFIRSTLANE_B32"], {"vdst": to, "src0": word}, origin)
    return MachineInstr(isa.reals["S_MOV_B32"], {"sdst": to, "src0": word}, origin)


def moved(op: MachineInstr) -> tuple[Slice, Slice | int] | None:
    """The destination and the source, if `op` copies a word or a constant to a virtual register."""
    if op.real.pseudo not in ("V_MOV_B32_e32", "S_MOV_B32"):
        return None
    to, source = op.operands[op.real.outputs[0].name], op.operands["src0"]
    return (to, source) if isinstance(to, Slice) and isinstance(source, Slice | int) else None


class Copies:
    def __init__(self, isa: Isa, ops: list[MachineInstr], reuse: bool) -> None:
        """Moves are added to `ops`. With `reuse`, a copy serves later readers too, and so lives longer."""
        self._isa, self._ops, self._reuse = isa, ops, reuse
        self._contents: dict[Virtual, Words] = {}
        self._holders: defaultdict[tuple[Word, Bank], list[Slice]] = defaultdict(list)
        self._zeroed: dict[Slice, Undefined] = {}
        self._seen: Counter[Undefined] = Counter()

    def existing(self, place: Place) -> Slice | None:
        value, bank, align = place
        first = value[0]
        own = [first] if isinstance(first, Slice) and first.bank == bank else []
        for word in own + self._holders.get((first, bank), [])[: -RECENT - 1 : -1]:
            found = Slice(word.vreg, word.start, len(value))
            held = found.words if word is first else self._contents[word.vreg][word.start :][: len(value)]
            if held == value and (word.start + (word.vreg.fixed or 0)) % align == 0:
                return found
        return None

    def cost(self, place: Place) -> int:
        """In half moves: one within a bank is often coalesced, and that of an undefined word dropped."""
        if self.existing(place):
            return 0
        if self._pair(place):
            return 2
        return sum(
            1 if isinstance(word, Undefined) or (isinstance(word, Slice) and word.bank == place.bank) else 2
            for word in place.value
        )

    def placed(self, place: Place, origin: Instruction | None) -> Slice:
        found = self.existing(place) or self._copy(place, origin)
        found.vreg.align = max(found.vreg.align, place.align)
        return found

    def note_zero(self, value: Words) -> None:
        """Record that a reader got 0 for the undefined words of `value`."""
        self._seen.update(word for word in value if isinstance(word, Undefined))

    def free_words(self) -> set[Slice]:
        """The registers that are the only place where an undefined word was given a value."""
        return {word for word, undefined in self._zeroed.items() if self._seen[undefined] == 1}

    def _pair(self, place: Place) -> MachineInstr | None:
        """The move, still without its result, if one sets both words."""
        number = number_of(place.value)
        if place.bank == "v" or len(place.value) != 2 or number is None:
            return None
        op = MachineInstr(self._isa.reals["S_MOV_B64"], {"src0": number}, None)
        if any(isinstance(word, Undefined) for word in place.value):
            return None  # That word may need no move at all.
        return op if sources.takes(self._isa, op, op.real.inputs[0], number) else None

    def _copy(self, place: Place, origin: Instruction | None) -> Slice:
        value, bank, _ = place
        size = len(value)
        made = Slice(Virtual(bank, size, self._isa.alignment(bank, size), is_divergent(value)), 0, size)
        self.note_zero(value)
        if pair := self._pair(place):
            self._ops.append(MachineInstr(pair.real, {**pair.operands, "sdst": made}, origin))
        for to, word in zip(made.words, value, strict=True):
            if isinstance(word, Undefined):
                self._zeroed[to] = word
            if not pair:
                self._ops.append(
                    move(self._isa, to, bank, 0 if isinstance(word, Undefined) else word, origin)
                )
            if self._reuse:
                self._holders[word, bank].append(to)
        self._contents[made.vreg] = value
        return made
