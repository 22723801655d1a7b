"""The output formats of `select`."""

from patsel.dag.assembly import Assembly
from patsel.dag.code import Code, Instruction
from patsel.dag.machine_ir import MachineFunction, module_text
from patsel.dag.model import CONSTANTS, Dag, Node
from patsel.dag.write import json_text
from patsel.report.escape import dot_label, printable

_COMMENT_COLUMN, _ASSEMBLY_COMMENT_COLUMN = 64, 56


def statement_of(instruction: Instruction) -> str:
    defs = f"{', '.join(instruction.defs)} = " if instruction.defs else ""
    return f"{defs}{instruction.opcode} {', '.join(map(str, instruction.operands))}".rstrip()


def _printed(lines: list[str]) -> str:
    return "\n".join([*(lines if all(map(str.isprintable, lines)) else map(printable, lines)), ""])


def as_json(dag: Dag, code: Code) -> str:
    return code.json_text()


def as_dag(dag: Dag, code: Code) -> str:
    return json_text(dag)


def as_text(dag: Dag, code: Code) -> str:
    """One line for each instruction, with its rule and the nodes that it covers, and then the roots."""
    statements = [statement_of(instruction) for instruction in code.instructions]
    width = min(_COMMENT_COLUMN, max(map(len, statements), default=0))
    lines = [
        f"{statement:{width}}  ; {instruction.rule_name}: {' '.join(instruction.covers)}"
        for statement, instruction in zip(statements, code.instructions, strict=True)
    ]
    lines += [f"; root {name} = {operand}" for name, operand in code.roots.items()]
    return _printed(lines)


def as_assembly(assembly: Assembly, show_encoding: bool = False) -> str:
    """Assembly, with comments that give the arguments, the roots, and each line's rule and nodes."""
    width = min(_ASSEMBLY_COMMENT_COLUMN, max((len(line.text) for line in assembly.lines), default=0))
    lines = [f"; {assembly.machine}"] + [f"; float mode: {assembly.mode}"] * bool(assembly.mode)
    lines += ["; needs unaligned access mode"] * assembly.unaligned
    lines += [f"; arg {name} = {registers}" for name, registers in assembly.arguments.items()]
    lines += [f"; reads {register} as it is at the start" for register in assembly.inherited]
    for statement, encoding, origin in assembly.lines:
        comments = f"  ; encoding: [{','.join(map('{:#04x}'.format, encoding))}]" if show_encoding else ""
        comments += f"  ; {origin.rule_name}: {' '.join(origin.covers)}" if origin else ""
        lines.append(f"  {statement.ljust(width) if comments else statement}{comments}")
    lines += [f"; root {name} = {registers}" for name, registers in assembly.roots.items()]
    return _printed(lines)


def as_machine_ir(function: MachineFunction) -> str:
    return module_text([function])


def _node(index: int, node: Node, root: bool) -> str:
    details = [operand for operand in node.operands if isinstance(operand, str)]
    if node.opcode in CONSTANTS:
        details.append(hex(node.value))
    label = dot_label(" ".join([node.op, *details]), f"{node.id}: {', '.join(node.types)}".removesuffix(": "))
    return f"n{index} [label={label}{', peripheries=2' * root}];"


def as_dot(dag: Dag, code: Code) -> str:
    """The DAG, with a box around the nodes of each match that names its rule and its instructions."""
    matches: dict[str, list[Instruction]] = {}
    for instruction in code.instructions:
        matches.setdefault(instruction.covers[0], []).append(instruction)
    # A node that several matches fold is drawn once: in its own match, or else in the first.
    owners = {name: root for root, each in reversed(matches.items()) for name in each[0].covers}
    owners |= {root: root for root in matches}
    roots = {value.node for value in dag.roots.values()}
    drawn: dict[str | None, list[str]] = {}
    for index, node in enumerate(dag.nodes):
        drawn.setdefault(owners.get(node.id), []).append(_node(index, node, index in roots))
    lines = ["node [shape=box, style=rounded, fontname=monospace];", *drawn.get(None, [])]
    for number, (root, instructions) in enumerate(matches.items()):
        label = dot_label(instructions[0].rule_name, *map(statement_of, instructions))
        lines.append(f"subgraph cluster_{number} {{ label={label}; fontname=monospace; color=steelblue;")
        lines += [*(f"  {line}" for line in drawn[root]), "}"]
    for index, node in enumerate(dag.nodes):
        for position, operand in enumerate(node.operands):
            if not isinstance(operand, str):
                result = f', taillabel=":{operand.result}"' if operand.result else ""
                lines.append(f"n{operand.node} -> n{index} [label={position}{result}];")
        lines += [f"n{before} -> n{index} [style=dashed];" for before in node.chain]
        lines += [f"n{node.glue} -> n{index} [style=bold, label=glue];"] if node.glue is not None else []
    return "digraph selection {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
