"""The `Meaning<>` records that an unsupported rule lacks, with their bodies left to fill in."""

from collections.abc import Sequence

from patsel.frontend.records.modifiers import bare_inputs, encodings
from patsel.rules.model import Entry, Kind, Tree
from patsel.rules.walk import subtrees
from patsel.semantics import identities, pseudo
from patsel.semantics.interpreter import GENERIC
from patsel.semantics.target import Target

_BLANK = "(...)"


def stub(target: Target, entries: Sequence[Entry], missing: str) -> str:
    """For the first of a rule's entries that needs `missing`. Empty if no record can supply that."""
    for entry in entries:
        trees = subtrees(entry.source, entry.result)
        lacking = {tree.op: tree for tree in trees if _lacks_meaning(target, tree)}
        if missing in lacking:
            paired = _paired(target, entry) if entry.source.op in lacking else []
            done = (entry.source.op, entry.result.op) if paired else ()
            rest = (_record(target, tree) for name, tree in lacking.items() if name not in done)
            return "\n".join([*paired, *dict.fromkeys(rest)])
    return ""


def _name(target: Target, tree: Tree) -> str:
    """One name for all the encodings that share a meaning, so that their stubs are the same."""
    rules = target.rules

    def operands(name: str) -> tuple[tuple[str, ...], int]:
        return bare_inputs(rules.target, name, rules.instructions[name].inputs), len(
            rules.instructions[name].outputs
        )

    if tree.kind is not Kind.INSTRUCTION or not operands(tree.op)[0]:
        return tree.op
    alike = (
        name
        for name in encodings(tree.op)
        if name in rules.instructions and operands(name) == operands(tree.op)
    )
    return min([tree.op, *alike], key=lambda name: (name.endswith("_e32"), len(name), name))


def _lacks_meaning(target: Target, tree: Tree) -> bool:
    rules = target.rules
    if any(operand.kind is Kind.SYMBOL or not operand.types for operand in tree.operands):
        return False
    if tree.kind is Kind.INSTRUCTION:
        is_built_in = tree.op in pseudo.INSTRUCTIONS or target.meanings.instruction(tree.op)
        stated = [each for each in identities.records_of(target, tree.op) if not each.implied]
        return not (is_built_in or stated or rules.instructions[tree.op].variadic)
    if tree.kind is Kind.NODE and tree.operands:
        opcode = rules.operators[tree.op].opcode
        at_types = (each for each in rules.meanings.get(opcode, ()) if each.head.types == tree.types)
        return not (opcode in GENERIC or target.meanings.node(opcode) or any(at_types))
    if tree.kind is Kind.COMPLEX:
        function = rules.complex_patterns[tree.op].function
        return tree.op not in rules.meanings and function not in target.complex_models.built_in
    return False


def _operands(target: Target, tree: Tree) -> dict[str, str]:
    """The type of each operand of a head, by its name. An instruction's modifiers are left out."""
    if tree.kind is not Kind.INSTRUCTION:
        return {f"x{number}": operand.types[0] for number, operand in enumerate(tree.operands)}
    inputs = target.rules.instructions[tree.op].inputs
    bare = bare_inputs(target.rules.target, tree.op, inputs)
    pairs = zip(inputs, tree.operands, strict=True)
    return {each.name.replace(".", "_"): o.types[0] for each, o in pairs if not bare or each.name in bare}


def _applied(target: Target, tree: Tree, operands: Sequence[str]) -> str:
    text = f"({' '.join([_name(target, tree), ', '.join(operands)]).rstrip()})"
    return f"({tree.types[0]} {text})" if tree.kind is not Kind.INSTRUCTION and len(tree.types) == 1 else text


def _head(target: Target, tree: Tree, operands: dict[str, str]) -> str:
    return _applied(target, tree, [f"{type}:${name}" for name, type in operands.items()])


def _record(target: Target, tree: Tree) -> str:
    return f"def : Meaning<{_head(target, tree, _operands(target, tree))}, {_BLANK}>;"


def _paired(target: Target, entry: Entry) -> list[str]:
    """Records for a node that may be the instruction which selects it. Both keep their declared order."""
    node, instruction = entry.source, entry.result
    if node.kind is not Kind.NODE or instruction.kind is not Kind.INSTRUCTION:
        return []
    if not _lacks_meaning(target, instruction):
        return []
    names = [*_operands(target, instruction)]
    if len(names) != len(node.operands):
        return []
    operands = {name: operand.types[0] for name, operand in zip(names, node.operands, strict=True)}
    used = [f"${name}" for name in names]
    intrinsic = f"ForIntrinsic<{_applied(target, node, used)}>"
    return [
        f"def : Meaning<{_head(target, instruction, operands)}, {_BLANK}>, {intrinsic};",
        "// Or, to check only the wiring:",
        f"// def : Meaning<{_head(target, node, operands)}, {_applied(target, instruction, used)}>;",
    ]
