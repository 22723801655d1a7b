"""Says why a rule doesn't match a node."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from patsel.cxx.facts import Ask
from patsel.matcher.formulas import facts_of
from patsel.matcher.interpreter import Attempt
from patsel.matcher.plan import Binder, Callback, Check, Choice, Outcome, Path, Plan, Test
from patsel.matcher.vertex import Vertex
from patsel.terms import Op, Term


class Miss(NamedTuple):
    rule: int
    reason: str  # The first test that failed, in words.
    in_shape: bool  # And not in a guard.
    passed: int


class Explainer:
    def __init__(self, op_names: Mapping[str, str], callbacks: Mapping[str, Callback], mcpu: str) -> None:
        self._op_names = op_names
        self._callbacks = callbacks
        self._mcpu = mcpu

    def misses(self, plans: Iterable[Plan], attempt: Callable[[], Attempt]) -> list[Miss]:
        """For each rule that fails, its entry that got furthest. The nearest comes first."""
        misses = [miss for plan in plans if (miss := self._miss(plan, attempt()))]
        nearest: dict[int, Miss] = {}
        for miss in sorted(misses, key=lambda miss: (miss.in_shape, -miss.passed)):
            nearest.setdefault(miss.rule, miss)
        return list(nearest.values())

    def describe(self, vertex: Vertex) -> str:
        if vertex.symbol or not vertex.node.id:
            return str(vertex.operand)
        return f"`{vertex.node.id}`"

    def op(self, opcode: Outcome) -> str:
        return f"`{self._op_names.get(str(opcode), opcode)}`"

    def _miss(self, plan: Plan, attempt: Attempt) -> Miss | None:
        assert isinstance(plan.leaf, Choice)
        for passed, (test, wanted) in enumerate(plan.tests.items()):
            if (found := attempt.outcome(test)) != wanted:
                reason = self._words(test, wanted, found, attempt, plan.origins.get(test, ""))
                return Miss(plan.leaf.rule, reason, test.check <= Check.SAME, passed)
        return None

    def _words(self, test: Test, wanted: Outcome, found: Outcome, attempt: Attempt, origin: str) -> str:
        def place(path: Path) -> str:
            where = f" at operand {'.'.join(str(step) for step in path if step >= 0)}" if path else ""
            return self.describe(attempt.at(path)) + where

        subject = place(test.paths[0]) if test.paths else ""
        match test.check:
            case Check.OPCODE:
                return f"{subject} is {self.op(found) if found else 'a later result'}, not {self.op(wanted)}"
            case Check.COUNT:
                return f"{subject} has {found} operands, not {wanted}"
            case Check.TYPE:
                return (
                    f"{f'result {test.detail} of ' if test.detail else ''}{subject} is {found}, not {wanted}"
                )
            case Check.VALUE:
                return f"{subject} is {found:#x}, not {wanted:#x}"
            case Check.SYMBOL:
                return f"it is for {wanted}, not {subject}"
            case Check.SAME:
                return f"{subject} and {place(test.paths[1])} are different values"
            case Check.FOLD:
                return f"folding {place(test.paths[-1])} would repeat or reorder an effect"
            case Check.HOST | Check.HOLDS:
                return f"it needs C++ that `select` can't run: {self._callbacks[origin]}"
        if isinstance(test.detail, Binder):
            return f"{subject} has no shape that `{test.detail.name}` accepts"
        assert isinstance(test.detail, Term)
        facts = facts_of(test.detail)
        if all(fact.ask is Ask.SUBTARGET for fact in facts):
            return f"`{origin}` is false on {self._mcpu}"
        if test.detail.op is Op.VAR and len(facts[0].path) == 1:
            uses = attempt.at(test.paths[0]).uses
            said = {
                Ask.DIVERGENT: "is divergent" if found else "is uniform",
                Ask.FLAG: f"{'has' if found else 'lacks'} the flag `{facts[0].detail}`",
                Ask.ADDRESS_SPACE: f"is in address space {found}",
                **dict.fromkeys(
                    (Ask.ONE_USE, Ask.NO_USE, Ask.NODE_ONE_USE), f"has {uses} use{'' if uses == 1 else 's'}"
                ),
            }
            if facts[0].ask in said:
                return f"{subject} {said[facts[0].ask]}, which `{origin}` refuses"
        return f"`{origin}` refuses {subject}"
