"""Runs the passes on one DAG, and proves the rewrites that they used."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from patsel.cache import digest
from patsel.dag import model
from patsel.dag.function import Function
from patsel.dag.model import ARG, Dag, DagValue, FloatMode
from patsel.dag.parts import Part, Parts
from patsel.gc_pause import paused_gc
from patsel.legalize import passes
from patsel.legalize.boundary import Passing, joined_argument, parts_of, split_root
from patsel.legalize.export import alone, as_dag
from patsel.legalize.facts import Facts
from patsel.legalize.graph import LITERALS, NO_FLAGS, RESULT, SYMBOL, Graph, Node
from patsel.legalize.meanings import Meanings
from patsel.legalize.proof import Instance, proof_task
from patsel.legalize.rewriter import Block, Context, Table
from patsel.matcher import Matcher
from patsel.matcher.runtime.tables import Stuck
from patsel.refine.verdict import Status, Verdict
from patsel.semantics.target import Target
from patsel.terms import Term
from patsel.validate.dag_values import effect_order
from patsel.verify.prover import Prover
from patsel.verify.scheduler import run_tasks

_NAMES = {"ISD::EXTRACT_VECTOR_ELT": "extractelt", "ISD::INSERT_VECTOR_ELT": "insertelt"}
# These may have any type, since their users look through them.
_WRAPPERS = (RESULT, SYMBOL, *LITERALS, "poison", "bitconvert", "build_pair", "build_vector", "trunc")
# A flag only adds freedom, so it may be dropped. Rules read those of address sums and of float arithmetic.
_SUMS = ("add", "ptradd", "or")
_MOVES = ("fneg", "fabs", "fcopysign", "select", "vselect")
_INTEGER_FLAGS = frozenset(
    ("nsw", "nuw", "exact", "disjoint", "nneg", "samesign", "inbounds", "unpredictable")
)


@dataclass(frozen=True)
class Profile:
    """What a target tells the legalizer."""

    types: frozenset[str]  # Those that its registers hold.
    passing: Callable[[Function | None], Passing]
    # Whether an access needs a mode that allows it to be misaligned, and whether a function has that mode.
    is_misaligned: Callable[[Node], bool]
    allows_misaligned: Callable[[Function], bool]
    first: Table  # Its own rewrites, which come before the generic ones.
    last: Sequence[Table]  # Those into its own nodes. Each has a pass, after all others.
    state: Mapping[str, Term]  # What its rewrites take the machine's state to be, by the labels of inputs.


class Legalized(NamedTuple):
    dag: Dag
    parts: Parts
    instances: Mapping[Instance, str]  # Each with why it is trusted, or "".
    stuck: Dag | None  # The first node with no legal form, alone. A matcher would stop at its users instead.


def _types(node: Node) -> list[str]:
    return [*node.types, *(each.type for each in node.operands if each.op != SYMBOL)]


class Legalizer:
    """For one processor and float mode. It keeps what it learns of the rules, and each verdict."""

    def __init__(
        self,
        target: Target,
        profile: Profile,
        matcher: Matcher,
        mcpu: str,
        wave_size: int | None,
        mode: FloatMode,
    ) -> None:
        self._profile, self._matcher, self._machine, self._mode = profile, matcher, (mcpu, wave_size), mode
        self._meanings = Meanings(target, mcpu, wave_size, mode, profile.state)
        self._selects: dict[object, bool] = {}
        self._creates_poison: dict[object, bool] = {}
        self._verdicts: dict[Instance, Verdict | None] = {}

    @paused_gc()
    def run(self, dag: Dag, function: Function | None) -> Legalized:
        graph = Graph(self._matcher.vocabulary, self._matcher.selection, len(dag.nodes))
        facts, is_legal = Facts(self._meanings, self._creates_poison), self._profile.types.__contains__
        context = Context(graph, facts, self._meanings, is_legal, self._is_selectable)
        given = _Import(context, dag, self._profile.passing(function))
        if not self._allows_misaligned(given.block, function):
            context.selects = self._is_aligned_and_selectable
        block = passes.run(context, given.block, self._profile.first, self._profile.last)
        stuck = next(filter(self._is_stuck, block.live()), None)
        legal = as_dag(given.arguments, block.effects, block.roots, dag.mode)
        return Legalized(legal, given.parts, context.instances, self._alone(stuck, ()) if stuck else None)

    def _allows_misaligned(self, given: Block, function: Function | None) -> bool:
        """A bare DAG names no runtime, so only a misaligned access of its own shows that."""
        if function:
            return self._profile.allows_misaligned(function)
        return any(map(self._profile.is_misaligned, given.effects))

    def _is_aligned_and_selectable(self, node: Node) -> bool:
        return not self._profile.is_misaligned(node) and self._is_selectable(node)

    def _is_stuck(self, node: Node) -> bool:
        if node.op in _WRAPPERS or node.op.startswith("int_"):
            return False
        return not self._profile.types.issuperset(_types(node))

    def _alone(self, node: Node, constants: Sequence[Node]) -> Dag:
        *operands, last = alone(node, constants).nodes
        roots = {f"root {number}": DagValue(len(operands), number) for number in range(len(node.types))}
        nodes = (*operands, last._replace(id=node.name or f"{node.origin}.{node.op}"))
        return Dag(nodes, roots, (len(operands),) * node.is_effect, self._mode)

    def _is_selectable(self, node: Node) -> bool:
        node = node.operands[0] if node.op == RESULT else node
        operands = tuple(
            (each.type, each.divergent, each.op == "timm" and each.value) for each in node.operands
        )
        index = node.operands[-1:] if node.op in _NAMES.values() and node.operands[-1].op == "imm" else ()
        key = node.op, node.types, operands, node.flags, node.memory, index and index[0].value
        if key not in self._selects:
            self._selects[key] = self._profile.types.issuperset(_types(node)) and self._has_rule(node, index)
        return self._selects[key]

    def _has_rule(self, node: Node, constants: Sequence[Node]) -> bool:
        try:
            self._matcher.selector(self._alone(node, constants), *self._machine).run()
        except Stuck:
            return False
        return True

    def unproved(self, instances: Mapping[Instance, str], prover: Prover) -> list[Verdict]:
        """A verdict for each kind of rewrite that isn't proved."""
        new = [each for each, trusted in instances.items() if not trusted and each not in self._verdicts]
        stem = digest("rewrite", prover.inputs_digest or "", self._meanings.key)
        keys = {each: digest(stem, each.text) for each in new}
        proved = prover.cache.get_many([*keys.values()]) if prover.inputs_digest else {}
        self._verdicts |= {each: None for each in new if keys[each] in proved}
        tasks = ((each, proof_task(each, self._meanings)) for each in new if keys[each] not in proved)
        budget = prover.budget
        found = dict(run_tasks(tasks, cache=prover.cache, timeout=budget.timeout, jobs=budget.jobs))
        self._verdicts |= {each: None if v.status is Status.PROVED else v for each, v in found.items()}
        if found and prover.inputs_digest:
            prover.cache.put_many({keys[each]: b"proved" for each in found if not self._verdicts[each]})
        verdicts = (
            each.verdict(Status.TRUSTED, trusted) if trusted else self._verdicts[each]
            for each, trusted in instances.items()
        )
        return [*{(each.rule.name, each.status): each for each in verdicts if each}.values()]


