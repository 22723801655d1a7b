"""The alternatives of ComplexPatterns, as a search sees them."""

import functools
from collections.abc import Callable, Iterator
from typing import TypeAlias

from patsel.matcher import Matcher
from patsel.matcher.compiler import compiled_leaf
from patsel.matcher.interpreter import TreeRun
from patsel.matcher.plan import Binder, Outputs, Plan
from patsel.matcher.runtime.selector import Selector
from patsel.matcher.runtime.tables import Procedure
from patsel.matcher.runtime.vertex import Vertex
from patsel.rules.model import Tree
from patsel.search.plan_sets import PlanIndex

IsUsable: TypeAlias = Callable[[str, str], bool]  # Of a ComplexPattern's name, and an alternative's.


class Alternatives:
    """`is_usable` may need a proof, so it is asked only about an alternative that would make a difference."""

    def __init__(self, matcher: Matcher, is_usable: IsUsable) -> None:
        self._all = matcher.selection.alternatives
        self._is_usable = is_usable
        self.index = functools.cache(lambda binder: PlanIndex([*matcher.planner.alternatives(binder)]))

    def allows(self, binder: Binder, plan: Plan) -> bool:
        assert isinstance(plan.leaf, Outputs)
        return self._is_usable(binder.name, plan.leaf.name)

    def sources(self, pattern: Tree) -> Iterator[Tree]:
        """Of the usable alternatives, simplest first."""
        found = reversed(self._all(pattern.op, pattern.types[0]) or ())
        return (each.source for each in found if self._is_usable(pattern.op, each.name))

    def procedure(self, binder: Binder) -> Procedure:
        """Gives the outputs of the first usable alternative that matches a vertex."""
        return functools.partial(self._match, binder)

    def _match(self, binder: Binder, selector: Selector, vertex: Vertex) -> Vertex | None:
        index, run = self.index(binder), TreeRun(selector, vertex)
        for number in index.passing(index.all, run.outcome):
            if self.allows(binder, plan := index.plans[number]):
                return compiled_leaf(plan.leaf)(selector, vertex, run.bound)
        return None
