"""Reads a `Meaning<>` which says that a node is an instruction. It is typed as the instruction's meaning."""

from msgspec.structs import replace

from patsel.diagnostics import InputError
from patsel.frontend.infer.nodes import PatternNode
from patsel.frontend.records.instructions import InstructionOp
from patsel.frontend.records.ops import NodeOp
from patsel.rules.model import Kind, Meaning, RuleSet


def check_operands(head: PatternNode, other: PatternNode) -> None:
    """Raise unless these are an instruction and a node, with the same operands in any order."""
    if {type(head.op), type(other.op)} != {NodeOp, InstructionOp} or other.calls:
        raise InputError(
            "`ForIntrinsic` applies one intrinsic, and follows an instruction's meaning", other.span
        )
    names = [each.name if each.op.leaf and not each.calls else "" for each in other.children]
    if sorted(names) != sorted(each.name for each in head.children):
        message = f"`{other.op.name}` must take each operand of `{head.op.name}` once, and no other"
        raise InputError(message, other.span)


def as_head(node: PatternNode, instruction: PatternNode) -> PatternNode:
    """The instruction in a body, with the typed operands of the node in the head."""
    check_operands(node, instruction)
    operands = {each.name: each for each in node.children}
    return instruction.rebuilt([operands[each.name].copied() for each in instruction.children])


def names_a_node(rules: RuleSet, meaning: Meaning) -> bool:
    """Whether all that a meaning says of its instruction is that it is a node of the target's."""
    head, body = meaning.head, meaning.body
    if head.kind is not Kind.INSTRUCTION or body.kind is not Kind.NODE:
        return False
    has_same_operands = sorted(each.names for each in body.operands) == sorted(
        each.names for each in head.operands
    )
    return has_same_operands and not rules.operators[body.op].opcode.startswith("ISD::")


def reverse(meaning: Meaning) -> Meaning:
    return replace(meaning, head=meaning.body, body=meaning.head)
