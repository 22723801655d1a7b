"""Evaluates the body of a `Meaning<>` record."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from patsel.rules.bodies import AccessSpec, access_of, is_access
from patsel.rules.model import Kind, Meaning, Tree
from patsel.semantics.call import MemoryOperand, NodeCall
from patsel.semantics.context import ProofContext
from patsel.semantics.interfaces import TargetSemantics
from patsel.semantics.orderings import ordering
from patsel.semantics.values import Unsupported, Value
from patsel.terms import FALSE, Term, any_of, const, ite


class NodeEvaluator(Protocol):
    """The interpreter, which a body calls back for each of its nodes."""

    target: TargetSemantics
    context: ProofContext

    @property
    def executing(self) -> bool: ...

    def literal(self, tree: Tree) -> Value: ...

    def call(self, tree: Tree, args: Sequence[Value]) -> NodeCall: ...

    def apply(self, call: NodeCall) -> Sequence[Value]: ...


class Evaluated(NamedTuple):
    values: Sequence[Value]
    undefined: Term = FALSE
    carry_in: Term | None = None
    carry_out: Term | None = None


def evaluate(
    interpreter: NodeEvaluator, record: Meaning, args: Sequence[Value], carry: Term | None
) -> Evaluated:
    """`carry` is what the body's root takes as its carry, should it take one."""
    named: Mapping[str, Value] = {o.names[0]: arg for o, arg in zip(record.head.operands, args, strict=True)}

    def visit(tree: Tree) -> Evaluated:
        if tree.kind is Kind.SYMBOL:
            raise Unsupported(record.head.op, "has a meaning that is no value")
        if tree.kind is not Kind.NODE:
            return Evaluated([interpreter.literal(tree) if tree.kind is Kind.INT else named[tree.names[0]]])
        operands = [visit(operand) for operand in tree.operands if operand.kind is not Kind.SYMBOL]
        if any(operand.carry_in is not None for operand in operands):
            raise Unsupported(record.head.op, "has a meaning that takes a carry below its root")
        call = interpreter.call(tree, [operand.values[0] for operand in operands])
        call.carry_given = carry
        if is_access(interpreter.target.rules, tree):
            _prepare_access(interpreter, call, access_of(interpreter.target.rules, tree))
        values = interpreter.apply(call)
        undefined = [operand.undefined for operand in operands]
        if call.operator.opcode == "ISD::SELECT" and not call.args[0].type.vector_length:
            # Unlike a DAG, a meaning computes only the arm that it picks: so it can guard a division.
            test = call.args[0]
            picked = ite(test.bits.bit(0), undefined[1], undefined[2])
            undefined = [undefined[0], ite(test.any_poison, undefined[1] | undefined[2], picked)]
        return Evaluated(values, any_of([call.undefined, *undefined]), call.carry_in, call.carry_out)

    return visit(record.body)


def _prepare_access(interpreter: NodeEvaluator, call: NodeCall, access: AccessSpec) -> None:
    context = interpreter.context
    space, alignment = const(access.space, 32), const(access.alignment, 64)
    locate = partial(interpreter.target.memory.locate, context)
    call.memory = MemoryOperand(
        access.type, access.extension, space, alignment, locate, ordering(access.ordering)
    )
    if interpreter.executing:
        # The hardware stores some bits where the body says poison or leaves them free, and picks them itself.
        call.args = [Value.of(arg.type, context.register_bits(arg, call.operator.name)) for arg in call.args]
