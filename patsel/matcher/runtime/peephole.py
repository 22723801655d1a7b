"""Folds constants into the operands that take them, and emits equal instructions once, in linear time."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from patsel.dag.code import Code, CodeOperand, Instruction
from patsel.dag.model import ARG
from patsel.dag.sources import ConstantRange, SourceOperand
from patsel.matcher.runtime.graph import Graph
from patsel.matcher.runtime.tables import InstructionInfo, Tables
from patsel.matcher.runtime.vertex import signed_bits

_PLAIN_COPY = InstructionInfo(1)


class _Constant(NamedTuple):
    value: int  # Signed.
    bits: int
    is_scalar: bool

    def part(self, offset: int, bits: int, is_scalar: bool) -> "_Constant":
        return _Constant(signed_bits(self.value >> offset & (1 << bits) - 1, bits), bits, is_scalar)


class Peephole:
    def __init__(self, tables: Tables, graph: Graph, answers: Mapping[str, int]) -> None:
        self._tables = tables
        self._nodes = graph.nodes
        self._answers = answers
        self._constants: dict[CodeOperand, _Constant] = {}  # By def.
        self._renamed: dict[CodeOperand, str] = {}  # From the def of a repeat to that of its first instance.
        self._plain: set[CodeOperand] = set(
            tables.steady
        )  # Operands that are known to be no changing register.

    def run(self, code: Code) -> Code:
        instructions, repeats, folded = self._number_values(code.instructions)
        if not repeats and not folded:
            return code
        roots = {name: self._renamed.get(each, each) for name, each in code.roots.items()}
        return self._renumbered(
            instructions, self._needed(instructions, repeats, roots), repeats, roots, code
        )

    def _number_values(self, given: list[Instruction]) -> tuple[list[Instruction], set[int], bool]:
        """The code with new operands, the positions of its repeats, and whether it has any constant."""
        code, repeats, renamed, constants = [], set(), self._renamed, self._constants
        layouts, steady, plain = self._tables.layouts, self._tables.steady, self._plain
        firsts: dict[tuple[object, ...], int] = {}
        barrier = writer = first_writer = -1  # `writer` is the last to write a physical register.
        for position, each in enumerate(given):
            info = _PLAIN_COPY if each.opcode == "COPY" else layouts[each.opcode]
            operands = each.operands
            if not renamed.keys().isdisjoint(operands):
                operands = tuple(map(renamed.get, operands, operands))
            if info.sources and not constants.keys().isdisjoint(operands):
                operands = self._folded(info.sources, operands)
            if operands is not each.operands:
                each = tuple.__new__(Instruction, (*each[:2], operands, *each[3:]))
            code.append(each)
            first, node = position, self._nodes[each.covers[0]]
            ordered = node.first_effect >= 0 or node.accesses or node.glue or node.glued_user
            if info.pure and not each.mem and (info.copies or not ordered):
                state = None
                is_plain = plain.issuperset(operands) and steady.issuperset(each.implicit_uses)
                if not is_plain and (read := self._registers_read(each)):
                    # Registers may overlap, so only the last writer of any says what they hold.
                    is_known = writer >= 0 and read.issubset(code[writer].implicit_defs)
                    state = first_writer if is_known else writer
                # Later passes take an instruction's divergence from its node. A scalar move has none.
                divergent = node.divergent and not (info.move and info.move.is_scalar)
                first = firsts.setdefault((each.opcode, operands, barrier, state, divergent), position)
                if first != position:
                    repeats.add(position)
                    renamed.update(zip(each.defs, code[first].defs, strict=True))
                elif info.copies:
                    self._propagate(info, each)
            target = each.defs[0] if each.defs and each.defs[0][0] != "%" else ""
            if not target:
                plain.update(each.defs)
            if each.implicit_defs or target:
                writer, first_writer = position, first
            if info.barrier or target in steady:
                barrier = position
        return code, repeats, bool(constants)

    def _registers_read(self, reader: Instruction) -> set[CodeOperand]:
        self._plain.update(each for each in reader.operands if isinstance(each, int) or each[0] == "$")
        return {*reader.operands, *reader.implicit_uses} - self._plain

    def _range(self, source: SourceOperand, value: int) -> ConstantRange | None:
        for each in source.constants:
            if each.low <= value <= each.high and each.has(value, self._answers):
                return each
        return None

    def _folded(
        self, sources: Sequence[SourceOperand], given: tuple[CodeOperand, ...]
    ) -> tuple[CodeOperand, ...]:
        operands = list(given)
        for source in sources:
            constant = self._constants.get(operands[source.position])
            if not constant or constant.bits != source.bits:
                continue
            modifiers = operands[source.modifiers] if source.blocking else 0
            found = self._range(source, value := constant.value)
            if not found or not isinstance(modifiers, int) or modifiers & source.blocking:
                continue
            if not found.is_literal or (
                constant.is_scalar and self._has_room(sources, operands, source, value)
            ):
                operands[source.position] = value
        return tuple(operands)

    def _has_room(
        self,
        sources: Sequence[SourceOperand],
        operands: Sequence[CodeOperand],
        wanted: SourceOperand,
        value: int,
    ) -> bool:
        """Whether the instruction needs no other literal. Operands of one kind can share one."""
        for source in sources:
            operand = operands[source.position]
            if isinstance(operand, str):
                if operand[0] == "$" and self._nodes[operand[1:]].opcode != ARG:
                    return False  # A symbol, which the linker makes a literal.
            elif operand != value or source.constants != wanted.constants:
                found = self._range(source, operand)
                if not found or found.is_literal:
                    return False
        return True

    def _propagate(self, info: InstructionInfo, copy: Instruction) -> None:
        """Records the defs of a move or a subregister copy that are constants."""
        constants, operands, parts = self._constants, copy.operands, self._tables.subregisters
        whole = constants.get(first := operands[0])
        if move := info.move:
            if isinstance(first, int) and (
                move.takes_any or (info.sources and self._range(info.sources[0], first))
            ):
                whole = _Constant(first, move.bits, True)
            if whole and whole.bits == move.bits:
                size, is_scalar = move.bits // len(copy.defs), whole.is_scalar and move.is_scalar
                constants.update((d, whole.part(n * size, size, is_scalar)) for n, d in enumerate(copy.defs))
        elif copy.opcode == "REG_SEQUENCE" and len(operands) == 5:
            halves = {parts.get(str(operands[n + 1])): constants.get(operands[n]) for n in (1, 3)}
            low, high = halves.get((0, 32)), halves.get((32, 32))
            if low and high and low.bits == high.bits == 32:
                value = high.value << 32 | low.value & 0xFFFFFFFF
                constants[copy.defs[0]] = _Constant(value, 64, low.is_scalar and high.is_scalar)
        elif copy.opcode == "EXTRACT_SUBREG" and whole:
            part = parts.get(str(operands[1]))
            if part and sum(part) <= whole.bits:
                constants[copy.defs[0]] = whole.part(*part, whole.is_scalar)

    def _needed(
        self, code: list[Instruction], repeats: set[int], roots: Mapping[str, CodeOperand]
    ) -> list[bool]:
        """A repeat or a constant stays only if something reads it. That may be a repeat's flag."""
        live = set(roots.values())
        needed = [False] * len(code)
        for position in reversed(range(len(code))):
            each = code[position]
            written = each.defs + each.implicit_defs
            optional = position in repeats or (each.defs and each.defs[0] in self._constants)
            if not optional or not live.isdisjoint(written):
                needed[position] = True
                live.difference_update(written)
                live.update(each.operands, each.implicit_uses)
        return needed

    def _renumbered(
        self,
        code: list[Instruction],
        needed: list[bool],
        repeats: set[int],
        roots: Mapping[str, CodeOperand],
        given: Code,
    ) -> Code:
        names: dict[CodeOperand, str] = {}
        kept: list[Instruction] = []
        shared = []
        for position, each in enumerate(code):
            if needed[position]:
                for name in each.defs:
                    if name[0] == "%":
                        names[name] = f"%{len(names)}"
                defs = tuple(map(names.get, each.defs, each.defs))
                operands = tuple(map(names.get, each.operands, each.operands))
                kept.append(tuple.__new__(Instruction, (each.opcode, defs, operands, *each[3:])))
            if position in repeats:
                firsts = tuple([names.get(self._renamed[name], "") for name in each.defs])
                shared.append((len(kept), each.covers[0], firsts))
        return Code(kept, {name: names.get(each, each) for name, each in roots.items()}, given.rules, shared)
