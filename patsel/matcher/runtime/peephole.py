"""Folds constants into the operands that take them, and emits equal instructions once, in linear time."""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from patsel.dag.code import Code, Instruction
from patsel.dag.sources import ConstantRange, SourceOperand
from patsel.matcher.runtime.emitter import PLAIN_COPY, Draft
from patsel.matcher.runtime.graph import Graph
from patsel.matcher.runtime.tables import Tables
from patsel.matcher.runtime.vertex import Def, DraftOperand, signed_bits

_RULE = attrgetter("rule")


class _Constant:
    __slots__ = ("bits", "is_scalar", "value")

    def __init__(self, value: int, bits: int, is_scalar: bool) -> None:
        self.value = value  # Signed.
        self.bits = bits
        self.is_scalar = is_scalar

    def part(self, offset: int, bits: int, is_scalar: bool) -> "_Constant":
        return _Constant(signed_bits(self.value >> offset & (1 << bits) - 1, bits), bits, is_scalar)


def _constant_of(operand: DraftOperand) -> _Constant | None:
    return operand.constant if isinstance(operand, Def) else None


def _original(operand: DraftOperand) -> DraftOperand:
    return operand.first or operand if isinstance(operand, Def) else operand


class Peephole:
    def __init__(self, tables: Tables, graph: Graph, answers: Mapping[str, int]) -> None:
        self._tables = tables
        self._graph = graph
        self._answers = answers
        self._may_drop = False  # Whether any instruction is a repeat or a constant.
        self._ranges: dict[tuple[str, int, int], ConstantRange | None] = {}  # By opcode, position and value.

    def run(self, code: list[Draft], roots: dict[str, DraftOperand]) -> Code:
        self._number_values(code)
        roots = {name: _original(each) for name, each in roots.items()}
        if self._may_drop:
            self._mark_needed(code, roots)
        return self._finished(code, roots)

    def _number_values(self, code: list[Draft]) -> None:
        """Gives the code its new operands, and marks its repeats."""
        steady = self._tables.steady
        firsts: dict[tuple[object, ...], Draft] = {}
        barrier = writer = first_writer = None  # `writer` is the last to write a physical register.
        for each in code:
            opcode, operands, node, first = each.opcode, each.operands, each.node, each
            info = PLAIN_COPY if opcode == "COPY" else each.info
            _, implicit_defs, implicit_uses, _, pure, is_barrier, copies, move, sources = info
            has_repeat = has_constant = has_register = False
            for operand in operands:
                if type(operand) is Def:
                    if operand.first:
                        has_repeat, operand = True, operand.first
                    if operand.constant:
                        has_constant = True
                elif type(operand) is str and operand not in steady and operand[:1] != "$":
                    has_register = True
            if has_repeat:
                operands = each.operands = (*map(_original, operands),)
            if has_constant and sources:
                operands = each.operands = self._folded(opcode, sources, operands)
            ordered = node.first_effect >= 0 or node.accesses or node.glue or node.glued_user
            if pure and not each.mem and (copies or not ordered):
                state: Draft | int | None = 0
                if (has_register or not steady.issuperset(implicit_uses)) and (
                    read := self._registers_read(each)
                ):
                    # Registers may overlap, so only the last writer of any says what they hold.
                    state = first_writer if writer and read.issubset(writer.info.implicit_defs) else writer
                # Later passes take an instruction's divergence from its node. A scalar move has none.
                divergent = node.divergent and not (move and move.is_scalar)
                first = firsts.setdefault((opcode, operands, barrier, state, divergent), each)
                if first is not each:
                    self._may_drop = each.is_repeat = True
                    for number, repeat in enumerate(each.defs):
                        repeat.first = first.defs[number]
                elif copies:
                    self._propagate(each)
            if each.register:
                writer, first_writer, is_barrier = each, first, each.register in steady
            elif implicit_defs:
                writer, first_writer = each, first
            if is_barrier:
                barrier = each

    def _registers_read(self, reader: Draft) -> set[str]:
        """The physical registers that may change without a barrier."""
        names = (each for each in reader.operands if isinstance(each, str) and each[:1] != "$")
        return {*names, *reader.info.implicit_uses} - self._tables.steady

    def _range(self, source: SourceOperand, value: int) -> ConstantRange | None:
        for each in source.constants:
            if each.low <= value <= each.high and each.has(value, self._answers):
                return each
        return None

    def _folded(
        self, opcode: str, sources: Sequence[SourceOperand], given: tuple[DraftOperand, ...]
    ) -> tuple[DraftOperand, ...]:
        operands, ranges = list(given), self._ranges
        for source in sources:
            constant = _constant_of(operands[position := source.position])
            if constant is None or constant.bits != source.bits:
                continue
            modifiers, value = operands[source.modifiers] if source.blocking else 0, constant.value
            if (key := (opcode, position, value)) not in ranges:
                ranges[key] = self._range(source, value)
            found = ranges[key]
            if not found or not isinstance(modifiers, int) or modifiers & source.blocking:
                continue
            if not found.is_literal or (
                constant.is_scalar and self._has_room(sources, operands, source, value)
            ):
                operands[position] = value
        return tuple(operands)

    def _has_room(
        self,
        sources: Sequence[SourceOperand],
        operands: Sequence[DraftOperand],
        wanted: SourceOperand,
        value: int,
    ) -> bool:
        """Whether the instruction needs no other literal. Operands of one kind can share one."""
        for source in sources:
            operand = operands[source.position]
            if not isinstance(operand, int):
                if operand in self._graph.addresses:
                    return False  # A symbol, which the linker makes a literal.
            elif operand != value or source.constants != wanted.constants:
                found = self._range(source, operand)
                if not found or found.is_literal:
                    return False
        return True

    def _propagate(self, copy: Draft) -> None:
        """Records the defs of a move or a subregister copy that are constants."""
        operands, parts = copy.operands, self._tables.subregisters
        info, whole = copy.info, _constant_of(first := operands[0])
        if move := info.move:
            if isinstance(first, int) and (
                move.takes_any or (info.sources and self._range(info.sources[0], first))
            ):
                whole = _Constant(first, move.bits, True)
            if whole and whole.bits == move.bits:
                size, is_scalar = move.bits // len(copy.defs), whole.is_scalar and move.is_scalar
                for number, each in enumerate(copy.defs):
                    each.constant = whole.part(number * size, size, is_scalar)
        elif copy.opcode == "REG_SEQUENCE" and len(operands) == 5:
            halves = {parts.get(str(operands[n + 1])): _constant_of(operands[n]) for n in (1, 3)}
            low, high = halves.get((0, 32)), halves.get((32, 32))
            if low and high and low.bits == high.bits == 32:
                value = high.value << 32 | low.value & 0xFFFFFFFF
                copy.defs[0].constant = _Constant(value, 64, low.is_scalar and high.is_scalar)
        elif copy.opcode == "EXTRACT_SUBREG" and whole:
            part = parts.get(str(operands[1]))
            if part and sum(part) <= whole.bits:
                copy.defs[0].constant = whole.part(*part, whole.is_scalar)
        self._may_drop |= any(each.constant for each in copy.defs)

    def _mark_needed(self, code: list[Draft], roots: Mapping[str, DraftOperand]) -> None:
        """A repeat or a constant stays only if something reads it. That may be a repeat's flag."""
        live = {each for each in roots.values() if isinstance(each, str)}  # Physical registers, among others.
        for root in roots.values():
            if isinstance(root, Def):
                root.is_read = True
        for each in reversed(code):
            defs, info = each.defs, each.info
            if each.is_repeat or (defs and defs[0].constant):
                each.is_needed = not live.isdisjoint(info.implicit_defs)
                for written in defs:
                    each.is_needed |= written.is_read
                if not each.is_needed:
                    continue
            if each.register or info.implicit_defs:
                live.difference_update((each.register,), info.implicit_defs)
            live.update(info.implicit_uses)
            for operand in each.operands:
                if type(operand) is Def:
                    operand.is_read = True
                elif type(operand) is str:
                    live.add(operand)

    def _finished(self, code: list[Draft], roots: Mapping[str, DraftOperand]) -> Code:
        """Names the defs. If none could be dropped, they keep the numbers that the emitter gave them.

        It empties `code` as it goes, so that the instructions take the memory of their drafts.
        """
        kept: list[Instruction] = []
        repeats, count, renumbers = [], 0, self._may_drop
        # A named tuple's own constructor is written in Python, and takes twice as long.
        rule_name, make = self._tables.rule_names.get, tuple.__new__
        code.reverse()
        while code:
            node = (each := code.pop()).node
            if each.is_needed:
                defs: tuple[str, ...] = (each.register,) if each.register else ()
                for written in each.defs:
                    written.name = f"%{count if renumbers else written.number}"
                    defs += (written.name,)
                    count += 1
                operands: list[Any] = []
                for operand in each.operands:
                    operands.append(operand.name if type(operand) is Def else operand)
                covers: tuple[str, ...] = ()
                for vertex in node.covers:
                    covers += (vertex.id,)
                info, rule = each.info, node.rule
                fields = (
                    each.opcode, defs, tuple(operands), rule, rule_name(rule, ""), covers,
                    info.implicit_defs, info.implicit_uses, each.mem,
                )  # fmt: skip
                kept.append(make(Instruction, fields))
            if each.is_repeat:
                defs = ()
                for written in each.defs:
                    defs += ((written.first or written).name,)
                repeats.append((len(kept), node.id, defs))
        named = {name: each.name if isinstance(each, Def) else each for name, each in roots.items()}
        return Code(kept, named, frozenset(map(_RULE, self._graph.order)) - {-1}, repeats or ())
