"""The entries that come before an entry in priority, and so may match its DAGs first."""

import bisect
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeAlias

from patsel.legality.source_index import SourceIndex
from patsel.matcher import Matcher
from patsel.matcher.actions import instructions_of
from patsel.matcher.plan import CannotPlan, NeverMatches, Plan
from patsel.rules.model import Entry, Tree
from patsel.search.executor import SymbolicExecutor, any_of_set
from patsel.search.machines import Mask
from patsel.search.plan_sets import PlanSet, before
from patsel.semantics.pointers import instances, pointer_types
from patsel.terms import Term, any_of

_Enabling: TypeAlias = Callable[[tuple[str, ...]], Mask]  # The machines on which these predicates may hold.


class EarlierEntries:
    def __init__(self, matcher: Matcher, enabling: _Enabling) -> None:
        self._matcher = matcher
        self._rivals = functools.cache(lambda root: _Rivals(matcher, enabling, self._by_root.get(root, ())))

    @functools.cached_property
    def _by_root(self) -> dict[tuple[object, ...], list[Entry]]:
        found = defaultdict(list)
        for entry in self._matcher.rules.entries:
            found[self._root(entry.source)].append(entry)
        return found

    def _root(self, source: Tree) -> tuple[object, ...]:
        return *self._matcher.planner.root_opcodes(source), source.types

    def match_condition(self, entry: Entry, executor: SymbolicExecutor, among: Mask) -> Term:
        """When an earlier entry with other instructions matches the symbolic DAG, on these machines."""
        return self._rivals(self._root(entry.source)).match_condition(entry, executor, among)


class _Rivals:
    """The entries with one opcode and type at their roots, in order of priority. Few need a plan."""

    def __init__(self, matcher: Matcher, enabling: _Enabling, entries: Sequence[Entry]) -> None:
        self._matcher = matcher
        self._entries = entries
        self._pointers = pointer_types(matcher.rules)
        # The greatest so far, so that the list is sorted even if the entries are not.
        self._ranks = [*itertools.accumulate(((each.rank, each.rule) for each in entries), max)]
        self._by_rule: dict[int, PlanSet] = defaultdict(int)
        self._by_instructions: dict[tuple[str, ...], PlanSet] = defaultdict(int)
        self._by_machines: dict[Mask, PlanSet] = defaultdict(int)
        for number, entry in enumerate(entries):
            self._by_machines[enabling(entry.predicates)] |= 1 << number
            self._by_rule[entry.rule] |= 1 << number
            self._by_instructions[tuple(instructions_of(entry.result))] |= 1 << number
        self._sources = SourceIndex([(entry.source, 1 << number) for number, entry in enumerate(entries)])
        self._plans = functools.cache(self._plan)
        self._unions: dict[SymbolicExecutor, dict[PlanSet, Term]] = defaultdict(dict)

    def match_condition(self, entry: Entry, executor: SymbolicExecutor, among: Mask) -> Term:
        def matches(number: int) -> Term:
            return any_of(executor.holds(plan.tests) for plan in self._plans(number))

        earlier = before(bisect.bisect_left(self._ranks, (entry.rank, entry.rule)))
        earlier &= ~(self._by_rule[entry.rule] | self._by_instructions[tuple(instructions_of(entry.result))])
        earlier &= sum(entries for machines, entries in self._by_machines.items() if machines & among)
        earlier = earlier and earlier & self._sources.covering(entry.source)
        return any_of_set(earlier, matches, self._unions[executor])

    def _plan(self, number: int) -> list[Plan]:
        plans = []
        for instance in instances(self._entries[number], self._pointers):
            with suppress(CannotPlan, NeverMatches):
                plans.append(self._matcher.planner.entry(instance))
        return plans
