"""The live part of a host's DAG as vertices, with their uses and divergence."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from patsel.dag.model import CONSTANT, FLOAT_CONSTANT, TARGET_CONSTANT
from patsel.dag.vocabulary import SYMBOL_TYPE, Mistake
from patsel.matcher.adapter import Adapter
from patsel.matcher.tables import Tables, Traits
from patsel.matcher.vertex import Vertex, signed_bits

_UNKNOWN = Traits()


class Graph:
    def __init__(
        self, tables: Tables, adapter: Adapter, roots: Mapping[str, tuple[Any, int]], effects: Iterable[Any]
    ) -> None:
        self.order: list[Vertex] = []  # Each node after all that it needs.
        self.effects: list[Vertex] = []
        self.nodes: dict[str, Vertex] = {}
        self._tables = tables
        self._adapter = adapter
        self._symbols: dict[str, Vertex] = {}
        self._carries_differ = False
        for host in (*effects, *(host for host, _ in roots.values())):
            self._walk(host)
        self.roots = {name: self.value(*root) for name, root in roots.items()}
        for value in self.roots.values():
            value.uses += 1
        if self._carries_differ:
            self._spread_divergence()

    def value(self, host: Any, result: int) -> Vertex:
        node = self.nodes[self._adapter.id(host)]
        if not 0 <= result < len(node.results):
            raise Mistake(f"node `{node.id}` has no result {result}")
        return node.results[result]

    def symbol(self, name: str) -> Vertex:
        if name not in self._symbols:
            vertex = self._symbols[name] = Vertex()
            vertex.opcode = "ISD::VALUETYPE" if name in self._tables.types else "ISD::CONDCODE"
            vertex.type, vertex.symbol, vertex.operand = SYMBOL_TYPE, name, name
        return self._symbols[name]

    def _walk(self, start: Any) -> None:
        adapter, nodes = self._adapter, self.nodes
        open_ids: set[str] = set()
        stack: list[tuple[Any, str, Sequence[Any], Iterator[Any]]] = [(None, "", (), iter((start,)))]
        while stack:
            for host in stack[-1][3]:
                name = adapter.id(host)
                if name not in nodes:
                    if name in open_ids:
                        raise Mistake(f"node `{name}` is on a cycle")
                    open_ids.add(name)
                    operands, glue = adapter.operands(host), adapter.glue(host)
                    needs = [*adapter.chain(host), *(() if glue is None else (glue,))]
                    needs += [operand[0] for operand in operands if not isinstance(operand, str)]
                    stack.append((host, name, operands, iter(needs)))
                    break
            else:
                host, name, operands, _ = stack.pop()
                if stack:
                    open_ids.remove(name)
                    self._add(host, name, operands)

    def _add(self, host: Any, name: str, operands: Sequence[tuple[Any, int] | str]) -> None:
        adapter = self._adapter
        node = self.nodes[name] = Vertex()
        node.host, node.id, node.opcode = host, name, adapter.opcode(host)
        traits = self._tables.traits.get(node.opcode, _UNKNOWN)
        if len(operands) < traits.operands:
            raise Mistake(f"node `{name}` has too few operands")
        node.operands = [self.symbol(o) if isinstance(o, str) else self.value(*o) for o in operands]
        node.flags, node.memory = adapter.flags(host), adapter.memory(host)
        divergent, horizon = False, -1
        for operand in node.operands:
            operand.uses += 1
            divergent |= operand.divergent
            if operand.node.horizon > horizon:
                horizon = operand.node.horizon
        if (glue := adapter.glue(host)) is not None:
            node.glue = self.nodes[adapter.id(glue)]
            if node.glue.glued_user:
                raise Mistake(f"two nodes take the glue of `{node.glue.id}`")
            node.glue.glued_user = node
            divergent |= node.glue.divergent
        if traits.effect:
            node.effect = horizon = len(self.effects)
            self.effects.append(node)
        elif traits.makes_glue or node.glue:
            # It waits for the rest of its group, whatever that needs.
            horizon = sys.maxsize
        if traits.as_is:
            divergent = node.opcode == "arg" and adapter.divergent(host)
            node.operand = f"${name}"
        elif traits.divergent is not None:
            divergent = traits.divergent
        elif node.memory:
            divergent |= node.memory.addrspace in self._tables.divergent_spaces
        node.horizon, node.divergent = horizon, divergent
        self._carries_differ |= divergent and node.glue is not None and not node.glue.divergent
        self._add_results(node, adapter.types(host))
        if node.opcode in (CONSTANT, TARGET_CONSTANT, FLOAT_CONSTANT):
            width = self._tables.types[node.type].bits
            node.value = adapter.value(host) & (1 << width) - 1
            if node.opcode == TARGET_CONSTANT:
                node.opcode, node.operand = CONSTANT, signed_bits(node.value, width)
        self.order.append(node)

    def _add_results(self, node: Vertex, types: Sequence[str]) -> None:
        if len(types) == 1:
            node.results, node.type, node.uses = (node,), types[0], 0
            return
        node.results = (node, *(Vertex() for _ in types[1:])) if types else ()
        for result, type in zip(node.results, types, strict=True):
            result.node, result.type, result.uses, result.divergent = node, type, 0, node.divergent

    def _spread_divergence(self) -> None:
        """A carry can't pass from a scalar instruction to a vector one, so glue spreads it both ways."""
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
        return self._tables.traits.get(node.opcode, _UNKNOWN).divergent is not False
