"""What is known of a node's value. Each answer that a rewrite relies on is recorded for its proof."""

import functools
from typing import NamedTuple

from patsel.dag.model import ARG, EXTENSIONS
from patsel.legalize.export import alone
from patsel.legalize.graph import LITERALS, RESULT, SYMBOL, Node, postorder
from patsel.legalize.meanings import Meanings
from patsel.matcher.interpreter import transfer_for
from patsel.semantics.values import Unsupported
from patsel.terms import FALSE, Op, mask

_transfer = functools.cache(transfer_for)


class Known(NamedTuple):
    """Holds of a value unless it is poison. Bits above its width count as zeros."""

    zeros: int = 0
    ones: int = 0
    signs: int = 1


class Assumed(NamedTuple):
    zeros: int = 0
    signs: int = 1
    never_poison: bool = False


class Facts:
    def __init__(self, meanings: Meanings, creates_poison: dict[object, bool]) -> None:
        """`creates_poison` is a cache that outlives the graph."""
        self._meanings = meanings
        self._creates = creates_poison
        self._known: dict[Node, Known] = {}
        self._poison: dict[Node, bool] = {}
        self.assumed: dict[Node, Assumed] = {}

    def has_zeros(self, node: Node, bits: int) -> bool:
        bits &= mask(node.bits)
        if bits & ~self.known(node).zeros:
            return False
        before = self.assumed.get(node, Assumed())
        self.assumed[node] = before._replace(zeros=before.zeros | bits)
        return True

    def fits(self, node: Node, bits: int, signed: bool = False) -> bool:
        """Whether the value is an extension of its lowest `bits`."""
        if not signed:
            return self.has_zeros(node, ~mask(bits))
        if (signs := node.bits - bits + 1) > self.known(node).signs:
            return False
        before = self.assumed.get(node, Assumed())
        self.assumed[node] = before._replace(signs=max(before.signs, signs))
        return True

    def frozen(self, node: Node) -> Node:
        """A value that is never poison, and equals `node` where that isn't."""
        return node if self.never_poison(node) else node.apply("freeze")

    def never_poison(self, node: Node) -> bool:
        for each in postorder([node], self._poison):
            self._poison[each] = self._may_be_poison(each)
        if not self._poison[node]:
            self.assumed[node] = self.assumed.get(node, Assumed())._replace(never_poison=True)
        return not self._poison[node]

    def _may_be_poison(self, node: Node) -> bool:
        # An argument and a loaded value are whatever bits the machine holds.
        if node.op in (ARG, SYMBOL, "freeze", *LITERALS) or node.is_effect:
            return node.memory is not None and node.memory.type == "i1"
        if any(self._poison[each] for each in node.operands):
            return True
        constants = [each for each in node.operands if each.op == "imm"]
        return node.op != RESULT and self._creates_poison(node, []) and self._creates_poison(node, constants)

    def _creates_poison(self, node: Node, constants: list[Node]) -> bool:
        nodes = tuple(alone(node, constants).nodes)
        if nodes not in self._creates:
            try:
                results = self._meanings.values(nodes).of(len(nodes) - 1)
                self._creates[nodes] = any(each.any_poison is not FALSE for each in results)
            except Unsupported:
                self._creates[nodes] = True
        return self._creates[nodes]

    def known(self, node: Node) -> Known:
        """Nothing is recorded, so a rewrite may use this only to decide what to ask."""
        for each in postorder([node], self._known):
            self._known[each] = self._analyse(each)
        return self._known[node]

    def _used_bits(self, node: Node) -> int:
        """By its meaning, in which a work-item's id is an extension."""
        try:
            bits = self._meanings.values(alone(node).nodes).of(0)[0].bits
        except Unsupported:
            return node.bits
        return bits.args[0].width if bits.op is Op.ZEXT else node.bits

    def _analyse(self, node: Node) -> Known:
        if not node.is_integer or node.bits > 64:
            return Known()
        graph, operands = node.graph, node.operands
        if node.op == "build_pair":
            (low, high), half = map(self._known.__getitem__, operands), node.bits // 2
            zeros = high.zeros << half | low.zeros & mask(half)
            return Known(zeros & mask(64), high.ones << half | low.ones, high.signs)
        if node.op.startswith("int_") and not operands and not node.is_effect:
            return Known(mask(64) & ~mask(self._used_bits(node)))
        transfer = _transfer(graph.vocabulary.operators[node.op].opcode) if graph.has(node.op) else None
        narrow = next(
            (each for each in operands[1:2] if each.op == SYMBOL), operands[0] if operands else node
        )
        width = graph.shape(node.memory.type).bits if node.memory else narrow.bits
        if transfer is None or width > 64:
            return Known(mask(64) & ~mask(node.bits))
        given = [*(() if node.memory else map(self._known.__getitem__, operands)), Known(), Known(), Known()]
        extension = EXTENSIONS.index(node.memory.extension) if node.memory else 0
        return Known(*transfer(node.bits, width, node.value, extension, *given[0], *given[1], *given[2]))
