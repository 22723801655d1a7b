"""The body of a `Meaning<>`, as a list of steps: results, writes to registers, and effects."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from patsel.diagnostics import InputError
from patsel.frontend.expand import Expander
from patsel.frontend.infer.nodes import PatternNode
from patsel.frontend.records.instructions import applies
from patsel.frontend.records.ops import Leaf, NodeOp, Role
from patsel.rules.model import Kind, Tree
from patsel.tablegen import Dag


class Step(NamedTuple):
    node: PatternNode
    register: str = ""  # The one that a `set` writes the node's value to.


class Body(NamedTuple):
    steps: Sequence[Step]
    is_list: bool  # It is written with `outs` or `set`.

    @property
    def nodes(self) -> list[PatternNode]:
        return [step.node for step in self.steps]

    @property
    def results(self) -> list[PatternNode]:
        return [value for node, register in self.steps if not register for value in node.values()]

    def walk(self) -> Iterator[PatternNode]:
        pending = self.nodes
        while pending:
            yield (node := pending.pop())
            pending += node.children

    def joined(self, trees: Sequence[Tree]) -> Tree:
        """One tree, from that of each step's node."""
        if not self.is_list:
            return trees[0]
        steps = tuple(
            Tree(Kind.SET, step.register, (), (tree,)) if step.register else tree
            for step, tree in zip(self.steps, trees, strict=True)
        )
        return Tree(Kind.OUTS, "outs", tuple(name for step in steps for name in step.types), steps)


def read_body(expander: Expander, dag: Dag) -> Body:
    if applies(dag, "outs"):
        return Body([_step(expander, *each, dag) for each in zip(dag.args, dag.names, strict=True)], True)
    return Body([_step(expander, dag, "", dag)], applies(dag, "set"))


def _step(expander: Expander, value: object, name: str | None, at: Dag) -> Step:
    if not (isinstance(value, Dag) and applies(value, "set")):
        return Step(_expanded(expander, value, name, at))
    given = zip(value.args, value.names, strict=True)
    match [_expanded(expander, arg, each, value) for arg, each in given]:
        case [PatternNode(op=Leaf(role=Role.REGISTER) as register, name=""), node] if node.op.results:
            return Step(node, register.name)
    raise InputError("in a meaning, `set` takes a physical register and a value", value.span)


def _expanded(expander: Expander, value: object, name: str | None, at: Dag) -> PatternNode:
    """A fragment stands for the alternative that is right for all of them, as `fadd` is for `any_fadd`."""
    trees, _ = expander.expand(value, name, at)
    counts = [*map(_caveats, trees)]
    if not trees or counts.count(min(counts)) > 1:
        message = "a fragment in a meaning must have one alternative that is plainer than the others"
        raise InputError(message, at.span)
    return trees[counts.index(min(counts))]


def _caveats(node: PatternNode) -> int:
    """How many of its parts leave bits open, have a C++ guard, or are a variant of a plain node."""
    opcode = node.op.operator.opcode if isinstance(node.op, NodeOp) else ""
    guards = [call.condition.guard for call in node.calls]
    count = sum(bool(guard.code) or ("IsAnyExtLoad", 1) in guard.fields for guard in guards)
    count += opcode in ("ISD::ANY_EXTEND", "ISD::UNDEF") or opcode.startswith(("ISD::STRICT_", "int_"))
    return count + (0 if opcode == "ISD::FREEZE" else sum(map(_caveats, node.children)))
