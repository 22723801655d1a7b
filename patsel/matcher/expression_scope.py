"""Collects from the rules the names and types that `dag.expr` needs to read a TableGen dag."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from patsel.dag.expr.fragments import Fragment
from patsel.dag.expr.read import ExpressionScope
from patsel.dag.vocabulary import AN_INSTRUCTION, Vocabulary
from patsel.rules.model import Kind, RuleSet, Tree
from patsel.rules.walk import walk

_UNUSED = "an intrinsic that no rule uses"


def expression_scope(
    rules: RuleSet, vocabulary: Vocabulary, fragments: Callable[[], Mapping[str, Fragment]]
) -> ExpressionScope:
    @cache
    def usage(opcode: str) -> list[Sequence[str]]:
        names = {name for name, operator in rules.operators.items() if operator.opcode == opcode}
        nodes = (tree for entry in rules.entries for _, tree in walk(entry.source) if tree.op in names)
        return [(*tree.types, *map(_type, tree.operands)) for tree in nodes if tree.kind is Kind.NODE]

    classes = {name: each.types for name, each in rules.register_classes.items()}
    others = {
        **dict.fromkeys(rules.intrinsics, _UNUSED),
        **{name: f"{_UNUSED}: {rules.advice[name]}" for name in rules.intrinsics if name in rules.advice},
        **dict.fromkeys(rules.complex_patterns, "a ComplexPattern; write the nodes that it should match"),
        **dict.fromkeys(rules.instructions, AN_INSTRUCTION),
    }
    return ExpressionScope(vocabulary, classes, others, usage, fragments)


def _type(operand: Tree) -> str:
    return "" if operand.kind is Kind.SYMBOL else next(iter(operand.types), "")
