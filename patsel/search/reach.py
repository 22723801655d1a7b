"""Runs a decision tree on a symbolic DAG: for each entry, the condition under which it matches there.

A test that looks below a leaf fails. So an entry that matches under some condition matches every DAG of the
symbolic's shape under it.
"""

from collections.abc import Iterator, Mapping

from patsel.cxx.facts import Ask, Fact
from patsel.dag.model import ARG
from patsel.matcher.plan import Binder, Check, Leaf, Outcome, Path, Test, is_output
from patsel.matcher.tree import Block
from patsel.search.symbolic_dag import SymbolicDag, SymbolicNode
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, var

Steps = tuple[tuple[Test, Outcome], ...]


class Reach:
    def __init__(self, symbolic: SymbolicDag, root: SymbolicNode | None = None) -> None:
        self._symbolic = symbolic
        self._root = root or symbolic.root
        self._outcomes: dict[Test, Term | Outcome] = {}

    def paths(
        self, block: Block, condition: Term = TRUE, steps: Steps = ()
    ) -> Iterator[tuple[Term, Steps, Leaf]]:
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
        part = self._root
        for step in path:
            part = part.operands[step]
        return part

    def _outcome(self, test: Test) -> Term | Outcome:
        if test not in self._outcomes:
            self._outcomes[test] = self._run(test)
        return self._outcomes[test]

    def _run(self, test: Test) -> Term | Outcome:
        detail, symbolic = test.detail, self._symbolic
        if any(map(is_output, test.paths)):
            # What a ComplexPattern gives isn't worked out. Patterns ask only that an output be a constant.
            if test.check is Check.OPCODE:
                return "ISD::Constant"
            return var(f"output {len(self._outcomes)}", detail.width if isinstance(detail, Term) else 64)
        parts = [*map(self.at, test.paths)]
        if isinstance(detail, Term):
            return symbolic.answered(detail, parts)
        if isinstance(detail, Binder) and detail.name in parts[0].accepted_by:
            return 1
        if isinstance(detail, Binder) and test.check is Check.COMPLEX:
            return any_of(
                each for each, _, _ in Reach(symbolic, parts[0]).paths(symbolic.matcher.alternatives(detail))
            )
        match test.check:
            case Check.OPCODE:
                return "" if parts[0].opcode == ARG else parts[0].opcode
            case Check.COUNT:
                return len(parts[0].operands)
            case Check.TYPE if isinstance(detail, int):
                return (*parts[0].types, *[""] * (detail + 1))[detail]
            case Check.VALUE:
                return symbolic.fact(parts[0], Fact(Ask.VALUE))
            case Check.SYMBOL:
                return parts[0].symbol
            case Check.SAME:
                return self._same(*parts)
            case Check.FOLD:
                once = all_of(symbolic.fact(part, Fact(Ask.ONE_USE)) for part in parts)
                return once & ~var(f"apart {[part.number for part in parts]}", 1)
        name = detail.name if isinstance(detail, Binder) else detail
        return var(f"host {name} {[part.number for part in parts]}", 1)

    def _same(self, a: SymbolicNode, b: SymbolicNode) -> Term:
        if a.is_constant and (a.opcode, a.types) == (b.opcode, b.types):
            return self._symbolic.fact(a, Fact(Ask.VALUE)).eq(self._symbolic.fact(b, Fact(Ask.VALUE)))
        return const(a is b or (bool(a.symbol) and a.symbol == b.symbol), 1)
