"""A hash-consed DAG that records what a rewrite reads of it, since that is all that its proof may assume."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import TypeAlias

from patsel.dag.model import ARG, Memory
from patsel.dag.vocabulary import DagType, Vocabulary
from patsel.diagnostics import InputError
from patsel.semantics.selection import Selection
from patsel.terms import mask

RESULT = "result"  # One result of a node that has several. Its `value` is the result's number.
SYMBOL = "symbol"  # A condition code or a value type as an operand. Its type is its name.
LITERALS = ("imm", "fpimm", "timm")
NO_FLAGS: frozenset[str] = frozenset()
# A step is a node that is built, or `OPERANDS_PER_STEP` operands that a rewrite reads.
MAX_STEPS, _STEPS_PER_NODE, OPERANDS_PER_STEP = 250_000, 6, 32

Operand: TypeAlias = "Node | int"


class MissingNode(Exception):
    """A rewrite needs a node that the rules' files don't define."""


class Node:
    """Its operators and methods build nodes. They fold nothing but a step that does nothing."""

    __slots__ = (
        "divergent", "flags", "graph", "is_effect", "memory", "name", "op", "operands", "origin", "shape",
        "type", "types", "users", "value",
    )  # fmt: skip

    def __init__(self, graph: Graph, op: str, types: tuple[str, ...], operands: tuple[Node, ...]) -> None:
        self.graph, self.op, self.types = graph, op, types
        self.type = types[0] if len(types) == 1 else ""
        self.shape = graph.shape(self.type)
        # A rewrite reads these two through `args` and `constant`.
        self.operands, self.value = operands, 0
        self.flags = NO_FLAGS
        self.memory: Memory | None = None
        self.divergent = self.is_effect = False
        self.name = ""  # The id of the given node whose value this is.
        self.origin = graph.origin  # The id of the given node that first needed this.
        self.users: Sequence[Node] = ()  # As of the start of the pass, so only a guide to what pays.

    @property
    def args(self) -> tuple[Node, ...]:
        self.graph.opened.add(self)
        return self.operands

    @property
    def arg(self) -> Node:
        return self.args[0]

    @property
    def constant(self) -> int | None:
        if self.op not in LITERALS:
            return None
        self.graph.opened.add(self)
        return self.value

    def by_constant(self, *ops: str) -> tuple[Node, int] | None:
        """The operands, if this is one of `ops` and its second operand is a constant."""
        if self.op not in ops or self.operands[1].op != "imm":
            return None
        return self.args[0], self.args[1].constant or 0

    @property
    def bits(self) -> int:
        return self.shape.bits

    @property
    def length(self) -> int:
        return self.shape.vector_length

    @property
    def scalar(self) -> str:
        return self.shape.element or self.type

    @property
    def is_integer(self) -> bool:
        return self.shape.kind == "int" and not self.length

    @property
    def is_shared(self) -> bool:
        return len(self.users) > 1

    def like(self, value: Operand) -> Node:
        return self.graph.constant(value, self.type) if isinstance(value, int) else value

    def apply(self, op: str, *others: Operand, type: str = "") -> Node:
        return self.graph.node(op, type or self.type, self, *map(self.like, others))

    def remade(self, *operands: Node, type: str = "") -> Node:
        """The same operation and flags on other operands."""
        return self.graph.node(self.op, type or self.type, *operands, flags=self.flags)

    def __add__(self, other: Operand) -> Node:
        return self.apply("add", other)

    def __sub__(self, other: Operand) -> Node:
        return self.apply("sub", other)

    def __mul__(self, other: Operand) -> Node:
        return self.apply("mul", other)

    def __and__(self, other: Operand) -> Node:
        return self.apply("and", other)

    def __or__(self, other: Operand) -> Node:
        return self.apply("or", other)

    def __xor__(self, other: Operand) -> Node:
        return self.apply("xor", other)

    def __invert__(self) -> Node:
        return self ^ -1

    def __neg__(self) -> Node:
        return self.like(0) - self

    def __lshift__(self, amount: Operand) -> Node:
        return self.shift("shl", amount)

    def __rshift__(self, amount: Operand) -> Node:
        return self.shift("srl", amount)

    def shift(self, op: str, amount: Operand) -> Node:
        if isinstance(amount, int):
            return self.apply(op, self.graph.constant(amount, "i32")) if amount else self
        return self.apply(op, amount)

    @property
    def sign_fill(self) -> Node:
        return self.shift("sra", self.bits - 1)

    def resize(self, bits: int, extend: str = "anyext") -> Node:
        if bits == self.bits:
            return self
        return self.apply(extend if bits > self.bits else "trunc", type=f"i{bits}")

    def sext_inreg(self, bits: int) -> Node:
        return self if bits == self.bits else self.apply("sext_inreg", self.graph.symbol(f"i{bits}"))

    def cast(self, type: str) -> Node:
        return self if type == self.type else self.apply("bitconvert", type=type)

    @property
    def as_integer(self) -> Node:
        return self.cast(f"i{self.bits}")

    def compare(self, condition: str, other: Operand) -> Node:
        """`condition` is a condition code without its SET."""
        return self.apply("setcc", other, self.graph.symbol(f"SET{condition}"), type="i1")

    def select(self, then: Node, otherwise: Operand) -> Node:
        return self.graph.node("select", then.type, self, then, then.like(otherwise))

    def result(self, number: int) -> Node:
        return self.graph.intern(RESULT, (self.types[number],), (self,), number)


class Graph:
    def __init__(self, vocabulary: Vocabulary, selection: Selection, given: int = 0) -> None:
        """`given` is the size of the DAG that is legalized."""
        self.vocabulary = vocabulary
        self._steps_left = MAX_STEPS + _STEPS_PER_NODE * given
        self._selection = selection
        self._nodes: dict[tuple[object, ...], Node] = {}
        self._shapes: dict[str, DagType] = {}
        self.origin = ""
        # Since `begin`: the nodes that were built or whose operands were read, and the effects built.
        self.opened: set[Node] = set()
        self.effects: list[Node] = []

    def begin(self) -> None:
        self.opened.clear()
        self.effects.clear()

    def spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            limit = f"{MAX_STEPS:,} steps, and {_STEPS_PER_NODE} more for each node"
            raise InputError(f"this DAG is too large to legalize, at `{self.origin}`: the limit is {limit}")

    def shape(self, type: str) -> DagType:
        if type not in self._shapes:
            self._shapes[type] = self.vocabulary.typed([type])[0]
        return self._shapes[type]

    def has(self, op: str) -> bool:
        return op in self.vocabulary.operators

    def argument(self, name: str, type: str, divergent: bool) -> Node:
        node = Node(self, ARG, (type,), ())
        node.name, node.divergent = name, divergent
        return node

    def constant(self, value: int, type: str) -> Node:
        """A vector has `value` in each element."""
        shape = self.shape(type)
        if shape.vector_length:
            return self.vector([self.constant(value, shape.element)] * shape.vector_length)
        return self.intern("fpimm" if shape.kind == "float" else "imm", (type,), (), value & mask(shape.bits))

    def poison(self, type: str) -> Node:
        return self.node("poison", type) if self.has("poison") else self.constant(0, type)

    def symbol(self, name: str) -> Node:
        return self.intern(SYMBOL, (name,), ())

    def vector(self, elements: Sequence[Node]) -> Node:
        return self.node("build_vector", f"v{len(elements)}{elements[0].type}", *elements)

    def node(
        self,
        op: str,
        type: str,
        *operands: Node,
        flags: frozenset[str] = NO_FLAGS,
        memory: Memory | None = None,
    ) -> Node:
        return self.intern(op, (type,) if type else (), operands, 0, flags, memory)

    def intern(
        self,
        op: str,
        types: tuple[str, ...],
        operands: tuple[Node, ...],
        value: int = 0,
        flags: frozenset[str] = NO_FLAGS,
        memory: Memory | None = None,
    ) -> Node:
        """The one pure node with these parts, or a new effect."""
        key = op, types, operands, value, flags, memory
        if (node := self._nodes.get(key)) is None:
            self.spend(1)
            node = Node(self, op, types, operands)
            node.value, node.flags, node.memory = value, flags, memory
            node.divergent = any(each.divergent for each in operands)
            if op not in (RESULT, SYMBOL):
                self._classify(node)
            if node.is_effect:
                self.effects.append(node)
            else:
                self._nodes[key] = node
        self.opened.add(node)
        return node

    def _classify(self, node: Node) -> None:
        if not self.has(node.op):
            raise MissingNode(node.op)
        signature, selection = self.vocabulary.operators[node.op], self._selection
        node.is_effect = signature.effect
        if signature.opcode in selection.always_uniform:
            node.divergent = False
        elif signature.opcode in selection.always_divergent:
            node.divergent = True
        elif node.memory:
            node.divergent |= node.memory.addrspace in selection.divergent_spaces

    def with_operands(self, node: Node, operands: tuple[Node, ...]) -> Node:
        if operands == node.operands:
            return node
        return self.intern(node.op, node.types, operands, node.value, node.flags, node.memory)


def postorder(roots: Iterable[Node], done: Container[Node] = ()) -> Iterator[Node]:
    """Each node after its operands. It enters no node in `done`, which may grow meanwhile."""
    seen: set[Node] = set()
    stack: list[tuple[Node, Iterator[Node]]] = []
    waiting = iter([*roots])
    while True:
        for node in waiting:
            if node not in seen and node not in done:
                seen.add(node)
                stack.append((node, waiting))
                waiting = iter(node.operands)
                break
        else:
            if not stack:
                return
            node, waiting = stack.pop()
            if node not in done:
                yield node
