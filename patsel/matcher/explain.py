"""Says why a rule doesn't match a node."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from patsel.cxx.facts import EXTENSIONS, Ask, Fact
from patsel.dag.model import ARG
from patsel.matcher.formulas import facts_of
from patsel.matcher.interpreter import Attempt
from patsel.matcher.plan import Binder, Callback, Check, Choice, Outcome, Path, Plan, Test, stage
from patsel.terms import Op, Program, Term

_ASKED = {
    Ask.VALUE: "the value",
    Ask.ALIGNMENT: "the alignment",
    Ask.ADDRESS_SPACE: "the address space",
    Ask.KNOWN_ZERO: "the known zeros",
    Ask.KNOWN_ONE: "the known ones",
}


class Miss(NamedTuple):
    rule: int
    reason: str  # The first test that failed, in words.
    in_shape: bool  # And not in a guard.
    passed: int
    failed: int  # With the guards that fail after that one.


class Explainer:
    def __init__(
        self,
        op_names: Mapping[str, str],
        callbacks: Mapping[str, Callback],
        processors: Mapping[str, Mapping[str, int]],
        mcpu: str,
    ) -> None:
        self._processors = processors
        self._op_names = op_names
        self._callbacks = callbacks
        self._mcpu = mcpu

    def misses(self, plans: Iterable[Plan], attempt: Callable[[], Attempt]) -> list[Miss]:
        """For each rule that fails, its entry that got furthest. The nearest comes first."""
        misses = [miss for plan in plans if (miss := self._miss(plan, attempt()))]
        nearest: dict[int, Miss] = {}
        for miss in sorted(misses, key=lambda miss: (miss.in_shape, miss.failed, -miss.passed)):
            nearest.setdefault(miss.rule, miss)
        return list(nearest.values())

    def op(self, opcode: Outcome) -> str:
        return f"`{self._op_names.get(str(opcode), opcode)}`"

    def _miss(self, plan: Plan, attempt: Attempt) -> Miss | None:
        assert isinstance(plan.leaf, Choice)
        for passed, (test, wanted) in enumerate(plan.tests.items()):
            if (found := attempt.outcome(test)) != wanted:
                reason = self._words(test, wanted, found, attempt, plan.origins.get(test, ""))
                in_shape = stage(test) == 0
                guards = [] if in_shape else [t for t in [*plan.tests][passed + 1 :] if stage(t) in (1, 2)]
                failed = 1 + sum(attempt.outcome(each) != plan.tests[each] for each in guards)
                return Miss(plan.leaf.rule, reason, in_shape, passed, failed)
        return None

    def _words(self, test: Test, wanted: Outcome, found: Outcome, attempt: Attempt, origin: str) -> str:
        def place(path: Path) -> str:
            vertex = attempt.at(path)
            if vertex.symbol or not vertex.node.id:
                return str(vertex.operand)
            name = f"`${vertex.node.id}`" if vertex.node.opcode == ARG else self.op(vertex.node.opcode)
            return f"{name} at {_operand(path)}" if path else name

        subject = place(test.paths[0]) if test.paths else ""
        match test.check:
            case Check.OPCODE:
                actual = self.op(found) if found else "a later result"
                return f"{_operand(test.paths[0])} is {actual}, not {self.op(wanted)}"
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
            return self._needs(test.detail, wanted, origin)
        if test.detail.op is Op.VAR and len(facts[0].path) == 1:
            uses = attempt.at(test.paths[0]).uses
            said = {
                Ask.DIVERGENT: "is divergent" if found else "is uniform",
                Ask.FLAG: f"{'has' if found else 'lacks'} the flag `{facts[0].detail}`",
                Ask.ADDRESS_SPACE: f"is in address space {found}",
                Ask.CONSTANT: "is a constant" if found else "is no constant",
                Ask.EXTENSION: f"has the extension `{EXTENSIONS[int(found) % len(EXTENSIONS)]}`",
                Ask.MEMORY_TYPE: f"{'is' if found else 'is not'} {facts[0].detail} in memory",
                **dict.fromkeys(
                    (Ask.ONE_USE, Ask.NO_USE, Ask.NODE_ONE_USE), f"has {uses} use{'' if uses == 1 else 's'}"
                ),
            }
            if facts[0].ask in said:
                return f"{subject} {said[facts[0].ask]}, which `{origin}` refuses"
        seen = [
            f"{_ASKED[f.ask]} {attempt.answer(f, test):#x}"
            for f in facts
            if f.ask in _ASKED and len(test.paths) == len(f.path) == 1
        ]
        return f"`{origin}` refuses {subject}" + f", with {' and '.join(seen)}" * bool(seen)

    def _needs(self, term: Term, wanted: Outcome, origin: str) -> str:
        program = Program([term])
        asked = {variable.name: Fact.of(variable).detail for variable in program.variables}
        having = [
            name
            for name, answers in self._processors.items()
            if program.run({key: answers[detail] for key, detail in asked.items()})[0] == wanted
        ]
        refusal = f"`{origin}` is false on {self._mcpu}"
        if not having:
            return f"{refusal}, as on every processor in its default mode"
        # Of several names for one chip, the one that is most like the user's.
        having.sort(key=lambda name: (name[:3] != self._mcpu[:3], len(name), name))
        return f"needs {having[0]}{f' or one of {len(having) - 1} others' if having[1:] else ''}: {refusal}"


def _operand(path: Path) -> str:
    return f"operand {'.'.join(str(step) for step in path if step >= 0)}"
