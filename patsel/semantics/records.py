"""Evaluates the body of a `Meaning<>` record."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from patsel.rules.model import Kind, Meaning, Tree
from patsel.semantics.values import Unsupported, Value
from patsel.terms import FALSE, Term, any_of, ite

if TYPE_CHECKING:
    from patsel.semantics.interpreter import Interpreter


class Evaluated(NamedTuple):
    values: Sequence[Value]
    undefined: Term = FALSE
    carry_in: Term | None = None
    carry_out: Term | None = None


def evaluate(
    interpreter: "Interpreter", record: Meaning, args: Sequence[Value], carry: Term | None
) -> Evaluated:
    """`carry` is what the body's root takes as its carry, should it take one."""
    named: Mapping[str, Value] = {o.names[0]: arg for o, arg in zip(record.head.operands, args, strict=True)}

    def visit(tree: Tree) -> Evaluated:
        if tree.guards or tree.kind not in (Kind.VALUE, Kind.INT, Kind.NODE):
            raise Unsupported(record.head.op, "has a meaning with a guard or an operand that is no value")
        if tree.kind is not Kind.NODE:
            return Evaluated([interpreter.literal(tree) if tree.kind is Kind.INT else named[tree.names[0]]])
        operands = [visit(operand) for operand in tree.operands if operand.kind is not Kind.SYMBOL]
        if any(operand.carry_in is not None for operand in operands):
            raise Unsupported(record.head.op, "has a meaning that takes a carry below its root")
        call = interpreter.call(tree, [operand.values[0] for operand in operands])
        call.carry_given = carry
        values = interpreter.apply(call)
        undefined = [operand.undefined for operand in operands]
        if call.operator.opcode == "ISD::SELECT" and not call.args[0].type.lanes:
            # Unlike a DAG, a meaning computes only the arm that it picks: so it can guard a division.
            test = call.args[0]
            picked = ite(test.bits.bit(0), undefined[1], undefined[2])
            undefined = [undefined[0], ite(test.any_poison, undefined[1] | undefined[2], picked)]
        return Evaluated(values, any_of([call.undefined, *undefined]), call.carry_in, call.carry_out)

    return visit(record.body)
