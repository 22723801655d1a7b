"""Turns nodes of a `Graph` into those of a `Dag`."""

from collections.abc import Iterable, Mapping, Sequence

from patsel.dag import model
from patsel.dag.model import ARG, Dag, DagValue, FloatMode
from patsel.legalize.graph import LITERALS, RESULT, SYMBOL, Node, postorder


class NodeList:
    """`Dag.nodes` in the making. A node is added after its operands."""

    def __init__(self) -> None:
        self.nodes: list[model.Node] = []
        self.values: dict[Node, DagValue] = {}

    def add_input(self, node: Node, id: str = "") -> None:
        """Adds an `arg` that stands for the node."""
        self._append(node, model.Node(id, ARG, ARG, node.types, divergent=node.divergent))

    def add(self, node: Node, id: str = "", chain: tuple[int, ...] = ()) -> None:
        if node.op == ARG:
            self.add_input(node, id)
        elif node.op == RESULT:
            self.values[node] = DagValue(self.values[node.operands[0]].node, node.value)
        elif node.op != SYMBOL:
            signature = node.graph.vocabulary.operators[node.op]
            operands = tuple(each.type if each.op == SYMBOL else self.values[each] for each in node.operands)
            head = id, signature.name, signature.opcode, node.types, operands, node.value
            self._append(node, model.Node(*head, False, node.flags, node.memory, chain))

    def _append(self, node: Node, listed: model.Node) -> None:
        self.values[node] = DagValue(len(self.nodes))
        self.nodes.append(listed)


def alone(node: Node, kept: Iterable[Node] = ()) -> NodeList:
    """The node, with an `arg` for each operand but those in `kept`, its symbols and its `timm`s."""
    listed, whole = NodeList(), {*postorder(kept)}
    for each in postorder(whole):
        listed.add(each, f"operand {len(listed.nodes)}")
    for each in node.operands:
        if each not in whole:
            (listed.add if each.op in (SYMBOL, "timm") else listed.add_input)(
                each, f"operand {len(listed.nodes)}"
            )
    listed.add(node, "node")
    return listed


def as_dag(
    arguments: Sequence[Node], effects: Sequence[Node], roots: Mapping[str, Node], mode: FloatMode
) -> Dag:
    """A node keeps the id of the given one whose value it has. Another is named after its origin."""
    order = [*postorder([*arguments, *effects, *roots.values()])]
    for node in order:
        if node.op == RESULT:
            node.operands[0].name = node.operands[0].name or node.name.partition(":")[0]
    taken = {node.name for node in order if node.op != RESULT}
    listed, used, chain = NodeList(), set[str](), tuple[int, ...]()
    for node in order:
        id = "" if node.op == RESULT else node.name
        if not id or id in used:
            id = stem = f"{node.type}.{node.value:#x}" if node.op in LITERALS else f"{node.origin}.{node.op}"
            while id in taken or id in used:
                id = f"{stem}.{len(used) + len(id) - len(stem)}"
        used.add(id)
        listed.add(node, id, chain if node.is_effect else ())
        if node.is_effect:
            chain = (listed.values[node].node,)
    named = {name: listed.values[node] for name, node in roots.items()}
    return Dag(tuple(listed.nodes), named, tuple(listed.values[each].node for each in effects), mode)
