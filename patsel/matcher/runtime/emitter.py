"""Runs the actions of the chosen rules, in an order that keeps effects, glue and flags intact."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from patsel.dag.model import Memory
from patsel.matcher.runtime.graph import Graph
from patsel.matcher.runtime.tables import InstructionInfo, Stuck, Tables
from patsel.matcher.runtime.vertex import NO_VERTEX, Def, DraftOperand, Vertex

PLAIN_COPY = InstructionInfo(1)
_OPEN, _DONE = 1, 2
_NOT_ADJACENT = "it can't be kept next to the node that it is glued to"
_WRONG_CARRY = "the node that it is glued to leaves its carry in another register"
_NOT_LAST = "a branch and its glue must end the block, but another node comes after this one"
_CIRCULAR = "its rule needs the value that it computes"


class Draft:
    """An instruction that the peephole pass may still change or drop. `node` is the root of its match."""

    __slots__ = ("defs", "info", "is_needed", "is_repeat", "mem", "node", "opcode", "operands", "register")

    def __init__(
        self,
        opcode: str,
        info: InstructionInfo,
        defs: tuple[Def, ...],
        operands: tuple[DraftOperand, ...],
        node: Vertex,
    ) -> None:
        self.opcode = opcode
        self.info = info
        self.defs = defs
        self.operands = operands
        self.node = node
        self.register = ""  # The physical register that a COPY with no def writes.
        self.mem: Memory | None = None
        self.is_repeat = False
        self.is_needed = True


def _copy(to: Def | str, source: DraftOperand, node: Vertex) -> Draft:
    copy = Draft("COPY", PLAIN_COPY, (), (source,), node)
    if isinstance(to, str):
        copy.register = to
    else:
        copy.defs = (to,)
    return copy


class _PendingRoot(NamedTuple):
    """A match's root instruction and register copies, deferred so that a glued group's roots are adjacent."""

    node: Vertex
    setters: list[tuple[str, Draft]]
    root: Draft | None
    flags: list[tuple[Vertex, str]]  # The results that the root leaves in physical registers.


def _group(node: Vertex) -> list[Vertex]:
    """The nodes that are glued to this one, first to last."""
    while node.glue:
        node = node.glue
    group = [node]
    while (user := group[-1].glued_user) and user.action:
        group.append(user)
    return group


def _passes_carry(producer: InstructionInfo, consumer: InstructionInfo) -> bool:
    """Whether the consumer reads the carry where the producer left it: in its first implicit def."""
    made, taken, uses = producer.implicit_defs, consumer.implicit_defs, consumer.implicit_uses
    return not made or not taken or taken[0] not in uses or made[0] in uses


class Emitter:
    def __init__(self, tables: Tables, graph: Graph, selector: object) -> None:
        self._tables = tables
        self._layouts = tables.layouts
        self._graph = graph
        self._selector = selector
        self._code: list[Draft] = []
        self._defs = 0
        self._read: set[str] = set()  # The registers that instructions with an effect use implicitly.
        self._origin = NO_VERTEX  # The root of the match that is being emitted.
        self._results: Sequence[int | str] = ()

    def emit(self, opcode: str, *operands: DraftOperand) -> Def | str:
        """Appends an instruction. Returns its first def, or "" if it has none."""
        info, first = self._layouts[opcode], self._defs
        self._defs = end = first + info.defs
        defs = (Def(first),) if end == first + 1 else tuple(map(Def, range(first, end)))
        self._code.append(Draft(opcode, info, defs, operands, self._origin))
        return defs[0] if defs else ""

    def read(self, register: str) -> Def:
        """Copies a physical register into a new virtual register, and returns that def."""
        if not self._emit_bridge(register, 0, NO_VERTEX):
            self._code.append(_copy(Def(self._defs), register, self._origin))
            self._defs += 1
        return self._code[-1].defs[0]

    def yields(self, *results: int | str) -> None:
        """Says which def or register holds each result, where they aren't in the instruction's order."""
        self._results = results

    def run(self) -> tuple[list[Draft], dict[str, DraftOperand]]:
        """The instructions, and the operand of each root."""
        order = self._graph.order
        # A branch ends the block, so it and the nodes that are glued to it go last.
        if last := [member for each in self._graph.branches for member in _group(each.folded_into or each)]:
            late = set(last)
            self._emit_nodes([node for node in order if (node.folded_into or node) not in late])
            if early := next((each for each in last if each.state == _DONE), None):
                raise Stuck(early, _NOT_LAST)
        self._emit_nodes(last or order)
        roots = {name: self._operand(value, value.node) for name, value in self._graph.roots.items()}
        for register, constants in self._tables.settings.items():
            if register in self._read:
                self._restore_register(register, constants)
        return self._code, roots

    def _emit_nodes(self, nodes: Sequence[Vertex]) -> None:
        for node in nodes:
            root = node.folded_into or node
            if root.action and root.state != _DONE and not self._emit_plain(root):
                self._schedule(root)

    def _restore_register(self, register: str, constants: Mapping[int, int]) -> None:
        """Inserts a COPY before each implicit use of `register` that would see the wrong value."""
        saved = Def(self._defs)  # The def that saves the register's value on entry.
        holds: DraftOperand | Vertex = saved  # The register's value, or the match that last wrote it.
        code: list[Draft] = []
        save: list[Draft] = []
        for each in self._code:
            if register in each.info.implicit_uses and holds is not each.node:
                required = constants.get(each.mem.addrspace, saved) if each.mem else saved
                if holds != required:
                    if required == saved and not save:
                        save = [_copy(saved, register, each.node)]
                    code.append(_copy(register, holds := required, each.node))
            code.append(each)
            if register == each.register or register in each.info.implicit_defs:
                holds = each.node
        self._code = save + code
        self._defs += len(save)

    def _emit_plain(self, node: Vertex) -> bool:
        """A fast path for a ready node with at most one result, and no glue or copies. Says if it applied."""
        if len(node.results) > 1 or node.glue or node.glued_user or node.target_register or node.copies:
            return False
        if node.first_effect > 0 and (before := self._effect_before(node)).action and before.state != _DONE:
            return False
        arguments: list[object] = [self]
        for each in node.inputs:
            if each.operand is None:
                return False
            arguments.append(each.operand)
        assert node.action
        code, start, defs = self._code, len(self._code), self._defs
        self._results, self._origin = (), node
        forwarded = node.action(*arguments)
        if len(code) == start:
            node.operand = forwarded
        elif node.results:
            if self._results or not (made := code[-1].defs):
                self._roll_back(start, defs)
                return False
            node.operand = made[0]
        if node.first_effect >= 0 or node.accesses:
            self._attach_memory(node, start)
        node.state = _DONE
        return True

    def _effect_before(self, node: Vertex) -> Vertex:
        """The root of the match with the effect that comes before those of this match."""
        before = self._graph.effects[node.first_effect - 1]
        return before.folded_into or before

    def _roll_back(self, start: int, defs: int) -> None:
        del self._code[start:]
        self._defs = defs

    def _schedule(self, node: Vertex) -> None:
        stack = [self._open(node)]
        while stack:
            waiting = next(stack[-1][1], None)
            if waiting is None:
                self._emit_group(stack.pop()[0])
            elif waiting.state == _OPEN:
                raise Stuck(waiting, _NOT_ADJACENT if waiting.glue or waiting.glued_user else _CIRCULAR)
            else:
                stack.append(self._open(waiting))

    def _open(self, node: Vertex) -> tuple[list[Vertex], Iterator[Vertex]]:
        group = _group(node)
        for member in group:
            member.state = _OPEN
        return group, self._dependencies(group)

    def _dependencies(self, group: list[Vertex]) -> Iterator[Vertex]:
        earlier = set()
        for member in group:
            needs = [value.node for value in member.inputs]
            needs += [value.node for _, value in member.copies]
            if member.first_effect > 0:
                needs.append(self._effect_before(member))
            for node in needs:
                if node.action and node.state != _DONE and node not in earlier:
                    yield node
            earlier.add(member)

    def _emit_group(self, group: list[Vertex]) -> None:
        start, defs = len(self._code), self._defs
        pending = [self._begin(member) for member in group]
        if len(group) > 1:
            late = {name for each in pending if each.root for name in each.root.defs}
            if any(operand in late for early in self._code[start:] for operand in early.operands):
                raise Stuck(group[-1], _NOT_ADJACENT)
            for producer, consumer in pairwise(pending):
                first, second = producer.root, consumer.root
                if first and second and not _passes_carry(first.info, second.info):
                    raise Stuck(consumer.node, _WRONG_CARRY)
        for each in pending:
            self._finish(each, len(group) == 1)
        results = group[0].results
        if any(each.flag_register for each in results) and not any(each.is_operand for each in results):
            # Every user reads the result from a flag register and recomputes it there, so drop this copy.
            self._roll_back(start, defs)

    def _begin(self, node: Vertex) -> _PendingRoot:
        node.state = _DONE
        start = len(self._code)
        self._results = ()
        forwarded = self._run_action(node)
        if node.first_effect >= 0 or node.accesses:
            self._attach_memory(node, start)
        root = self._code.pop() if len(self._code) > start else None
        flags = []
        if root:
            results = self._results or (*range(len(root.defs)), *root.info.implicit_defs)
            for value, place in zip(node.results, results, strict=False):
                if isinstance(place, str):
                    flags.append((value, place))
                else:
                    value.operand = root.defs[place]
        else:
            node.operand = forwarded
        setters = [(name, self._setter(node, name, value)) for name, value in node.copies]
        return _PendingRoot(node, setters, root, flags)

    def _attach_memory(self, node: Vertex, start: int) -> None:
        """Gives the match's `mem` to its instructions that load or store, or else to its last."""
        memory = node.memory or next((each.memory for each in node.covers if each.memory), None)
        attached = False
        for each in self._code[start:]:
            self._read.update(each.info.implicit_uses)
            if (each is self._code[-1] and not attached) or (each.opcode != "COPY" and each.info.accesses):
                each.mem, attached = memory, True

    def _finish(self, pending: _PendingRoot, alone: bool) -> None:
        node, setters, root, flags = pending
        in_use = set(root.info.implicit_uses if root and node.glue else ())
        for register, setter in setters:
            if lost := in_use.intersection(setter.info.implicit_defs) - {register}:
                raise Stuck(node, f"setting {register} would overwrite {min(lost)}")
            in_use.add(register)
            self._code.append(setter)
        if root:
            self._code.append(root)
        repeatable = alone and node.first_effect < 0 and not (node.accesses or node.copies)
        for value, register in flags:
            value.flag_register = register if repeatable else ""
        for value in node.results:
            value.is_operand |= value.target_register not in ("", value.flag_register)
        for value, register in flags:
            if value.is_operand:
                self._origin = node.covers[0]
                value.operand = self.read(register)

    def _setter(self, user: Vertex, register: str, value: Vertex) -> Draft:
        """Emits code that puts a value in a physical register, but returns its last instruction unemitted."""
        if value.flag_register == register:
            self._run_action(value.node)
        else:
            self._origin = user.covers[0]
            operand = self._operand(value, user)
            if not self._emit_bridge(register, 1, value):
                return _copy(register, operand, self._origin)
        return self._code.pop()

    def _emit_bridge(self, register: str, direction: int, value: Vertex) -> bool:
        bridge = self._tables.bridges.get(register)
        made = bridge[direction](self._selector, value) if bridge else None
        if made and made.action:
            made.action(self, *[self._operand(each, value.node) for each in made.inputs])
        return made is not None

    def _run_action(self, node: Vertex) -> DraftOperand | None:
        assert node.action
        self._origin = node.covers[0]
        return node.action(self, *[self._operand(value, node) for value in node.inputs])

    def _operand(self, value: Vertex, user: Vertex) -> DraftOperand:
        if value.operand is None:
            raise Stuck(user, f"no instruction yields the result of `{value.node.id}` in time")
        return value.operand
