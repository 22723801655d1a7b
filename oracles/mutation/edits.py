"""Types and tree edits that all the mutators share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from msgspec import structs

from patsel.rules.model import Entry, Instruction, Kind, RuleSet, Tree
from patsel.rules.walk import Path, walk

Edit: TypeAlias = tuple[str, Entry]  # The change in words, and the changed entry.

# Returns why each entry is wrong: "" if the oracle finds nothing, and None if it can't run the entry.
Oracle: TypeAlias = Callable[[Sequence[Entry]], list[str | None]]


class Family(NamedTuple):
    """One kind of mutant."""

    kind: str
    edits: Callable[[Entry], Iterable[Edit]]
    oracle: Oracle


def with_changes(tree: Tree, path: Path, **changes: object) -> Tree:
    if not path:
        return structs.replace(tree, **changes)
    operands = list(tree.operands)
    operands[path[0]] = with_changes(operands[path[0]], path[1:], **changes)
    return structs.replace(tree, operands=tuple(operands))


def in_result(entry: Entry, path: Path, **changes: object) -> Entry:
    return structs.replace(entry, result=with_changes(entry.result, path, **changes))


def in_source(entry: Entry, path: Path, **changes: object) -> Entry:
    return structs.replace(entry, source=with_changes(entry.source, path, **changes))


def literal(value: int) -> dict[str, object]:
    """Return the field changes that turn any tree into the integer literal `value`."""
    return {"kind": Kind.INT, "op": "", "operands": (), "names": (), "guards": (), "value": value}


def instructions(rules: RuleSet, entry: Entry) -> Iterator[tuple[Path, Tree, Instruction]]:
    for path, tree in walk(entry.result):
        if tree.kind is Kind.INSTRUCTION:
            yield path, tree, rules.instructions[tree.op]


def operand_named(rules: RuleSet, entry: Entry, name: str) -> tuple[Path, Tree, Instruction] | None:
    """Return the path, tree and instruction of the result's first operand called `name`."""
    for path, tree, instruction in instructions(rules, entry):
        for index, operand in enumerate(instruction.inputs):
            if operand.name == name:
                return (*path, index), tree.operands[index], instruction
    return None
