"""Operands that end up as a register where an immediate must stand, or the other way round.

LLVM selects every operand of a result that is no target constant or target symbol, and so makes a register
of it. A result gets a target constant by `imm:$name` or `getTargetConstant`.
"""

from collections.abc import Iterator

from patsel.cxx.facts import Ask, Fact, Translation
from patsel.legality.matching import Fault, Matching
from patsel.rules.model import Instruction, Kind, Operand, Tree

_PLAIN = {"ISD::Constant": "imm", "ISD::ConstantFP": "fpimm"}


def faults(matching: Matching) -> Iterator[Fault]:
    context = matching.context
    is_selected = context.is_llvm and not context.rules.is_global_isel
    users = [tree for tree in matching.result_trees if tree.kind is Kind.INSTRUCTION]
    for given in (matching.entry.result, *(each for user in users for each in user.operands)):
        # A symbol at the root may be lowered before selection, so that only GlobalISel uses its rule.
        is_root = is_selected and matching.path_of(given) == ()
        if is_root and (node := _PLAIN.get(_leaf_opcode(matching, given))):
            name = f"${given.names[0]}"
            message = f"uses `{name}`, which is the node that it replaces; `{node}:{name}` is an immediate"
            yield Fault("result", message, matching.present, "uses the node that it replaces")
    for user in users:
        instruction = context.rules.instructions[user.op]
        for operand, given in zip(instruction.inputs, user.operands, strict=False):
            is_field = context.legality.takes_only_immediates(operand) or is_untyped_field(
                matching, instruction, operand
            )
            if is_selected and is_field and (why := _why_selected(matching, given)):
                message = f"gives a register to operand `{operand.name}` of {user.op}, which is an immediate"
                yield Fault(f"{user.op} {operand.name}", f"{message}: {why}", matching.present, message)
            is_target = _leaf_opcode(matching, given).startswith("ISD::Target")
            if is_target and context.legality.takes_only_registers(operand):
                message = (
                    f"gives an immediate to operand `{operand.name}` of {user.op}, which must be a register"
                )
                yield Fault(f"{user.op} {operand.name}", message, matching.present, message)


def is_untyped_field(matching: Matching, instruction: Instruction, operand: Operand) -> bool:
    """Many of LLVM's back ends give their immediates no `OperandType`. A variadic list may hold registers."""
    context = matching.context
    is_untyped = context.rules.operand_types.get(operand.record) == "OPERAND_UNKNOWN"
    return context.is_llvm and is_untyped and not (operand.register_class or instruction.variadic)


def is_unchanged(matching: Matching, transform: Tree, meaning: Translation) -> bool:
    """Whether a transform gives back the plain constant that it got, which LLVM then selects.

    A new plain constant comes too late to be selected, and is emitted as an immediate.
    """
    path = matching.path_of(transform.operands[0])
    if meaning.target_constant or not matching.context.is_llvm or not path:
        return False
    matched, rules = matching.nodes[path], matching.context.rules
    is_plain = matched.kind is Kind.NODE and rules.operators[matched.op].opcode in _PLAIN
    bits = rules.types[matched.types[0]].bits if is_plain else 0
    return bits == meaning.value.width and meaning.value is Fact(Ask.VALUE, path).term.zext(bits)


def _leaf_opcode(matching: Matching, given: Tree) -> str:
    """The opcode of the matched leaf that a result passes on as it is, or ""."""
    path = matching.path_of(given)
    if path is None or given.op in _PLAIN.values() or matching.is_output(path):
        return ""
    matched, operators = matching.nodes[path], matching.context.rules.operators
    is_leaf = matched.kind is Kind.NODE and not matched.operands
    return operators[matched.op].opcode if is_leaf else ""


def _why_selected(matching: Matching, given: Tree) -> str:
    """Why LLVM may make a register of this constant, or ""."""
    if node := _PLAIN.get(_leaf_opcode(matching, given)):
        return f"LLVM selects a constant unless the result says `{node}:${given.names[0]}`"
    if given.kind is Kind.TRANSFORM:
        meaning = matching.context.guards.immediate(matching.entry, given).meaning
        if isinstance(meaning, Translation) and not meaning.target_constant:
            return f"`{given.op}` makes no target constant, so LLVM selects it if the DAG has an equal one"
    return ""