class _Import:
    """The given DAG in a graph, with its arguments and roots split."""

    def __init__(self, context: Context, dag: Dag, passing: Passing) -> None:
        self._context, self._dag, self._passing = context, dag, passing
        self._nodes: dict[int, Node] = {}
        self._parts: dict[str, tuple[Part, ...]] = {}
        self._ids = {node.id for node in dag.nodes} | dag.roots.keys()
        self.arguments: list[Node] = []
        for index, node in enumerate(dag.nodes):
            if node.opcode == ARG:
                self._nodes[index] = self._argument(node)
        effects = [self._at(DagValue(index, -1)) for index in effect_order(dag)]
        roots: dict[str, tuple[Part, ...]] = {}
        self.block = Block(effects, {k: v for name in dag.roots for k, v in self._root(name, roots)})
        self.parts = Parts(self._parts, roots)

    def _unique(self, part: Part, whole: str) -> Part:
        while part.name != whole and part.name in self._ids:
            part = part._replace(name=f"{part.name}_")
        return part

    def _argument(self, node: model.Node) -> Node:
        graph = self._context.graph
        graph.origin, type = node.id, node.types[0]
        found = parts_of(self._context, node.id, graph.shape(type), self._passing)
        parts = tuple(self._unique(part, node.id) for part in found)
        made = [graph.argument(*each[:2], node.divergent) for each in parts or [(node.id, type)]]
        self.arguments += made
        if not parts:
            return made[0]
        self._parts[node.id] = parts
        return joined_argument(type, parts, made)

    def _root(self, name: str, listed: dict[str, tuple[Part, ...]]) -> Iterator[tuple[str, Node]]:
        value = self._at(self._dag.roots[name])
        self._context.graph.origin = name
        if not (parts := parts_of(self._context, name, value.shape, self._passing)):
            yield name, value
            return
        split = [(self._unique(part, name), node) for part, node in split_root(self._context, value, parts)]
        listed[name] = tuple(part for part, _ in split)
        yield from ((part.name, node) for part, node in split)

    def _at(self, value: DagValue) -> Node:
        """The whole node, for the result -1."""
        stack = [value.node]
        while stack:
            given = self._dag.nodes[stack[-1]]
            waiting = [o.node for o in given.operands if not isinstance(o, str) and o.node not in self._nodes]
            if waiting:
                stack += waiting
            elif (index := stack.pop()) not in self._nodes:
                self._nodes[index] = self._convert(given)
        node = self._nodes[value.node]
        if len(node.types) < 2 or value.result < 0:
            return node
        return node.result(value.result)

    def _convert(self, given: model.Node) -> Node:
        graph, op = self._context.graph, _NAMES.get(given.opcode, given.op)
        graph.origin = given.id
        if given.opcode == "ISD::UNDEF":  # Rewrites may use a value twice, and both uses must agree.
            return graph.constant(0, given.types[0])
        operands = tuple(graph.symbol(o) if isinstance(o, str) else self._at(o) for o in given.operands)
        flags = NO_FLAGS if op in _MOVES else given.flags - ({"nsw"} if op in _SUMS else _INTEGER_FLAGS)
        node = graph.intern(op, given.types, operands, given.value, flags, given.memory)
        node.name = node.name or given.id
        return node
