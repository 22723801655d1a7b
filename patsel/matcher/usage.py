"""What the rules tell the reader of a TableGen dag."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from patsel.dag.expression import Context
from patsel.dag.vocabulary import Vocabulary
from patsel.rules.model import Kind, RuleSet, Tree
from patsel.rules.walk import walk

if TYPE_CHECKING:
    from patsel.tablegen import Record


def context_of(rules: RuleSet, vocabulary: Vocabulary, record: Callable[[str], "Record | None"]) -> Context:
    @cache
    def usage(opcode: str) -> list[Sequence[str]]:
        names = {name for name, operator in rules.operators.items() if operator.opcode == opcode}
        nodes = (tree for entry in rules.entries for _, tree in walk(entry.source) if tree.op in names)
        return [(*tree.types, *map(_type, tree.operands)) for tree in nodes if tree.kind is Kind.NODE]

    classes = {name: each.types for name, each in rules.register_classes.items()}
    return Context(vocabulary, classes, usage, record)


def _type(operand: Tree) -> str:
    return "" if operand.kind is Kind.SYMBOL else next(iter(operand.types), "")
