"""`PatternNode`: a mutable pattern during type inference."""

import re
from typing import Any

from msgspec import Struct, structs

from patsel.diagnostics import Span
from patsel.frontend.records.ops import GuardUse, Literal, PatternOp, Transform
from patsel.frontend.records.typesets import UNKNOWN, TypeSet
from patsel.tablegen import Dag

# A linked list of the steps that narrowed a value's types, latest first: (earlier steps, the types allowed,
# their origin, the origin's operator, the dag, the value's name). The origin of an equality is the other
# value's history.
History = tuple[Any, TypeSet, object, PatternOp, Dag, str] | None

Tag = tuple[int, int]  # A guard's scope, and the number of the operand in it.


class PatternNode(Struct, eq=False, gc=False):
    op: PatternOp
    children: "list[PatternNode] | tuple[PatternNode, ...]"
    name: str
    dag: Dag  # The dag that it was read from. For a leaf, the enclosing dag.
    type: TypeSet = UNKNOWN
    history: History = None
    calls: tuple[GuardUse, ...] = ()
    transform: Transform | None = None
    tags: tuple[Tag, ...] = ()
    more: "tuple[PatternNode, ...]" = ()  # These hold the types of the results after the first.
    visited: bool = False
    redundant: bool = False  # A bit cast to the type that its operand has.

    def values(self) -> "tuple[PatternNode, ...]":
        return (self, *self.more) if self.op.results else ()

    def rebuilt(self, children: "list[PatternNode] | tuple[PatternNode, ...]") -> "PatternNode":
        more = self.more and tuple([each.rebuilt(()) for each in self.more])
        return PatternNode(
            self.op,
            children,
            self.name,
            self.dag,
            self.type,
            self.history,
            self.calls,
            self.transform,
            self.tags,
            more,
        )

    def copied(self) -> "PatternNode":
        return self.rebuilt([child.copied() for child in self.children] if self.children else ())

    @property
    def span(self) -> Span:
        return locate(self.dag, self.name, self.op if self.op.leaf else None)

    @property
    def subject(self) -> str:
        return subject(self.op, self.name)


def apply(
    op: PatternOp, children: "list[PatternNode] | tuple[PatternNode, ...]", name: str, dag: Dag
) -> PatternNode:
    node = PatternNode(op, children, name, dag)
    if op.results > 1:
        node.more = tuple(PatternNode(op, (), "", dag) for _ in range(op.results - 1))
    return node


def subject(op: PatternOp, name: str) -> str:
    if name:
        return f"`${name}`"
    if isinstance(op, Literal):
        return f"the constant {op.value}"
    return f"`{op.name}`" if op.leaf else f"the result of `{op.name}`"


def locate(dag: Dag, name: str, leaf: PatternOp | None = None) -> Span:
    """Return an operand's location. Only dags have one, so this searches the enclosing dag's source line."""
    span = dag.span
    name, written = re.escape(name), re.escape(leaf.name) if leaf else ""
    spellings = [rf"\b{written}:\${name}\b", rf"(\w+:)?\${name}\b"] if name else [rf"(?<![\w$]){written}\b"]
    for wanted in spellings[not written :]:
        depth = 0
        for token in re.compile(rf"(?P<hit>{wanted})|[()]").finditer(span.text, span.column - 1):
            if token["hit"] and depth == 1:
                return structs.replace(span, column=token.start() + 1)
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if depth <= 0:
                break
    return span
