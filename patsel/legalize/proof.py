"""Proves one use of a rewrite: its new nodes refine the old ones, whatever the nodes that it didn't read.

The DAG's other users of a node see the same value. So only a replaced node's own choices are free.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from patsel.dag import model
from patsel.dag.model import ARG, DagValue
from patsel.diagnostics import Span
from patsel.legalize.anchored import Anchor, AnchoredEffects
from patsel.legalize.export import NodeList
from patsel.legalize.facts import Assumed
from patsel.legalize.graph import RESULT, SYMBOL, Graph, Node, postorder
from patsel.legalize.meanings import Meanings
from patsel.refine.build import build_obligation, renamed
from patsel.refine.check import RefinementCheck
from patsel.refine.difference import undefined
from patsel.refine.obligation import Answer, Obligation
from patsel.refine.rule_verifier import ProofTask
from patsel.refine.verdict import Status, Verdict
from patsel.rules.model import Rule
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.values import Unsupported, Value, element_count
from patsel.smt.splitting import is_never_true
from patsel.terms import FALSE, TRUE, Term, any_of, const, mask
from patsel.validate.dag_values import DagValues

# These let a result stray by an amount that has no bound, so both sides are compared without them.
_INEXACT = frozenset(("afn", "arcp", "contract", "reassoc"))
_BUG = "this is a bug in patsel"
_ALWAYS_OPEN = (SYMBOL, "timm", "poison")


class Instance(NamedTuple):
    """A use of a rewrite, with an `arg` for each node that it didn't read."""

    rewrite: str
    nodes: tuple[model.Node, ...]  # Their operands, the replaced nodes, and then the new ones.
    old: range  # The replaced nodes.
    pairs: tuple[tuple[DagValue, DagValue], ...]  # Each replaced value, with its replacement.
    assumed: tuple[tuple[DagValue, Assumed], ...]
    keeps_marks: bool  # The new accesses are of the same kinds, and no new node has another inexact flag.

    @property
    def title(self) -> str:
        node = self.nodes[self.old[0]]
        operands = (o if isinstance(o, str) else self.nodes[o.node].types[o.result] for o in node.operands)
        types = " ".join(dict.fromkeys([*node.types, *operands]))
        return f"the rewrite `{self.rewrite}` of {node.op} {types}"

    def verdict(self, status: Status, reason: str = "") -> Verdict:
        return Verdict(Rule("", self.title, Span("", 0), (), "", ""), "other", status, reason)

    @property
    def text(self) -> str:
        """The same in every process, which `repr` of a set isn't."""
        return repr([(*node[1:7], sorted(node.flags), node.memory) for node in self.nodes] + [*self[2:]])


class _Unread:
    """The nodes that a proof doesn't look into."""

    def __init__(self, graph: Graph, old: Sequence[Node]) -> None:
        self._opened, self._effects = graph.opened, {*old, *graph.effects}

    def __contains__(self, node: object) -> bool:
        assert isinstance(node, Node)
        if node.is_effect:
            return node not in self._effects
        if node.op == RESULT:
            return node not in self._opened or node.operands[0] in self
        return node.op == ARG or (node not in self._opened and node.op not in _ALWAYS_OPEN)


def instance_of(name: str, replaced: Mapping[Node, Node], assumed: Mapping[Node, Assumed]) -> Instance:
    """Call it right after the rewrite, while the graph has its record."""
    graph = next(iter(replaced)).graph
    # Replacing one result of a node uses that node's choices, as if it had no other result.
    old = [node.operands[0] if node.op == RESULT else node for node in replaced]
    graph.opened.update(old, replaced)
    listed, unread = NodeList(), _Unread(graph, old)

    def add(roots: Sequence[Node]) -> None:
        for node in postorder(roots, unread):
            if node not in listed.values:
                add_inputs(node.operands)
                listed.add(node)
        add_inputs(roots)

    def add_inputs(nodes: Sequence[Node]) -> None:
        for node in nodes:
            if node not in listed.values and node.op != SYMBOL:
                listed.add_input(node)

    add([operand for node in old for operand in node.operands])
    first = len(listed.nodes)
    add([*replaced])
    last = len(listed.nodes)
    add([*graph.effects, *replaced.values()])
    pairs = tuple((listed.values[a], listed.values[b]) for a, b in replaced.items() if a.type)
    facts = tuple((listed.values[node], each) for node, each in assumed.items() if node in listed.values)
    before, after = (_demands(nodes) for nodes in (listed.nodes[first:last], listed.nodes[last:]))
    allowed = _INEXACT & frozenset[str]().union(*(node.flags for node in listed.nodes[first:last]))
    keeps = before == after and all(node.flags & _INEXACT <= allowed for node in listed.nodes[last:])
    # An access that no instruction makes whole is split, and then each piece is volatile.
    is_split = len(old) == 1 and len(graph.effects) > 1
    nodes = tuple(_plain(node, is_split) for node in listed.nodes)
    return Instance(name, nodes, range(first, last), pairs, facts, keeps)


