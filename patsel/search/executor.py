"""Runs a decision tree on a symbolic DAG: for each entry, the condition under which it matches there.

A test of an operand of a leaf fails. So if an entry's condition holds, the entry matches every concrete DAG
of that shape, whatever nodes the leaves are.
"""

from collections.abc import Iterator, Mapping

from patsel.cxx.facts import Ask, Fact
from patsel.dag.model import ARG
from patsel.matcher.plan import Binder, Check, Leaf, Outcome, Path, Test, is_output
from patsel.matcher.tree import Block
from patsel.search.symbolic_dag import SymbolicDag, SymbolicNode
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, var

Steps = tuple[tuple[Test, Outcome], ...]


class SymbolicExecutor:
    def __init__(self, dag: SymbolicDag, root: SymbolicNode | None = None) -> None:
        self._dag = dag
        self._root = root or dag.root
        self._outcomes: dict[Test, Term | Outcome] = {}

    def paths(
        self, block: Block, condition: Term = TRUE, steps: Steps = ()
    ) -> Iterator[tuple[Term, Steps, Leaf]]:
        """Each feasible path to a leaf of the tree: its condition, the tests on it, and the leaf."""
        for switch in block.switches:
            found = self._outcome(switch.test)
            for outcome in switch.cases if isinstance(found, Term) else [found] * (found in switch.cases):
                if (both := condition & self.passes(switch.test, outcome)) is not FALSE:
                    yield from self.paths(switch.cases[outcome], both, (*steps, (switch.test, outcome)))
        if block.leaf is not None:
            yield condition, steps, block.leaf

    def holds(self, tests: Mapping[Test, Outcome]) -> Term:
        condition = TRUE
        for test, outcome in tests.items():
            if (condition := condition & self.passes(test, outcome)) is FALSE:
                break
        return condition

    def passes(self, test: Test, outcome: Outcome) -> Term:
        found = self._outcome(test)
        return found.eq(int(outcome)) if isinstance(found, Term) else const(found == outcome, 1)

    def at(self, path: Path) -> SymbolicNode:
        node = self._root
        for step in path:
            node = node.operands[step]
        return node

    def _outcome(self, test: Test) -> Term | Outcome:
        if test not in self._outcomes:
            self._outcomes[test] = self._run(test)
        return self._outcomes[test]

    def _run(self, test: Test) -> Term | Outcome:
        detail, dag = test.detail, self._dag
        if any(map(is_output, test.paths)):
            # A ComplexPattern's outputs aren't computed. The only opcode tested on one is that of a constant.
            if test.check is Check.OPCODE:
                return "ISD::Constant"
            return var(f"output {len(self._outcomes)}", detail.width if isinstance(detail, Term) else 64)
        nodes = [*map(self.at, test.paths)]
        if isinstance(detail, Term):
            return dag.instantiate(detail, nodes)
        if isinstance(detail, Binder) and detail.name in nodes[0].accepted_by:
            return 1
        if isinstance(detail, Binder) and test.check is Check.COMPLEX:
            paths = SymbolicExecutor(dag, nodes[0]).paths(dag.matcher.alternatives(detail))
            return any_of(condition for condition, _, _ in paths)
        match test.check:
            case Check.OPCODE:
                return "" if nodes[0].opcode == ARG else nodes[0].opcode
            case Check.COUNT:
                return len(nodes[0].operands)
            case Check.TYPE if isinstance(detail, int):
                return (*nodes[0].types, *[""] * (detail + 1))[detail]
            case Check.VALUE:
                return dag.fact(nodes[0], Fact(Ask.VALUE))
            case Check.SYMBOL:
                return nodes[0].symbol
            case Check.SAME:
                return self._same(*nodes)
            case Check.FOLD:
                once = all_of(dag.fact(node, Fact(Ask.ONE_USE)) for node in nodes)
                return once & ~var(f"apart {[node.number for node in nodes]}", 1)
        name = detail.name if isinstance(detail, Binder) else detail
        return var(f"host {name} {[node.number for node in nodes]}", 1)

    def _same(self, a: SymbolicNode, b: SymbolicNode) -> Term:
        if a.is_constant and (a.opcode, a.types) == (b.opcode, b.types):
            return self._dag.fact(a, Fact(Ask.VALUE)).eq(self._dag.fact(b, Fact(Ask.VALUE)))
        return const(a is b or (bool(a.symbol) and a.symbol == b.symbol), 1)
