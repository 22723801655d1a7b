"""The live part of a host's DAG as vertices, with their uses and divergence."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from patsel.dag.model import ARG, CONSTANT, CONSTANTS, TARGET_CONSTANT
from patsel.dag.vocabulary import SYMBOL_TYPE, Mistake, unknown
from patsel.matcher.runtime.adapter import Adapter
from patsel.matcher.runtime.tables import Tables, Traits
from patsel.matcher.runtime.vertex import NO_VERTEX, Vertex, signed_bits

_UNKNOWN = Traits()


class Graph:
    def __init__(
        self, tables: Tables, adapter: Adapter, roots: Mapping[str, tuple[Any, int]], effects: Iterable[Any]
    ) -> None:
        self.order: list[Vertex] = []  # Topological: each node after its operands, chain and glue.
        self.effects: list[Vertex] = []
        self.branches: list[Vertex] = []
        self.addresses: set[str] = set()  # The operands that stand for symbols, which the linker resolves.
        self._vertices = adapter.new_table()  # By the host's node. `NO_VERTEX` while it is on the stack.
        self._tables = tables
        self._traits = tables.traits.get
        self._adapter = adapter
        self._widths: dict[str, int] = {}  # Those of the constants' types.
        self._symbols: dict[str, Vertex] = {}
        self._glue_diverges = False
        self._walk([*effects, *(host for host, _ in roots.values())])
        self.roots = {name: self.value(*root) for name, root in roots.items()}
        for value in self.roots.values():
            value.uses += 1
        if self._glue_diverges:
            self._spread_divergence()

    @cached_property
    def nodes(self) -> dict[str, Vertex]:
        return {node.id: node for node in self.order}

    def value(self, host: Any, result: int) -> Vertex:
        node: Vertex | None = self._vertices[host]
        if node is None:
            raise Mistake(f"node `{self._adapter.id(host)}` is not in this DAG")
        if not 0 <= result < len(node.results):
            raise Mistake(f"node `{node.id}` has no result {result}")
        return node.results[result]

    def symbol(self, name: str) -> Vertex:
        if name not in self._symbols:
            vertex = self._symbols[name] = Vertex()
            vertex.opcode = "ISD::VALUETYPE" if name in self._tables.types else "ISD::CONDCODE"
            vertex.type, vertex.symbol, vertex.operand = SYMBOL_TYPE, name, name
        return self._symbols[name]

    def _walk(self, starts: Iterable[Any]) -> None:
        """Adds these nodes and all that they depend on, depth first. A chain or glue edge has no result."""
        vertices, read, add = self._vertices, self._adapter.fields, self._add
        stack: list[Any] = []
        edges: Iterator[Any] = ((start, None) for start in starts)
        operands: list[Vertex] = []
        while True:
            for edge in edges:
                if isinstance(edge, str):
                    operands.append(self.symbol(edge))
                    continue
                host, result = edge
                if (node := vertices[host]) is None:
                    name, _, opcode, types, below, _, _, flags, memory, chain, glue = read(host)
                    if chain or glue is not None:
                        before = chain if glue is None else [*chain, glue]
                        below = [*[(each, None) for each in before], *below]
                    if below:
                        vertices[host] = NO_VERTEX
                        stack.append(
                            (edges, operands, host, result, name, opcode, types, flags, memory, glue)
                        )
                        edges, operands = iter(below), []
                        break
                    add(node := Vertex(host, name, opcode, flags, memory), types, (), None)
                elif node is NO_VERTEX:
                    raise Mistake(f"node `{self._adapter.id(host)}` is on a cycle")
                if result is not None:
                    operands.append(node if not result and node.results else self.value(host, result))
            else:
                if not stack:
                    return
                found = operands
                edges, operands, host, result, name, opcode, types, flags, memory, glue = stack.pop()
                # Made only now, the vertices lie in memory in the order in which each pass reads them.
                node = Vertex(host, name, opcode, flags, memory)
                add(node, types, found, None if glue is None else vertices[glue])
                if result is not None:
                    operands.append(node if not result and node.results else self.value(host, result))

    def _add(
        self, node: Vertex, types: Sequence[str], operands: Sequence[Vertex], glue: Vertex | None
    ) -> None:
        name, opcode = node.id, node.opcode
        if not name:
            raise Mistake(f"a node's id is {name!r}, and must be a string that isn't empty")
        self._vertices[node.host] = node
        fewest, is_effect, makes_glue, passthrough, fixed, commutes, branches = self._traits(opcode, _UNKNOWN)
        if len(operands) < fewest:
            raise Mistake(f"node `{name}` has too few operands")
        if commutes and operands[0].opcode in CONSTANTS:
            first, second, *others = operands
            if second.opcode not in CONSTANTS and second.type == first.type:
                operands = [second, first, *others]
        divergent, last_effect = False, -1
        for operand in operands:
            operand.uses += 1
            if operand.divergent:
                divergent = True
            if operand.node.last_effect > last_effect:
                last_effect = operand.node.last_effect
        if glue:
            if glue.operand is not None:
                raise Mistake(f"node `{name}` is glued to `{glue.id}`, which has no instruction")
            if glue.glued_user:
                raise Mistake(f"two nodes take the glue of `{glue.id}`")
            node.glue, glue.glued_user = glue, node
            divergent |= glue.divergent
        if is_effect:
            node.effect = last_effect = len(self.effects)
            self.effects.append(node)
            if branches:
                self.branches.append(node)
        elif makes_glue or glue:
            # A glued group is emitted together, so this node may depend on any effect.
            last_effect = sys.maxsize
        if passthrough:
            divergent = opcode == ARG and self._adapter.divergent(node.host)
            node.operand = f"${name}"
            if opcode != ARG:
                self.addresses.add(node.operand)
        elif fixed is not None:
            divergent = fixed
        elif node.memory:
            divergent |= node.memory.addrspace in self._tables.divergent_spaces
        node.operands, node.last_effect, node.divergent = tuple(operands), last_effect, divergent
        if glue and divergent and not glue.divergent:
            self._glue_diverges = True
        if len(types) == 1:
            node.results, node.type, node.uses = (node,), types[0], 0
        else:
            self._add_results(node, types)
        if opcode in CONSTANTS:
            width = self._widths.get(node.type) or self._constant_width(node)
            node.value = self._adapter.value(node.host) & (1 << width) - 1
            if opcode == TARGET_CONSTANT:
                node.opcode, node.operand = CONSTANT, signed_bits(node.value, width)
        self.order.append(node)

    def _constant_width(self, node: Vertex) -> int:
        if node.type not in self._tables.types:
            raise Mistake(f"node `{node.id}`: {unknown('type', node.type, list(self._tables.types))}")
        width = self._widths[node.type] = self._tables.types[node.type].bits
        if width > 64:  # Guards and immediates have 64 bits.
            raise Mistake(f"node `{node.id}`: a constant that is selected has at most 64 bits")
        return width

    def _add_results(self, node: Vertex, types: Sequence[str]) -> None:
        node.results = (node, *(Vertex() for _ in types[1:])) if types else ()
        for result, type in zip(node.results, types, strict=True):
            result.node, result.type, result.uses, result.divergent = node, type, 0, node.divergent

    def _spread_divergence(self) -> None:
        """Propagates divergence both ways along glue: scalar and vector instructions can't share a carry."""
        users: dict[Vertex, list[Vertex | None]] = {node: [node.glue, node.glued_user] for node in self.order}
        for node in self.order:
            for operand in node.operands:
                if not operand.symbol:
                    users[operand.node].append(node)
        work = [node for node in self.order if node.divergent]
        while work:
            for user in users[work.pop()]:
                if user and not user.divergent and self._may_diverge(user):
                    for result in (user, *user.results):
                        result.divergent = True
                    work.append(user)

    def _may_diverge(self, node: Vertex) -> bool:
        return self._traits(node.opcode, _UNKNOWN).divergent is not False
