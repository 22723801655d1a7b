"""Builds type errors, with notes on the constraints that narrowed the conflicting values."""

from itertools import product
from typing import NamedTuple

from patsel.diagnostics import InputError, Note
from patsel.frontend.infer.nodes import History, PatternNode, locate, subject
from patsel.frontend.records.instructions import DeclaredOperand, InstructionOp
from patsel.frontend.records.ops import Complex, Constraint, Leaf, Literal, PatternOp, Role
from patsel.frontend.records.typesets import UNKNOWN, TypeSet
from patsel.frontend.records.valuetypes import Types
from patsel.tablegen import Dag

# Origins of a type that aren't records: inference picked it, or it is that of an implicit def.
CHOSEN = "chosen"
IMPLICIT = "implicit"


class Cause(NamedTuple):
    allowed: TypeSet
    origin: object
    op: PatternOp
    dag: Dag
    name: str


def _causes(history: History) -> list[Cause]:
    """Return the constraints that narrowed a value, directly or through equalities, tightest first."""
    found, seen, waiting = [], set(), [history]
    while waiting:
        step = waiting.pop()
        if step is None or id(step) in seen:
            continue
        seen.add(id(step))
        waiting.append(step[0])
        if isinstance(step[2], tuple) and not isinstance(step[2], Constraint):
            waiting.append(step[2])
        else:
            found.append(Cause(*step[1:]))
    return sorted(found, key=lambda cause: max(mask.bit_count() for mask in cause.allowed.masks.values()))


def _position(op: PatternOp, number: int) -> str:
    if number >= op.results:
        return f"operand {number - op.results + 1}"
    return "the result" if op.results == 1 else f"result {number + 1}"


def _describe_constraint(constraint: Constraint, op: PatternOp) -> str:
    return f"in `{op.name}`, " + constraint.message.format(
        _position(op, constraint.value), _position(op, constraint.other)
    )


def _note(types: Types, cause: Cause, lead: str = "") -> Note:
    allowed, origin, op, dag, name = cause
    spelled = types.spell(allowed)
    defined = op.record.span if op.record else None
    if isinstance(origin, DeclaredOperand) and isinstance(op, InstructionOp):
        if origin in op.signature.outputs:
            return Note(f"{lead}result `{origin.name}` of {op.name} is {spelled}, defined here", defined)
        return Note(f"{lead}operand `{origin.name}` of {op.name} takes {spelled}, defined here", defined)
    if isinstance(origin, Constraint):
        if origin.relation:
            return Note(f"{lead}{_describe_constraint(origin, op)}, which leaves {spelled}", dag.span)
        legal = ""
        if origin.is_kind and allowed is not origin.allowed:
            legal = f" (of the types that registers hold: {spelled})"
        demand = f"{_position(op, origin.value)} of `{op.name}` must be {types.spell(origin.allowed)}{legal}"
        return Note(f"{lead}{demand}, defined here", defined)
    if origin is IMPLICIT:
        return Note(f"{lead}the register that {op.name} sets is {spelled}, defined here", defined)
    if origin is CHOSEN:
        return Note(f"{lead}{spelled} was picked for {subject(op, name)}, whose type was left open", dag.span)
    place = locate(dag, name, op if op.leaf else None)
    if isinstance(origin, Literal):
        return Note(f"{lead}{subject(op, name)} can only be {spelled} here", place)
    if isinstance(origin, Complex) or (isinstance(origin, Leaf) and origin.role is not Role.TYPE and name):
        return Note(f"{lead}{subject(op, name)} is {spelled} here, the type of {op.name}", place)
    return Note(f"{lead}{subject(op, name)} is {spelled} here", place if origin is op else dag.span)


def contradiction(types: Types, node: PatternNode, step: History) -> InputError:
    """The error for a value that has no type left once `step` is applied to it."""
    assert step is not None
    old, new = _causes(node.history), _causes((None, *step[1:]))
    if node.type is UNKNOWN:
        message = f"no register class holds a type that {node.subject} can have"
        return InputError(message, node.span, [_note(types, cause) for cause in new[:1]])
    spelled = types.spell(node.type), types.spell(step[1])
    clashing = (pair for pair in product(old, new) if types.sets.meet(pair[0].allowed, pair[1].allowed).empty)
    pair = next(clashing, None)
    # If no single pair of causes conflicts, show the tightest three of each side.
    old, new = ([pair[0]], [pair[1]]) if pair else (old[:3], new[:3])
    if old and new and _is_definition(old[0]) and not _is_definition(new[0]):
        old, new, spelled = new, old, (spelled[1], spelled[0])
    notes = [_note(types, cause) for cause in old] + [_note(types, cause, "but ") for cause in new]
    return InputError(
        f"{node.subject} would have to be {spelled[0]}, and also {spelled[1]}", node.span, notes
    )


def _is_definition(cause: Cause) -> bool:
    """Whether a cause comes from a definition. Causes in the rule itself are listed before those."""
    return isinstance(cause.origin, DeclaredOperand | Constraint)


def equality_note(constraint: Constraint, op: PatternOp) -> Note:
    """A note on the constraint that required two values to have one type."""
    return Note(_describe_constraint(constraint, op))


def unrelated(
    types: Types, first: PatternNode, second: PatternNode, constraint: Constraint, owner: PatternNode
) -> InputError:
    notes: list[Note] = []
    for node in (first, second):
        causes = [cause for cause in _causes(node.history) if cause.origin is not constraint]
        if causes:
            notes.append(_note(types, causes[0], "and " if notes else ""))
        elif node.type is UNKNOWN or constraint.other >= 0:
            notes.append(
                Note(f"{node.subject} can only have a type that some register class holds", node.span)
            )
    return InputError(_describe_constraint(constraint, owner.op), owner.span, notes)


def out_of_range(types: Types, node: PatternNode, type_name: str) -> InputError:
    notes = [_note(types, cause) for cause in _causes(node.history)[:1]]
    return InputError(f"{node.subject} doesn't fit in {type_name}", node.span, notes)


def ambiguous(types: Types, node: PatternNode) -> InputError:
    message = f"the type of {node.subject} can't be inferred: it may be {types.spell(node.type)}"
    example = types.only(max((mask & -mask for mask in node.type.masks.values()), default=types.bit("i32")))
    return InputError(message, node.span, [Note(f"give it one with a cast, such as `({example.name} ...)`")])
