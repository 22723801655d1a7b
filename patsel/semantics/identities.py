"""`Meaning<>` records which say that a node is an instruction.

If nothing says what either computes, both are one uninterpreted event, and a proof covers the wiring only.
"""

from collections.abc import Iterator
from dataclasses import replace

from patsel.rules.model import Entry, Kind, Meaning, Tree
from patsel.rules.walk import walk
from patsel.semantics import arithmetic, pseudo
from patsel.semantics.call import NodeCall
from patsel.semantics.interfaces import TargetSemantics
from patsel.semantics.isd.float_freedom import any_nan, format_of
from patsel.semantics.values import Unsupported, Value, width_of
from patsel.terms import Term


def records_of(target: TargetSemantics, instruction: str) -> list[Meaning]:
    """The records that give an instruction its meaning. An implied one yields to a built-in meaning."""
    is_built_in = instruction in pseudo.INSTRUCTIONS or target.meanings.instruction(instruction)
    return [each for each in target.rules.meanings.get(instruction, ()) if not (each.implied and is_built_in)]


def is_uninterpreted(target: TargetSemantics, record: Meaning) -> bool:
    """Whether a record is `Uninterpreted<>`, or names an instruction whose only meaning is that node."""
    if record.head.kind is Kind.NODE and record.body == record.head:
        return True
    is_identity = record.body.kind is Kind.INSTRUCTION
    return is_identity and any(each.body.op == record.head.op for each in records_of(target, record.body.op))


def _overload(record: Meaning) -> str:
    """The node with its types and condition codes. At other ones it is another operation."""
    head = record.head
    operands = (each.op if each.kind is Kind.SYMBOL else each.types[0] for each in head.operands)
    return f"{head.op} ({' -> '.join(filter(None, map(', '.join, (operands, head.types))))})"


def perform(call: NodeCall, record: Meaning, is_overloaded: bool) -> list[Value]:
    """An uninterpreted node, as an event that the other side of the rule must have with equal operands."""
    effects, args = call.effects, [call.context.frozen(arg) for arg in call.args]
    if "SDNPCommutative" in call.operator.properties and args[0].width == args[1].width:
        args[:2] = arithmetic.minimum(args[0], args[1], False), arithmetic.maximum(args[0], args[1], False)
    names = (each.names[0] for each in record.head.operands if each.kind is not Kind.SYMBOL)
    operands = {f"operand ${name}": bits for name, bits in zip(names, args, strict=True)}
    unordered = not call.has_chain and effects is effects.world.source
    widths = [*map(width_of, call.types)]
    name = _overload(record) if is_overloaded else record.head.op
    result = effects.perform(name, operands, unordered=unordered)
    bits = result(sum(widths)) if widths else None
    return [
        Value.of(type, bits.extract(sum(widths[:n]), widths[n]))
        for n, type in enumerate(call.types)
        if bits is not None
    ]


def as_node_result(call: NodeCall, index: int, bits: Term) -> Value:
    """What an instruction gave, as a node's result. Like any float node, it may yield any NaN."""
    value = Value.of(call.types[index], bits)
    if value.type.kind != "float":
        return value
    f = format_of(value.type)
    return Value.join(
        value.type, [replace(each, bits=any_nan(call, f, each.bits)) for each in value.elements]
    )


def check_paired(target: TargetSemantics, entry: Entry) -> None:
    """Raise if only one side has an uninterpreted operation. Such a rule may well be right."""
    if not target.rules.meanings:
        return
    source, result = ([*_uninterpreted(target, tree)] for tree in (entry.source, entry.result))
    for record in (*source, *result):
        has_effect = "SDNPHasChain" in target.rules.operators[record.head.op].properties
        if not has_effect and (record not in source or record not in result):
            reason = f"is only known to be {record.head.op}, and one side of the rule has neither"
            raise Unsupported(record.body.op, reason)


def _uninterpreted(target: TargetSemantics, tree: Tree) -> Iterator[Meaning]:
    """The uninterpreted operations in a tree, and in the meanings that it uses."""
    trees, seen = [tree], set()
    for part in (part for each in trees for _, part in walk(each)):
        records = records_of(target, part.op) if part.kind is Kind.INSTRUCTION else []
        if part.kind is Kind.NODE and (operator := target.rules.operators.get(part.op)):
            is_built_in = target.meanings.node(operator.opcode)
            found = [] if is_built_in else target.rules.meanings.get(operator.opcode, [])
            records = [each for each in found if each.head.types == part.types]
        for record in (each for each in records if id(each) not in seen):
            seen.add(id(record))
            if is_uninterpreted(target, record):
                yield record
            else:
                trees.append(record.body)
