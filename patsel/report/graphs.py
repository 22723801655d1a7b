"""Pictures of counterexamples, patterns and DAGs."""

import re
from collections.abc import Hashable, Sequence

from patsel.dag.code import Code
from patsel.dag.model import ARG, CONSTANTS, Dag
from patsel.refine.verdict import Counterexample, TraceStep
from patsel.report.picture import Box, Link, Picture, Role
from patsel.report.selection import statement_of


def sides(found: Counterexample) -> tuple[Picture, Picture]:
    """Pictures of the source and the result, with every value. Outcomes that differ are marked."""
    values = found.source != found.result
    # The result may use a value that the source matched. Such a value is drawn as an input.
    known = {f"${name}": found.with_decimal(f"${name}", value) for name, value in found.inputs.items()}
    matched = {step.name: found.with_decimal(step.name, step.value) for step in found.source_steps}
    source = _side("source", found, found.source_steps, known)
    result = _side("result", found, found.result_steps, known | matched)
    for picture, steps, value, effects, others in (
        (source, found.source_steps, found.source, found.source_effects, found.result_effects),
        (result, found.result_steps, found.result, found.result_effects, found.source_effects),
    ):
        ends = [
            Box(("gives",), "wrong" if values else "end", found.with_decimal(picture.title, value))
        ] * bool(value)
        ends += [Box((effect,), "end" if effect in others else "wrong") for effect in effects]
        for number, box in enumerate(ends or [Box(("no value and no effect",), "end")]):
            picture.boxes[number] = box
            picture.links += [Link(number, step.name) for step in steps[-1:]]
    return source, result


def _side(title: str, found: Counterexample, steps: Sequence[TraceStep], given: dict[str, str]) -> Picture:
    picture = Picture(title)
    for step in steps:
        for operand in step.operands:
            name = operand if operand in given else operand.partition(":")[0]
            if name in given and name not in picture.boxes:
                picture.boxes[name] = Box((name,), "input", given[name])
            if name in picture.boxes and name != step.name:
                picture.links.append(Link(step.name, name))
        text = f"{step.name} = {step.op} {', '.join(step.operands)}"
        picture.boxes[step.name] = Box((text,), "step", found.with_decimal(step.name, step.value))
    return picture


_TOKEN = re.compile(r"\)(?::\$\w+)?|[(,]|(?:[^\s(),<]|<[^>]*>+)+")


def pattern(title: str, text: str) -> Picture:
    """A picture of a pattern, parsed from its text. A name that occurs twice is one box."""
    picture = Picture(title)
    opened: list[Hashable] = []
    tokens = _TOKEN.findall(text)
    for index, token in enumerate(tokens):
        if token[0] == ")" and opened:
            closed = opened.pop()
            picture.boxes[closed] = picture.boxes[closed]._replace(value=token[2:])
        elif token[0] not in "(),":
            is_name, applied = token[0] == "$", index > 0 and tokens[index - 1] == "("
            key = token if is_name else index
            picture.boxes[key] = Box((token,), "input" if "$" in token else "step" if opened else "end")
            picture.links += [Link(user, key) for user in opened[-1:]]
            opened += [key] * applied
    return picture


def dag(graph: Dag) -> Picture:
    picture = Picture("DAG")
    roots = {value.node for value in graph.roots.values()}
    for index, node in enumerate(graph.nodes):
        details = [operand for operand in node.operands if isinstance(operand, str)]
        details += sorted(node.flags)
        if node.memory:
            details.append(f"{node.memory.type} in space {node.memory.addrspace}")
        role: Role = "end" if index in roots else "input" if node.opcode == ARG else "step"
        lines = [f"{node.id}: {', '.join(node.types)}".removesuffix(": "), " ".join([node.op, *details])]
        if node.opcode in CONSTANTS:
            lines = [f"{node.value if node.value < 256 else hex(node.value)}: {node.types[0]}"]
        elif node.opcode == ARG:
            lines = lines[:1] + ["uniform"] * (not node.divergent)
        picture.boxes[index] = Box(tuple(lines), role)
        for operand in node.operands:
            if not isinstance(operand, str):
                picture.links.append(Link(index, operand.node, f":{operand.result}" * bool(operand.result)))
        picture.links += [Link(index, before, dashed=True) for before in node.chain]
        picture.links += [Link(index, node.glue, "glue")] if node.glue is not None else []
    return picture


def code(selected: Code) -> Picture:
    picture = Picture("selected code")
    makers: dict[int | str, Hashable] = {}
    roots = set(selected.roots.values())
    for index, instruction in enumerate(selected.instructions):
        for operand in (*instruction.operands, *instruction.implicit_uses):
            if isinstance(operand, str) and operand.startswith("$"):
                picture.boxes[operand] = Box((operand,), "input")
                picture.links.append(Link(index, operand))
            elif operand in makers:
                picture.links.append(Link(index, makers[operand]))
        role: Role = "step" if roots.isdisjoint(instruction.defs) else "end"
        picture.boxes[index] = Box((statement_of(instruction),), role, instruction.rule_name)
        makers |= dict.fromkeys((*instruction.defs, *instruction.implicit_defs), index)
    return picture
