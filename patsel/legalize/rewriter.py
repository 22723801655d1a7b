"""One pass of rewrites over a graph, from the leaves up, until none applies."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from patsel.dag.model import ARG
from patsel.legalize.facts import Facts
from patsel.legalize.graph import OPERANDS_PER_STEP, SYMBOL, Graph, MissingNode, Node, postorder
from patsel.legalize.meanings import Meanings
from patsel.legalize.proof import Instance, instance_of


@dataclass
class Context:
    """What a rewrite works with."""

    graph: Graph
    facts: Facts
    meanings: Meanings
    is_legal: Callable[[str], bool]  # Whether a register holds the type.
    selects: Callable[[Node], bool]  # Whether a rule matches the node, whatever its operands are.
    # The uses of rewrites, each with why it is trusted, or "" if it is to be proved.
    instances: dict[Instance, str] = field(default_factory=dict)

    def begin(self) -> None:
        self.graph.begin()
        self.facts.assumed.clear()

    def record(self, name: str, replaced: Mapping[Node, Node], trusted: str = "") -> None:
        self.graph.spend(sum(len(each.operands) for each in self.graph.opened) // OPERANDS_PER_STEP)
        self.instances[instance_of(name, replaced, self.facts.assumed)] = trusted


# Gives the node's replacement, or None. The effects that it builds replace the node's, in that order.
Rewrite: TypeAlias = Callable[[Context, Node], Node | None]
ANY = ""  # In a table, the key of the rewrites that every node gets, before its own.
Table: TypeAlias = Mapping[str, Sequence[Rewrite]]
_TRUSTED: dict[Rewrite, str] = {}


def trusted(reason: str) -> Callable[[Rewrite], Rewrite]:
    """Marks a rewrite that no solver can prove, as `Trusted<>` does a rule."""

    def mark(rewrite: Rewrite) -> Rewrite:
        _TRUSTED[rewrite] = reason
        return rewrite

    return mark


def joined(*tables: Table) -> Table:
    return {op: [f for table in tables for f in table.get(op, ())] for table in tables for op in table}


def on(ops: str, *rewrites: Rewrite) -> Table:
    return dict.fromkeys(ops.split(), rewrites)


@dataclass
class Block:
    effects: list[Node]
    roots: dict[str, Node]

    def live(self) -> list[Node]:
        """Drops the plain loads that nothing uses, and gives each node that is left its users."""
        kept = [each for each in self.effects if not is_plain_load(each)]
        if len(kept) < len(self.effects):
            needed = {*postorder([*kept, *self.roots.values()])}
            self.effects = [each for each in self.effects if each in needed]
        order = [*postorder([*self.effects, *self.roots.values()])]
        # No rewrite's proof sees the order of the whole block.
        assert [each for each in order if each.is_effect] == self.effects
        users: dict[Node, list[Node]] = {node: [] for node in order}
        for node in order:
            node.users = users[node]
            for operand in node.operands:
                users[operand].append(node)
        for root in self.roots.values():
            users[root].append(root)
        return order


def is_plain_load(node: Node) -> bool:
    return node.op == "ld" and node.memory is not None and not node.memory.volatile


class Rewriter:
    def __init__(self, context: Context, always: Table, if_stuck: Table) -> None:
        """`if_stuck` is for a node that no rule selects, after `always`."""
        self._context = context
        self._always, self._if_stuck = always, if_stuck
        self._done: dict[Node, Node] = {}
        self._effects: list[Node] = []
        self._own_users: dict[Node, list[Node]] = {}

    def run(self, block: Block) -> Block:
        for node in block.live():
            self._context.graph.origin = node.origin
            self._normal(node)
        return Block(self._effects, {name: self._done[root] for name, root in block.roots.items()})

    def _normal(self, root: Node) -> Node:
        done = self._done
        for old in postorder([root], done):
            node = self._context.graph.with_operands(old, tuple(map(done.__getitem__, old.operands)))
            if node not in done:
                node.users = old.users
                done[node] = node  # If its rewrites lead back to it, it stays there.
                new = done[node] = self._rewritten(node)
                done[new] = new
            new = done[old] = done[node]
            if new is not old:
                new.name = new.name or old.name
                if new.users is not old.users:
                    self._add_users(new, old.users)
        return done[root]

    def _add_users(self, node: Node, users: Sequence[Node]) -> None:
        """Nodes may share a list of users, so it is copied. Once will do, since many may become one node."""
        if self._own_users.get(node) is not node.users:
            node.users = self._own_users[node] = [*node.users]
        self._own_users[node] += users

    def _candidates(self, node: Node) -> Iterator[Rewrite]:
        def listed(table: Table) -> Iterable[Rewrite]:
            return (*table.get(ANY, ()), *table.get(node.op, ()))

        if node.operands and node.op not in (ARG, SYMBOL) and len(node.types) < 2:
            yield from listed(self._always)
            if (others := listed(self._if_stuck)) and not self._context.selects(node):
                yield from others

    def _rewritten(self, node: Node) -> Node:
        context = self._context
        for rewrite in self._candidates(node):
            context.begin()
            try:
                new = rewrite(context, node)
            except MissingNode:
                continue
            if new is not None and new is not node:
                context.record(rewrite.__name__.lstrip("_"), {node: new}, _TRUSTED.get(rewrite, ""))
                for effect in [*context.graph.effects]:
                    self._normal(effect)
                return self._normal(new)
        if node.is_effect:
            self._effects.append(node)
        return node
