"""The entries that come before an entry in priority, and so may match its DAGs first."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from patsel.matcher import Matcher
from patsel.matcher.plan import CannotPlan, NeverMatches, Plan
from patsel.rules.model import Entry, Kind, Tree
from patsel.rules.walk import walk
from patsel.search.executor import SymbolicExecutor
from patsel.search.symbolic_dag import SymbolicDag
from patsel.semantics.pointers import instances, pointer_types
from patsel.terms import Term, any_of


class EarlierEntries:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._pointers = pointer_types(matcher.rules)
        self._plans = functools.cache(self._plan)

    @functools.cached_property
    def _by_root(self) -> dict[tuple[object, ...], list[int]]:
        found = defaultdict(list)
        for number, entry in enumerate(self._matcher.rules.entries):
            found[self._root(entry.source)].append(number)
        return found

    def _root(self, source: Tree) -> tuple[object, ...]:
        return *self._matcher.planner.root_opcodes(source), source.types

    def match_condition(self, entry: Entry, dag: SymbolicDag) -> Term:
        """The condition under which an earlier entry with other instructions matches the symbolic DAG."""
        executor = SymbolicExecutor(dag)
        return any_of(executor.holds(plan.tests) for plan in self._before(entry))

    def _before(self, entry: Entry) -> Iterator[Plan]:
        entries = self._matcher.rules.entries
        for number in self._by_root.get(self._root(entry.source), ()):
            other = entries[number]
            if (other.rank, other.rule) >= (entry.rank, entry.rule):
                break
            competes = other.rule != entry.rule and self._may_cover(other.source, entry.source)
            if competes and _instructions(other.result) != _instructions(entry.result):
                yield from self._plans(number)

    def _may_cover(self, general: Tree, source: Tree) -> bool:
        """Whether `general` may match a DAG that `source` matches. This filter spares most entries a plan."""
        if general.types and source.types and general.types != source.types and "iPTR" not in general.types:
            return False
        if general.kind not in (Kind.NODE, Kind.INT) or source.kind is Kind.COMPLEX:
            return True
        if general.kind is Kind.INT and source.kind is Kind.INT:
            return general.value == source.value
        same_count = len(general.operands) == len(source.operands)
        return same_count and all(map(self._may_cover, general.operands, source.operands))

    def _plan(self, number: int) -> list[Plan]:
        plans = []
        for instance in instances(self._matcher.rules.entries[number], self._pointers):
            with suppress(CannotPlan, NeverMatches):
                plans.append(self._matcher.planner.entry(instance))
        return plans


def _instructions(result: Tree) -> list[str]:
    return [tree.op for _, tree in walk(result) if tree.kind is Kind.INSTRUCTION]