def _demands(nodes: Sequence[model.Node]) -> set[tuple[object, ...]]:
    """What the accesses ask of the passes after selection, and what they promise."""
    found = ((node.opcode, node.memory) for node in nodes if node.memory)
    return {(opcode, m.volatile, m.invariant, m.ordering, m.scope) for opcode, m in found}


def _plain(node: model.Node, is_split: bool) -> model.Node:
    if node.divergent or node.flags or node.memory:
        memory = node.memory and node.memory._replace(volatile=node.memory.volatile and not is_split)
        return node._replace(divergent=False, flags=node.flags - _INEXACT, memory=memory)
    return node


def proof_task(instance: Instance, meanings: Meanings) -> ProofTask:
    if not instance.keeps_marks:
        return instance.verdict(Status.REFUTED, f"it changes the kind of an access, or adds a flag; {_BUG}")
    try:
        return (yield from _Proof(instance, meanings).run())
    except Unsupported as missing:
        return instance.verdict(Status.UNSUPPORTED, str(missing))


def _input(context: ProofContext, value: Value, assumed: Assumed) -> Value:
    """The facts shape the term, which the simplifier sees, in place of constraining it."""
    width = value.bits.width
    if assumed.zeros >> width - 1:
        free = (~assumed.zeros & mask(width - assumed.signs)).bit_length()
        bits = value.bits.zext(free).zext(width) if free else value.bits.like(0)
    else:
        bits = value.bits.zext(width - assumed.signs + 1).sext(width)
    flags = range(element_count(value.type))
    poison = (FALSE if assumed.never_poison else context.new_input("poison", 1) for _ in flags)
    return Value(value.type, bits & ~assumed.zeros, tuple(poison))


