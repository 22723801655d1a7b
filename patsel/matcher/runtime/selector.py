"""Matches a DAG from its roots to its leaves, and answers the decision trees' questions."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from patsel.dag.code import Code
from patsel.dag.model import ASSERTIONS, CONSTANT, FLOAT_CONSTANT, QUIETING, SIGN_CHANGES
from patsel.matcher.runtime.emitter import Emitter
from patsel.matcher.runtime.graph import Graph
from patsel.matcher.runtime.peephole import Peephole
from patsel.matcher.runtime.tables import Stuck, Tables
from patsel.matcher.runtime.vertex import NO_VERTEX, BinderOutputs, EmitFunction, Vertex, signed_bits

ANALYSIS_DEPTH = 6
_NOTHING_KNOWN = (0, 0, 1)
_Callbacks = Mapping[str, Callable[..., Any]]


def _forward(emitter: Emitter, value: int | str) -> int | str:
    return value


class Selector:
    outputs = BinderOutputs

    def __init__(
        self, tables: Tables, graph: Graph, answers: Mapping[str, int], callbacks: _Callbacks
    ) -> None:
        self.tables = tables
        self.graph = graph
        self.answers = answers
        self._callbacks = callbacks
        self._refusals: dict[Vertex, str] = {}
        self._analysed: dict[tuple[Vertex, int], Sequence[int]] = {}  # By value and depth.

    def run(self) -> Code:
        for value in self.graph.roots.values():
            value.is_operand = value.node.live = True
        matcher_for = self.tables.matcher_for
        # Users are matched before their operands, so a node that all its users folded is skipped.
        for node in reversed(self.graph.order):
            if node.operand is None and (node.live or (node.effect >= 0 and not node.folded_into)):
                if node.opcode in ASSERTIONS:
                    self.choose(node, -1, _forward, node.operands[:1])
                elif not ((match := matcher_for(node.opcode)) and match(self, node)):
                    raise Stuck(node, refusal=self._refusals.get(node, ""))
        code, roots = Emitter(self.tables, self.graph, self).run()
        return Peephole(self.tables, self.graph, self.answers).run(code, roots)

    def unmet(self, node: Vertex, refusal: str) -> bool:
        """Records that a precondition failed at `node`, for the error message. Returns False."""
        self._refusals.setdefault(node, refusal)
        return False

    def choose(
        self,
        node: Vertex,
        rule: int,
        action: EmitFunction,
        inputs: Sequence[Vertex],
        folded: Sequence[Vertex] = (),
        copies: Sequence[tuple[str, Vertex]] = (),
    ) -> Vertex:
        """Records the node's match. `folded` has the inner nodes, and the outputs of each ComplexPattern."""
        covers: tuple[Vertex, ...] = (node,)
        node.first_effect, node.accesses = node.effect, node.memory is not None
        for each in folded:
            for inner in (each,) if each.opcode else each.covers:
                if inner not in covers:
                    covers += (inner,)
                    if inner.memory:
                        node.accesses = True
                    if inner.effect >= 0:
                        inner.folded_into = node
                        if not 0 <= node.first_effect < inner.effect:
                            node.first_effect = inner.effect
        node.rule, node.action, node.covers = rule, action, covers
        node.inputs, node.copies = inputs, copies
        for value in inputs:
            if value.id:
                value.is_operand = value.live = True
            elif value.action or value.node is not value:
                self._need((value,), node)
        for register, value in copies:
            if value.target_register in ("", register) and value.node.id:
                value.target_register, value.node.live = register, True
            else:
                self._need((value,), node)
        if node.glue:
            node.glue.live = True
        return node

    def _need(self, inputs: Sequence[Vertex], user: Vertex) -> None:
        for value in inputs:
            value.is_operand = value.node.live = True
            if value.action and not value.id:
                value.rule, value.covers = user.rule, user.covers
                self._need(value.inputs, user)

    def made(self, action: EmitFunction, inputs: Sequence[Vertex]) -> Vertex:
        """A vertex for an instruction that a ComplexPattern or a bridge builds."""
        vertex = Vertex()
        vertex.action, vertex.inputs, vertex.results = action, inputs, (vertex,)
        vertex.divergent = any(each.divergent for each in inputs)
        return vertex

    @staticmethod
    @lru_cache(maxsize=1 << 12)
    def immediate(bits: int, width: int) -> Vertex:
        vertex = Vertex()
        vertex.opcode, vertex.type, vertex.value = CONSTANT, f"i{width}", int(bits)
        vertex.operand = signed_bits(bits, width)
        return vertex

    def literal(self, constant: Vertex) -> Vertex:
        return self.immediate(constant.value, self.tables.types[constant.type].bits)

    @staticmethod
    def named(name: str) -> Vertex:
        vertex = Vertex()
        vertex.operand = name
        return vertex

    def known_zero(self, value: Vertex) -> int:
        return self._known(value, 0)[0] & (1 << self._width(value)) - 1

    def known_one(self, value: Vertex) -> int:
        return self._known(value, 0)[1]

    def sign_bits(self, value: Vertex) -> int:
        return 0 if value is NO_VERTEX else self._known(value, 0)[2]

    def never_signalling(self, value: Vertex) -> bool:
        for _ in range(ANALYSIS_DEPTH):
            if value.opcode in QUIETING or "nnan" in value.flags:
                return True
            if value.opcode == FLOAT_CONSTANT:
                # In every format, a NaN has the five bits below the sign set.
                return value.value >> self.tables.types[value.type].bits - 6 & 31 != 31
            if value.opcode not in SIGN_CHANGES:
                break
            value = value.at(0)
        return False

    def memory_size(self, value: Vertex) -> int:
        memory = value.node.memory
        return self.tables.types[memory.type].bits + 7 >> 3 if memory else 0

    def _width(self, value: Vertex) -> int:
        """The width of a scalar integer of at most 64 bits; 0 for any other value."""
        type = self.tables.types.get(value.type)
        return type.bits if type and type.kind == "int" and not type.vector_length and type.bits <= 64 else 0

    def _known(self, value: Vertex, depth: int) -> Sequence[int]:
        """Known zeros, known ones and sign bits. Bits above the value's width count as known zeros."""
        if (found := self._analysed.get((value, depth))) is None:
            found = self._analysed[value, depth] = self._analyse(value, depth)
        return found

    def _analyse(self, value: Vertex, depth: int) -> Sequence[int]:
        width = self._width(value)
        if not width:
            return _NOTHING_KNOWN
        transfer = self.tables.transfer_for(value.opcode)
        # `narrow` is the width of the memory type, or else of a type operand, or else of operand 0.
        other = value.memory.type if value.memory else value.at(1).symbol or value.at(0).type
        narrow = self.tables.types[other].bits if other in self.tables.types else 0
        if not transfer or (value.opcode != CONSTANT and (depth >= ANALYSIS_DEPTH or not narrow)):
            return (1 << 64) - (1 << width), 0, 1
        a, b, c = (_NOTHING_KNOWN if value.memory else self._known(value.at(i), depth + 1) for i in range(3))
        return transfer(width, narrow, value.value, value.extension(), *a, *b, *c)

    def holds(self, name: str, *nodes: Vertex) -> bool:
        """Asks the host about a guard on a node, or about a predicate."""
        return name in self._callbacks and bool(self._callbacks[name](*map(self._for_host, nodes)))

    def ask(self, name: str, value: Vertex, count: int) -> Vertex | None:
        """Asks the host for the `count` outputs of a ComplexPattern or a transform."""
        outputs = self._callbacks[name](self._for_host(value)) if name in self._callbacks else None
        if outputs is None or len(outputs) != count:
            return None
        return self.outputs([self._from_host(output) for output in outputs])

    def _for_host(self, value: Vertex) -> Any:
        return value.node.host if value.node.id else value.operand

    def _from_host(self, output: int | str | tuple[Any, int]) -> Vertex:
        if isinstance(output, int):
            return self.immediate(output & (1 << 64) - 1, 64)
        return self.named(output) if isinstance(output, str) else self.graph.value(*output)
