"""Finds, among many source patterns, those that may match the DAGs of another."""

import functools
from collections import defaultdict
from collections.abc import Sequence

from patsel.rules.model import Kind, Tree
from patsel.search.plan_sets import PlanSet


class SourceIndex:
    """The subtrees that the sources have at one path. It looks at types, literals and counts of operands."""

    def __init__(self, trees: Sequence[tuple[Tree, PlanSet]]) -> None:
        """Each tree comes with the entries that have it."""
        self._all = self._any_type = self._any_shape = self._literals = 0
        self._by_types: dict[tuple[str, ...], PlanSet] = defaultdict(int)
        self._by_value: dict[int, PlanSet] = defaultdict(int)
        self._by_count: dict[int, list[tuple[Tree, PlanSet]]] = defaultdict(list)
        for tree, entries in trees:
            self._all |= entries
            self._by_types[tree.types] |= entries
            if not tree.types or "iPTR" in tree.types:
                self._any_type |= entries
            if tree.kind is Kind.INT:
                self._literals |= entries
                self._by_value[tree.value] |= entries
            if tree.kind in (Kind.NODE, Kind.INT):
                self._by_count[len(tree.operands)].append((tree, entries))
            else:
                self._any_shape |= entries
        self._below = functools.cache(self._index_operands)

    def _index_operands(self, count: int) -> tuple[PlanSet, list["SourceIndex"]]:
        trees = self._by_count[count]
        operands = [SourceIndex([(tree.operands[n], each) for tree, each in trees]) for n in range(count)]
        return sum(entries for _, entries in trees), operands

    def covering(self, source: Tree) -> PlanSet:
        is_typed = source.types and "iPTR" not in source.types
        typed = self._any_type | self._by_types[source.types] if is_typed else self._all
        if source.kind is Kind.COMPLEX:
            return typed
        shaped, operands = self._below(len(source.operands))
        if source.kind is Kind.INT:
            shaped &= ~self._literals | self._by_value[source.value]
        for index, operand in zip(operands, source.operands, strict=True):
            shaped = shaped and shaped & index.covering(operand)
        return typed & (self._any_shape | shaped)