class _Proof:
    def __init__(self, instance: Instance, meanings: Meanings) -> None:
        self._instance = instance
        self._values: DagValues = meanings.values(instance.nodes)
        self._context = self._values.interpreter.context
        self._sides = (
            instance.nodes[instance.old.start : instance.old.stop],
            instance.nodes[instance.old.stop :],
        )
        self._assumed = dict(instance.assumed)
        self._allowed = meanings.in_mode(self._context)

    def _evaluate(self, indices: range, choices_are_free: bool) -> tuple[Term, list[Term]]:
        """When the nodes are undefined, and their choices."""
        values, context = self._values, self._context
        values.undefined.clear()
        first = len(context.choices)
        for index in indices:
            results = values.values[index] = [*values.of(index)]
            if self._instance.nodes[index].opcode == ARG:
                results[0] = _input(context, results[0], self._assumed.get(DagValue(index), Assumed()))
            elif not choices_are_free:
                results[:] = map(self._fixed, results)
                for number, value in enumerate(results):
                    self._assume(value, self._assumed.get(DagValue(index, number)))
        return any_of(values.undefined), context.choices[first:]

    def _fixed(self, value: Value) -> Value:
        fixed = self._context.choices_to_inputs
        return Value(value.type, fixed(value.bits), tuple(map(fixed, value.poison)))

    def _assume(self, value: Value, assumed: Assumed | None) -> None:
        if assumed:
            bits = value.bits
            extended = bits.zext(bits.width - assumed.signs + 1).sext(bits.width)
            holds = (bits & assumed.zeros).eq(0) & extended.eq(bits)
            self._allowed &= holds & ~value.any_poison if assumed.never_poison else holds | value.any_poison

    def _assume_no_edge(self) -> None:
        """As in LLVM, adjacent bytes that are accessed have no edge of a memory between them."""
        node = next(each for each in self._sides[1] if each.memory)
        pointer, interpreter = node.operands[-1], self._values.interpreter
        assert node.memory and isinstance(pointer, DagValue)
        space, size = const(node.memory.addrspace, 32), interpreter.type(node.memory.type).bits // 8
        address = self._values.at(pointer).bits
        self._allowed &= interpreter.target.memory.locate(self._context, space, address, size, False)[1]

    def run(self) -> ProofTask:
        instance, context, interpreter = self._instance, self._context, self._values.interpreter
        # The accesses that change places may be anywhere, but those that are split or merged are adjacent.
        counts = [sum(n.memory is not None for n in nodes) for nodes in self._sides]
        world, anchor = World(context), Anchor()
        source, result = (
            Effects(world) if min(counts) > 1 else AnchoredEffects(world, anchor=anchor) for _ in counts
        )
        interpreter.effects = source
        shared, _ = self._evaluate(range(instance.old.start), False)
        before, ours = self._evaluate(instance.old, True)
        interpreter.effects = result
        after, theirs = self._evaluate(range(instance.old.stop, len(instance.nodes)), False)
        check = RefinementCheck(source, result)
        check.fail_if("it has undefined behaviour", context.choices_to_inputs(after), undefined("a new node"))
        if source.accesses or source.events or result.accesses or result.events:
            check.fail_if("a piece is elsewhere", anchor.is_missed, undefined("a new node"))
            _poison_is_refined(check, source, result)
            check.compare_effects()
        for old, new in ((self._values.at(a), self._values.at(b)) for a, b in instance.pairs):
            check.compare_value("values differ", old, new.bits)
            spreads = any_of(b & ~a for a, b in zip(old.poison, new.poison, strict=True))
            check.fail_if("it adds poison", spreads, undefined("a new node"))
        if len(source.accesses) > len(result.accesses) == 1:
            self._assume_no_edge()
        allowed = self._allowed & context.constraints
        formula = check.formula(allowed, context.choices_to_inputs(shared) | before, dict)
        # Where both sides have the same operations, as in a split vector, they can make the same choices.
        alike = bool(ours) and [each.width for each in ours] == [each.width for each in theirs]
        paired = dict(zip(ours, map(context.choices_to_inputs, theirs), strict=False))
        for made in (paired, {}) if alike else ({},):
            obligation = build_obligation(context, formula, made)[0]
            if _holds_at_once(obligation):
                return instance.verdict(Status.PROVED)
            outcome = yield renamed(obligation)
            if outcome.answer in (Answer.HOLDS, Answer.NEVER_DEFINED):
                return instance.verdict(Status.PROVED)
        if outcome.answer is Answer.FAILS:
            return instance.verdict(Status.REFUTED, f"it is wrong for {outcome.inputs}; {_BUG}")
        return instance.verdict(Status.UNKNOWN, outcome.reason or outcome.answer)


def _holds_at_once(obligation: Obligation) -> bool:
    """Most rewrites only move bits, and take less time to solve here than a worker takes to start."""
    if is_never_true(wrong := obligation.guessed):
        return True
    from patsel.smt.solver import Solver

    return Solver().is_plainly_false(wrong)


def _poison_is_refined(check: RefinementCheck, source: Effects, result: Effects) -> None:
    """A byte that the new nodes store may be poison only if the old ones' is."""
    for theirs in result.accesses:
        if theirs.poison is None or theirs.poison.eq(0) is TRUE:
            continue
        for number, place in enumerate(theirs.bytes):
            excused = any_of(
                ours.holds(place) & ours.piece(ours.poison, place)
                for ours in source.accesses
                if ours.poison is not None
            )
            check.fail_if("it stores poison", theirs.poison.bit(number) & ~excused, undefined("a new node"))
