"""Runs plans on a symbolic DAG: for each, the condition under which it matches there.

A test of an operand of a leaf fails. So if a plan's condition holds, the plan matches every concrete DAG of
that shape, whatever nodes the leaves are.
"""

import functools
from collections.abc import Callable, Hashable, Mapping

from patsel.cache import digest
from patsel.cxx.facts import Ask, Fact
from patsel.dag.model import ARG
from patsel.matcher import Matcher
from patsel.matcher.plan import Binder, Check, Outcome, Path, Test, is_output
from patsel.rules.model import Tree
from patsel.search.accesses import Accesses
from patsel.search.alternatives import Alternatives
from patsel.search.plan_sets import PlanIndex, PlanSet, first, halves, members
from patsel.search.symbolic_dag import SymbolicDag, SymbolicNode, bare
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, var
from patsel.terms.program import pack


class Executors:
    """One executor for each symbolic DAG. Rules that differ only in their guards share it."""

    def __init__(self, matcher: Matcher, alternatives: Alternatives) -> None:
        self._matcher = matcher
        self._alternatives = alternatives
        self._accesses = Accesses(matcher.rules.types)
        self._by_source = functools.cache(self._build)
        self._by_dag: dict[Hashable, SymbolicExecutor] = {}
        self._accepted: dict[tuple[Binder, Hashable], Term] = {}

    def of(self, source: Tree, shapes: Mapping[Path, Tree] | None = None) -> "SymbolicExecutor":
        """`shapes` has, for the ComplexPattern at a path, the source of one of its alternatives."""
        return self._by_source(bare(source), *(shapes or {}).items())

    def _build(self, source: Tree, *shapes: tuple[Path, Tree]) -> "SymbolicExecutor":
        dag = SymbolicDag(self._matcher, self._accesses, source, dict(shapes))
        return self._by_dag.setdefault(dag.key(dag.root), SymbolicExecutor(self, dag, dag.root))

    def accepts(self, binder: Binder, dag: SymbolicDag, node: SymbolicNode) -> Term:
        """Whether some usable alternative of a ComplexPattern matches the node."""
        if (key := (binder, dag.key(node))) not in self._accepted:
            index, executor = self._alternatives.index(binder), SymbolicExecutor(self, dag, node)
            plans = (index.plans[number] for number in members(executor.fitting(index)))
            found = ((plan, executor.holds(plan.tests)) for plan in plans)
            self._accepted[key] = any_of(
                term for plan, term in found if term is not FALSE and self._alternatives.allows(binder, plan)
            )
        return self._accepted[key]


def any_of_set(plans: PlanSet, condition: Callable[[int], Term], known: dict[PlanSet, Term]) -> Term:
    """Whether any of the plans' conditions holds. `known` keeps the terms, which most sets share."""
    if plans and plans not in known:
        if plans & plans - 1:
            earlier, later = (any_of_set(half, condition, known) for half in halves(plans))
            known[plans] = earlier | later
        else:
            known[plans] = condition(first(plans))
    return known[plans] if plans else FALSE


class SymbolicExecutor:
    def __init__(self, shared: Executors, dag: SymbolicDag, root: SymbolicNode) -> None:
        self.dag = dag
        self._shared = shared
        self._root = root
        self._outcomes: dict[Test, Term | Outcome] = {}
        self._fitting: dict[PlanIndex, PlanSet] = {}
        self._unions: dict[PlanIndex, dict[PlanSet, Term]] = {}

    def fitting(self, index: PlanIndex) -> PlanSet:
        """The plans whose opcodes, types and symbols are those of the DAG."""
        if index not in self._fitting:
            failing = 0
            waiting: list[tuple[Path, SymbolicNode]] = [((), self._root)]
            for path, node in waiting:
                for test in index.shape_tests.get(path, ()):
                    failing |= index.failing(test, _shape_outcome(test, node))
                waiting += [((*path, number), each) for number, each in enumerate(node.operands)]
            self._fitting[index] = index.all & ~failing
        return self._fitting[index]

    def any_matches(self, index: PlanIndex, plans: PlanSet) -> Term:
        known = self._unions.setdefault(index, {})
        return any_of_set(plans & self.fitting(index), lambda n: self.holds(index.plans[n].tests), known)

    def holds(self, tests: Mapping[Test, Outcome]) -> Term:
        conditions = []
        for test, outcome in tests.items():
            if (found := self._outcomes.get(test)) is None:
                found = self._outcomes[test] = self._run(test)
            if not isinstance(found, Term):
                if found != outcome:
                    return FALSE
            elif (condition := _equals(found, outcome)) is FALSE:
                return FALSE
            elif condition is not TRUE:
                conditions.append(condition)
        return all_of(conditions)

    def _at(self, path: Path) -> SymbolicNode:
        node = self._root
        for step in path:
            node = node.operands[step]
        return node

    def _run(self, test: Test) -> Term | Outcome:
        detail, dag = test.detail, self.dag
        if any(map(is_output, test.paths)):
            # A ComplexPattern's outputs aren't computed. The only opcode tested on one is that of a constant.
            return "ISD::Constant" if test.check is Check.OPCODE else _unknown_outcome(test)
        nodes = [*map(self._at, test.paths)]
        if isinstance(detail, Term):
            return dag.instantiate(detail, nodes)
        if isinstance(detail, Binder) and detail.name == nodes[0].accepted_by:
            return 1
        if isinstance(detail, Binder) and test.check is Check.COMPLEX:
            return self._shared.accepts(detail, dag, nodes[0])
        match test.check:
            case Check.OPCODE | Check.COUNT | Check.TYPE | Check.SYMBOL:
                return _shape_outcome(test, nodes[0])
            case Check.VALUE:
                return dag.fact(nodes[0], Fact(Ask.VALUE))
            case Check.SAME:
                return self._same(*nodes)
            case Check.FOLD:
                once = all_of(dag.fact(node, Fact(Ask.ONE_USE)) for node in nodes)
                return once & ~var(f"apart {[node.number for node in nodes]}", 1)
        name = detail.name if isinstance(detail, Binder) else detail
        return var(f"host {name} {[node.number for node in nodes]}", 1)

    def _same(self, a: SymbolicNode, b: SymbolicNode) -> Term | Outcome:
        if a.is_constant and (a.opcode, a.types) == (b.opcode, b.types):
            return self.dag.fact(a, Fact(Ask.VALUE)).eq(self.dag.fact(b, Fact(Ask.VALUE)))
        return int(a is b or (bool(a.symbol) and a.symbol == b.symbol))


def _shape_outcome(test: Test, node: SymbolicNode) -> Outcome:
    if test.check is Check.OPCODE:
        return "" if node.opcode == ARG else node.opcode
    if test.check is Check.TYPE:
        assert isinstance(test.detail, int)
        return node.types[test.detail] if test.detail < len(node.types) else ""
    return len(node.operands) if test.check is Check.COUNT else node.symbol


@functools.lru_cache(maxsize=1 << 14)
def _equals(term: Term, outcome: Outcome) -> Term:
    return term.eq(int(outcome))


@functools.lru_cache(maxsize=1 << 10)
def _unknown_outcome(test: Test) -> Term:
    """A variable of the test's own."""
    detail, width = (
        (pack([test.detail]), test.detail.width) if isinstance(test.detail, Term) else (test.detail, 64)
    )
    return var(f"output {digest(repr((test.check, test.paths, detail, test.refusal)))}", width)
