"""A `DagBuilder` with the steps that the translation of many instructions shares."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from patsel.dag.builder import DagBuilder, Value
from patsel.dag.ir.limits import MAX_MEMBERS
from patsel.dag.ir.model import IrType
from patsel.dag.model import CONSTANTS, Node
from patsel.dag.types import WIDEST
from patsel.dag.vocabulary import DagType, Mistake, Vocabulary

_NO_VALUE = ("undef", "poison")


def leaves(type: IrType) -> list[tuple[IrType, int]]:
    """The scalars and vectors that a value consists of, each with its offset in bytes."""

    def walk(type: IrType, start: int) -> Iterator[tuple[IrType, int]]:
        if type.kind == "other":
            limit = f": the limit is {WIDEST:,} bits" * (type.size * 8 > WIDEST)
            raise Mistake(f"a DAG has no type for `{type.text}`{limit}")
        if type.name:
            yield type, start
        for member, offset in _members(type):
            yield from walk(member, start + offset)

    if type.parts > MAX_MEMBERS:
        raise Mistake(f"a struct or an array as a value may have at most {MAX_MEMBERS} members")
    return [*walk(type, 0)]


def _members(type: IrType) -> list[tuple[IrType, int]]:
    """The members of a struct or an array, each with its offset in bytes."""
    if type.kind == "array":
        return [(type.members[0], number * type.members[0].size) for number in range(type.length)]
    return [*zip(type.members, type.offsets, strict=False)]


class Emitter(DagBuilder):
    """A node is named after the instruction that needs it, as `p.shl`. Equal constants are one node."""

    _may_be_void = True

    def __init__(self, vocabulary: Vocabulary, reserved: Iterable[str]) -> None:
        """`reserved` has the IR's names, which only `rename` gives to a node."""
        super().__init__(vocabulary)
        self.stem = ""
        self.implicit: dict[str, Value] = {}  # The hidden arguments, by the intrinsic that reads each.
        self._offsets: dict[int, tuple[Value, int]] = {}  # So that a chain of sums is walked once.
        self._taken.update(reserved)
        self._unclaimed = set(self._taken)
        self.bits = functools.cache(self._bits)
        self.poison = functools.cache(self._poison)
        self.element = functools.cache(self._element)

    def _default_id(self, node: Mapping[str, Any]) -> str:
        if "value" in node or node["op"] in _NO_VALUE:
            return self._unique(f"{node['type'][0]}.{node.get('value', node['op'])}")
        return self._unique(f"{self.stem}.{node['op']}" if self.stem else node["op"])

    def rename(self, value: Value, name: str) -> None:
        self._taken.discard(self._ids[value.node])
        self._ids[value.node] = name if name in self._unclaimed else self._unique(name)
        self._unclaimed.discard(name)
        self._taken.add(self._ids[value.node])

    @property
    def nodes(self) -> Sequence[Node]:
        return self._checker.nodes

    def is_constant(self, value: Value) -> bool:
        return self.nodes[value.node].opcode in CONSTANTS or self.nodes[value.node].op in _NO_VALUE

    def operand(self, node: int, number: int) -> Value:
        found = self.nodes[node].operands[number]
        assert not isinstance(found, str)
        return Value(found.node, found.result, self.nodes[found.node].types[found.result], self)

    def base_and_offset(self, pointer: Value) -> tuple[Value | None, int]:
        """The pointer without its constant offsets, and their signed sum. A constant has no base."""
        given, total, sign = pointer, 0, 1 << self.width(pointer.type) - 1
        while self.nodes[pointer.node].op in ("ptradd", "add"):
            if pointer.node in self._offsets:
                pointer, offset = self._offsets[pointer.node]
            elif (constant := self.number(self.operand(pointer.node, 1))) is not None:
                pointer, offset = self.operand(pointer.node, 0), constant
            else:
                break
            total += offset
        if pointer is not given:
            self._offsets[given.node] = pointer, total
        start = self.number(pointer)
        return pointer if start is None else None, (total + (start or 0) + sign) % (2 * sign) - sign

    def number(self, value: Value) -> int | None:
        """The bits of a scalar constant, or of one that fills a vector."""
        node = self.nodes[value.node]
        if node.op == "build_vector" and len({*node.operands}) == 1 and not isinstance(node.operands[0], str):
            node = self.nodes[node.operands[0].node]
        return node.value if node.opcode in CONSTANTS else None

    def first_of(self, *ops: str) -> str:
        """The first of these nodes that the rules' files define."""
        return next((op for op in ops if op in self.vocabulary.operators), ops[-1])

    def type(self, name: str) -> DagType:
        return self.vocabulary.types[name]

    def scalar_of(self, type: str) -> str:
        return self.type(type).element or type

    def width(self, type: str) -> int:
        return self.type(self.scalar_of(type)).bits

    def like(self, type: str, scalar: str) -> str:
        """`scalar`, or if `type` is a vector, as many of them."""
        length = self.type(type).vector_length
        return f"v{length}{scalar}" if length else scalar

    def _bits(self, bits: int | None, type: str) -> Value:
        """A constant with these bits in each element. None is `undef`."""
        if bits is None:
            return self.node("undef", type=type)
        if self.type(type).vector_length:
            return self.splat(self.bits(bits, self.scalar_of(type)), type)
        if (unsigned := bits % (1 << self.width(type))) != bits:
            return self.bits(unsigned, type)
        return self.constant(hex(bits) if bits > 255 or self.type(type).kind == "float" else bits, type)

    def _poison(self, type: str) -> Value:
        return (
            self.node("poison", type=type) if "poison" in self.vocabulary.operators else self.bits(None, type)
        )

    def splat(self, value: Value, like: str) -> Value:
        """`value` with as many elements as `like`."""
        length = self.type(like).vector_length
        return self.vector([value] * length) if length and not self.type(value.type).vector_length else value

    def vector(self, elements: Sequence[Value]) -> Value:
        return self.node("build_vector", *elements, type=f"v{len(elements)}{elements[0].type}")

    def _element(self, vector: Value, index: int) -> Value:
        type = self.type(vector.type)
        op = self.nodes[vector.node].op
        if index >= type.vector_length or op == "poison":
            return self.poison(type.element)
        if op in ("undef", "build_vector"):
            return self.bits(None, type.element) if op == "undef" else self.operand(vector.node, index)
        return self.node("extractelt", vector, self.bits(index, "i32"), type=type.element)

    def elements(self, vector: Value) -> list[Value]:
        return [self.element(vector, index) for index in range(self.type(vector.type).vector_length)]

    def resize(self, value: Value, type: str, extend: str = "zext") -> Value:
        if value.type == type:
            return value
        return self.node(extend if self.width(type) > self.width(value.type) else "trunc", value, type=type)

    def cast(self, value: Value, type: str) -> Value:
        return value if value.type == type else self.node("bitconvert", value, type=type)

    def as_integer(self, value: Value) -> Value:
        return self.cast(value, f"i{self.type(value.type).bits}")

    def compare(self, a: Value, b: Value, condition: str, flags: Iterable[str] = ()) -> Value:
        return self.node("setcc", a, b, condition, type=self.like(a.type, "i1"), flags=flags)

    def select(self, condition: Value, a: Value, b: Value, flags: Iterable[str] = ()) -> Value:
        op = "vselect" if self.type(condition.type).vector_length else "select"
        return self.node(op, condition, a, b, type=a.type, flags=flags)

    def settled(self, value: Value) -> Value:
        """A value that an expansion may use twice. Each use of an `undef` could see other bits."""
        return self.bits(0, value.type) if self.nodes[value.node].op == "undef" else value
