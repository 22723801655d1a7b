"""Checks, spells and encodes finished instructions. Each distinct operand is worked out once."""

from collections.abc import Iterable
from typing import NamedTuple

from patsel.dag.assembly import Line
from patsel.targets.amdgpu.asm.check import check, check_together, operand_fault
from patsel.targets.amdgpu.asm.code import MachineInstr, MachineOperand, bank_of
from patsel.targets.amdgpu.asm.encode import operand_bits
from patsel.targets.amdgpu.asm.isa import Isa, RealOperand
from patsel.targets.amdgpu.asm.modifiers import scattered
from patsel.targets.amdgpu.asm.syntax import Syntax

# An operand's text, its bits in their places, the literal that follows, and whether it is a scalar source.
_Piece = tuple[str, int, bytes, bool]
_Pieces = list[tuple[RealOperand, dict[MachineOperand, _Piece]]]


class _Form(NamedTuple):
    syntax: Syntax
    fixed: int
    modifiers: list[str]  # The only operands that another's piece depends on.
    pieces: dict[tuple[MachineOperand, ...], _Pieces]  # By the values of the modifiers.


class Printer:
    def __init__(self, isa: Isa) -> None:
        self._isa = isa
        self._forms: dict[tuple[str, ...], _Form] = {}

    def lines(self, ops: Iterable[MachineInstr]) -> list[Line]:
        known: dict[tuple[object, ...], tuple[str, bytes]] = {}
        lines, make = [], tuple.__new__  # A named tuple's own constructor takes twice as long.
        for op in ops:
            if (found := known.get(key := (op.real.pseudo, *op.operands, *op.operands.values()))) is None:
                found = known[key] = self._printed(scattered(op))
            lines.append(make(Line, (found[0], found[1], op.origin)))
        return lines

    def _printed(self, op: MachineInstr) -> tuple[str, bytes]:
        real, operands = op.real, op.operands
        if (form := self._forms.get(key := (real.pseudo, *operands))) is None:
            modifiers = [name for name in operands if name.endswith("_modifiers")]
            fixed = int.from_bytes(real.fixed, "little")
            form = self._forms[key] = _Form(Syntax(self._isa, real), fixed, modifiers, {})
        syntax, bits, modifiers, tables = form
        if (pieces := tables.get(values := tuple(map(operands.__getitem__, modifiers)))) is None:
            pieces = tables[values] = [(desc, {}) for desc in real.all_operands]
        texts, literal, scalars = [], b"", 0
        for desc, known in pieces:
            if (piece := known.get(operand := operands[desc.name])) is None:
                piece = known[operand] = self._piece(syntax, op, desc)
            texts.append(piece[0])
            bits |= piece[1]
            literal = piece[2] or literal
            scalars += piece[3]
        if scalars or real.tied or real.early_clobber:
            check_together(self._isa, op)
        encoding = bits.to_bytes(len(real.fixed), "little") + literal
        return syntax.statement(texts, encoding), encoding

    def _piece(self, syntax: Syntax, op: MachineInstr, desc: RealOperand) -> _Piece:
        if operand_fault(self._isa, op, desc):
            check(self._isa, op)  # It raises the instruction's first fault, whichever were checked before.
        is_scalar = desc in op.real.sources and bank_of(op.operands[desc.name]) != "v"
        return syntax.operand(op, desc), *operand_bits(self._isa, op, desc), is_scalar
