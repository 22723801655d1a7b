"""Folds constants into the operands that take them, and emits equal instructions once, in linear time."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

from patsel.dag.code import Code, CodeOperand, Instruction
from patsel.dag.model import ARG
from patsel.dag.sources import ConstantRange, SourceOperand
from patsel.matcher.runtime.emitter import PLAIN_COPY, Draft
from patsel.matcher.runtime.graph import Graph
from patsel.matcher.runtime.tables import Tables
from patsel.matcher.runtime.vertex import signed_bits

_RULE = attrgetter("rule")


class _Constant:
    __slots__ = ("bits", "is_scalar", "value")

    def __init__(self, value: int, bits: int, is_scalar: bool) -> None:
        self.value = value  # Signed.
        self.bits = bits
        self.is_scalar = is_scalar

    def part(self, offset: int, bits: int, is_scalar: bool) -> "_Constant":
        return _Constant(signed_bits(self.value >> offset & (1 << bits) - 1, bits), bits, is_scalar)


class Peephole:
    def __init__(self, tables: Tables, graph: Graph, answers: Mapping[str, int]) -> None:
        self._tables = tables
        self._graph = graph
        self._answers = answers
        self._constants: dict[CodeOperand, _Constant] = {}  # By def.
        self._renamed: dict[CodeOperand, str] = {}  # From the def of a repeat to that of its first instance.
        self._plain: set[CodeOperand] = set(tables.steady)  # Operands known to be no changing register.
        self._ranges: dict[tuple[str, int, int], ConstantRange | None] = {}  # By opcode, position and value.

    def run(self, code: list[Draft], roots: dict[str, CodeOperand]) -> Code:
        if not self._number_values(code) and not self._constants:
            return self._finished(code, roots, renumber=False)
        roots = {name: self._renamed.get(each, each) for name, each in roots.items()}
        self._mark_needed(code, roots)
        return self._finished(code, roots, renumber=True)

    def _number_values(self, code: list[Draft]) -> bool:
        """Gives the code its new operands, and marks its repeats. Returns whether it has any."""
        renamed, steady, plain = self._renamed, self._tables.steady, self._plain
        has_no_repeat, has_no_constant = renamed.keys().isdisjoint, self._constants.keys().isdisjoint
        firsts: dict[tuple[object, ...], Draft] = {}
        barrier = writer = first_writer = None  # `writer` is the last to write a physical register.
        found = False
        for each in code:
            opcode, operands, node, first = each.opcode, each.operands, each.node, each
            info = PLAIN_COPY if opcode == "COPY" else each.info
            _, implicit_defs, implicit_uses, _, pure, is_barrier, copies, move, sources = info
            if not has_no_repeat(operands):
                operands = each.operands = (*map(renamed.get, operands, operands),)
            if sources and not has_no_constant(operands):
                operands = each.operands = self._folded(opcode, sources, operands)
            ordered = node.first_effect >= 0 or node.accesses or node.glue or node.glued_user
            if pure and not each.mem and (copies or not ordered):
                state: Draft | int | None = 0
                is_plain = plain.issuperset(operands) and steady.issuperset(implicit_uses)
                if not is_plain and (read := self._registers_read(each)):
                    # Registers may overlap, so only the last writer of any says what they hold.
                    state = first_writer if writer and read.issubset(writer.info.implicit_defs) else writer
                # Later passes take an instruction's divergence from its node. A scalar move has none.
                divergent = node.divergent and not (move and move.is_scalar)
                first = firsts.setdefault((opcode, operands, barrier, state, divergent), each)
                if first is not each:
                    found = each.is_repeat = True
                    for number, name in enumerate(each.defs):
                        renamed[name] = first.defs[number]
                elif copies:
                    self._propagate(each)
            if opcode == "COPY" and each.defs and each.defs[0][0] != "%":
                writer, first_writer, is_barrier = each, first, each.defs[0] in steady
            else:
                plain.update(each.defs)
                if implicit_defs:
                    writer, first_writer = each, first
            if is_barrier:
                barrier = each
        return found

    def _registers_read(self, reader: Draft) -> set[CodeOperand]:
        self._plain.update([each for each in reader.operands if isinstance(each, int) or each[0] == "$"])
        return {*reader.operands, *reader.info.implicit_uses} - self._plain

    def _range(self, source: SourceOperand, value: int) -> ConstantRange | None:
        for each in source.constants:
            if each.low <= value <= each.high and each.has(value, self._answers):
                return each
        return None

    def _folded(
        self, opcode: str, sources: Sequence[SourceOperand], given: tuple[CodeOperand, ...]
    ) -> tuple[CodeOperand, ...]:
        operands, constants, ranges = list(given), self._constants, self._ranges
        for source in sources:
            constant = constants.get(operands[position := source.position])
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
        operands: Sequence[CodeOperand],
        wanted: SourceOperand,
        value: int,
    ) -> bool:
        """Whether the instruction needs no other literal. Operands of one kind can share one."""
        for source in sources:
            operand = operands[source.position]
            if isinstance(operand, str):
                if operand[0] == "$" and self._graph.nodes[operand[1:]].opcode != ARG:
                    return False  # A symbol, which the linker makes a literal.
            elif operand != value or source.constants != wanted.constants:
                found = self._range(source, operand)
                if not found or found.is_literal:
                    return False
        return True

    def _propagate(self, copy: Draft) -> None:
        """Records the defs of a move or a subregister copy that are constants."""
        constants, operands, parts = self._constants, copy.operands, self._tables.subregisters
        info, whole = copy.info, constants.get(first := operands[0])
        if move := info.move:
            if isinstance(first, int) and (
                move.takes_any or (info.sources and self._range(info.sources[0], first))
            ):
                whole = _Constant(first, move.bits, True)
            if whole and whole.bits == move.bits:
                size, is_scalar = move.bits // len(copy.defs), whole.is_scalar and move.is_scalar
                for number, name in enumerate(copy.defs):
                    constants[name] = whole.part(number * size, size, is_scalar)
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

    def _mark_needed(self, code: list[Draft], roots: Mapping[str, CodeOperand]) -> None:
        """A repeat or a constant stays only if something reads it. That may be a repeat's flag."""
        live, constants = set(roots.values()), self._constants
        for each in reversed(code):
            defs, info = each.defs, each.info
            written = defs + info.implicit_defs
            if (each.is_repeat or (defs and defs[0] in constants)) and live.isdisjoint(written):
                each.is_needed = False
            else:
                live.difference_update(written)
                live.update(each.operands, info.implicit_uses)

    def _finished(self, code: list[Draft], roots: Mapping[str, CodeOperand], renumber: bool) -> Code:
        names: dict[CodeOperand, str] = {}
        kept: list[Instruction] = []
        repeats = []
        # A named tuple's own constructor is written in Python, and takes twice as long.
        new_name, rule_name, make = names.get, self._tables.rule_names.get, tuple.__new__
        for each in code:
            node, defs = each.node, each.defs
            if each.is_needed:
                operands, info, rule = each.operands, each.info, node.rule
                if renumber:
                    defs = ()
                    for name in each.defs:
                        if name[0] == "%":
                            names[name] = f"%{len(names)}"
                        defs += (new_name(name, name),)
                    operands = (*map(new_name, operands, operands),)
                covers: tuple[str, ...] = ()
                for vertex in node.covers:
                    covers += (vertex.id,)
                fields = (
                    each.opcode, defs, operands, rule, rule_name(rule, ""), covers,
                    info.implicit_defs, info.implicit_uses, each.mem,
                )  # fmt: skip
                kept.append(make(Instruction, fields))
            if each.is_repeat:
                defs = ()
                for name in each.defs:
                    defs += (new_name(self._renamed[name], ""),)
                repeats.append((len(kept), node.id, defs))
        rules = frozenset(map(_RULE, self._graph.order)) - {-1}
        return Code(kept, {name: new_name(each, each) for name, each in roots.items()}, rules, repeats or ())
