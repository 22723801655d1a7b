"""Checks which operators and leaves may appear in a source pattern, and which in a result."""

from patsel.diagnostics import InputError, Note
from patsel.frontend.infer.nodes import PatternNode
from patsel.frontend.records.instructions import InstructionOp
from patsel.frontend.records.ops import Complex, Leaf, NodeOp, Role, Transform

_NOT_MATCHED = (Role.PLACEHOLDER, Role.OPERAND, Role.UNDEFINED)
_NEED_NAMES = (Role.PLACEHOLDER, Role.OPERAND, Role.SPLAT, Role.ANY)


def check_names(named: list[PatternNode]) -> dict[str, PatternNode]:
    """Check that each repeated name has the same operator everywhere. Return the first use of each name."""
    first: dict[str, PatternNode] = {}
    for node in named:
        if node.op.record is None:
            hint = Note(f"write it with a type or a register class, such as `i32:${node.name}`")
            raise InputError(f"{node.subject} needs a type or a class in a source pattern", node.span, [hint])
        if node.op.name == "srcvalue":
            continue
        earlier = first.setdefault(node.name, node)
        if earlier.op.record is not node.op.record:
            message = f"{node.subject} is written as `{node.op.name}` here, but as `{earlier.op.name}` before"
            raise InputError(message, node.span, [Note("it is first written here", earlier.span)])
        if node.op.results != 1:
            raise InputError(
                f"`{node.op.name}` has {node.op.results} results, so it can't have a name", node.span
            )
    return first


def check_source(
    node: PatternNode, outputs: dict[str, tuple[object, int]], placeholders: bool = False
) -> None:
    """`outputs` collects the place of each name that a ComplexPattern binds."""
    op = node.op
    if type(op) is Leaf:
        if op.role in _NOT_MATCHED and not (placeholders and op.role is Role.PLACEHOLDER):
            message = (
                f"`{op.name or '?'}` can't be matched; a source takes a type, a register class or a node here"
            )
            raise InputError(message, node.span)
        if op.role is Role.CLASS and not (node.name or _in_fragment(node)):
            raise InputError(
                f"the register class {op.name} needs a name here, as in `{op.name}:$x`", node.span
            )
    elif type(op) is NodeOp:
        for child in node.children:
            check_source(child, outputs, placeholders)
    elif type(op) is Complex:
        if op.leaf and not node.name:
            raise InputError(f"the ComplexPattern {op.name} needs a name, as in `{op.name}:$x`", node.span)
        for number, child in enumerate(node.children):
            if not child.name:
                raise InputError(f"each operand of the ComplexPattern {op.name} needs a name", child.span)
            if outputs.setdefault(child.name, (op, number)) != (op, number):
                raise InputError(
                    f"{child.subject} is bound by two different ComplexPattern operands", child.span
                )
    elif isinstance(op, InstructionOp | Transform):
        what = "an instruction" if isinstance(op, InstructionOp) else "a transform"
        raise InputError(f"{op.name} is {what}, so it can't stand in a source pattern", node.span)


def _in_fragment(node: PatternNode) -> bool:
    """Whether a leaf came from a fragment, whose inlining removed its name."""
    return not any(arg is node.op.record for arg in node.dag.args)


def check_result(node: PatternNode) -> bool:
    """Check a result pattern, and return whether a fragment put a transform on some node."""
    op = node.op
    transformed = node.transform is not None
    if node.name:
        return transformed
    if type(op) is InstructionOp or type(op) is Transform:
        for child in node.children:
            transformed |= check_result(child)
    elif isinstance(op, NodeOp | Complex):
        hint = Note("a result is made of instructions, transforms, constants and the source's named values")
        raise InputError(f"`{op.name}` can't stand in a result", node.span, [hint])
    elif type(op) is Leaf and op.role in _NEED_NAMES:
        raise InputError(f"`{op.name}` needs the name of a value of the source here", node.span)
    return transformed
