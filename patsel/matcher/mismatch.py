"""Says why a rule doesn't match a node."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from patsel.cxx.facts import EXTENSIONS, Ask, Fact, facts_of
from patsel.dag.model import ARG
from patsel.dag.vocabulary import counted
from patsel.matcher.interpreter import TreeRun, is_predicate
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
    plan: Plan
    test: Test  # The failure to report.
    in_shape: bool  # That test is of the DAG's shape, and isn't a guard.
    passed: int  # The number of tests before the failure.
    failed: int  # The number of failures, counting the later guards that fail too.
    excluded: bool  # The rule's predicates exclude this processor.
    unfixable: bool  # `excluded`, and a test that isn't a predicate fails too.

    @property
    def distance(self) -> tuple[int, ...]:
        return self.unfixable, self.in_shape, self.failed, self.excluded, -self.passed


def nearest_misses(plans: Iterable[Plan], run: TreeRun) -> list[Miss]:
    """For each rule that fails, its entry that got furthest. The nearest comes first."""
    misses = [miss for plan in plans if (miss := _miss(plan, run))]
    nearest: dict[int, Miss] = {}
    for miss in sorted(misses, key=lambda miss: miss.distance):
        nearest.setdefault(miss.rule, miss)
    return list(nearest.values())


def _miss(plan: Plan, run: TreeRun) -> Miss | None:
    assert isinstance(plan.leaf, Choice)
    for passed, (test, wanted) in enumerate(plan.tests.items()):
        if run.outcome(test) != wanted:
            in_shape = stage(test) == 0
            guards = [] if in_shape else [t for t in [*plan.tests][passed + 1 :] if stage(t) in (1, 2)]
            failed = [test, *(each for each in guards if run.outcome(each) != plan.tests[each])]
            excluded = any(run.outcome(t) != plan.tests[t] for t in filter(is_predicate, plan.tests))
            unfixable = excluded and not all(map(is_predicate, failed))
            # Report the failure that no other processor would fix, rather than the predicate.
            if unfixable and is_predicate(test):
                test = next(each for each in failed if not is_predicate(each))
            return Miss(plan.leaf.rule, plan, test, in_shape, passed, len(failed), excluded, unfixable)
    return None


class Explainer(NamedTuple):
    op_names: Mapping[str, str]
    callbacks: Mapping[str, Callback]
    processors: Mapping[str, Mapping[str, int]]
    mcpu: str
    mode: Mapping[str, int]  # The subtarget answers that the DAG's float mode fixes.
    needs: dict[tuple[int, str], str]  # What `_needs` has said, by the plan's `id` and the predicate.

    def op(self, opcode: Outcome) -> str:
        return f"`{self.op_names.get(str(opcode), opcode)}`"

    def describe(self, miss: Miss, run: TreeRun) -> str:
        """The failed test, in words."""
        plan, test = miss.plan, miss.test
        found, wanted, origin = run.outcome(test), plan.tests[test], plan.origins.get(test, "")

        def place(path: Path) -> str:
            vertex = run.at(path)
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
                return f"{subject} has {counted(int(found), 'operand')}, not {wanted}"
            case Check.TYPE:
                result = f"result {test.detail} of " if test.detail else ""
                return f"{result}{subject} is {found}, not {wanted}"
            case Check.VALUE:
                return f"{subject} is {found:#x}, not {wanted:#x}"
            case Check.SYMBOL:
                return f"it is for {wanted}, not {subject}"
            case Check.SAME:
                return f"{subject} and {place(test.paths[1])} are different values"
            case Check.SAFE:
                return origin
            case Check.FOLD:
                return f"folding {place(test.paths[-1])} would repeat or reorder an effect"
            case Check.HOST | Check.HOLDS:
                return f"it needs C++ that `select` can't run: {self.callbacks[origin]}"
        if isinstance(test.detail, Binder):
            return f"{subject} has no shape that `{test.detail.name}` accepts"
        assert isinstance(test.detail, Term)
        facts = facts_of(test.detail)
        if is_predicate(test):
            if any(fact.detail in self.mode for fact in facts):
                return f"`{origin}` is false on {self.mcpu} in the DAG's `mode`"
            if (key := (id(plan), origin)) not in self.needs:
                self.needs[key] = self._needs(plan, origin)
            return self.needs[key]
        if test.detail.op is Op.VAR and len(facts[0].path) == 1:
            uses = run.at(test.paths[0]).uses
            said = {
                Ask.DIVERGENT: "is divergent" if found else "is uniform",
                Ask.FLAG: f"{'has' if found else 'lacks'} the flag `{facts[0].detail}`",
                Ask.ADDRESS_SPACE: f"is in address space {found}",
                Ask.CONSTANT: "is a constant" if found else "is no constant",
                Ask.EXTENSION: f"has the extension `{EXTENSIONS[int(found) % len(EXTENSIONS)]}`",
                Ask.MEMORY_TYPE: f"{'is' if found else 'is not'} {facts[0].detail} in memory",
                **dict.fromkeys((Ask.ONE_USE, Ask.NO_USE, Ask.NODE_ONE_USE), f"has {counted(uses, 'use')}"),
            }
            if facts[0].ask in said:
                return f"{subject} {said[facts[0].ask]}, which `{origin}` refuses"
        seen = [
            f"{_ASKED[f.ask]} {run.answer(f, test):#x}"
            for f in facts
            if f.ask in _ASKED and len(test.paths) == len(f.path) == 1
        ]
        return f"`{origin}` refuses {subject}" + f", with {' and '.join(seen)}" * bool(seen)

    def _needs(self, plan: Plan, origin: str) -> str:
        having = [*self.processors]
        for test, wanted in plan.tests.items():
            if isinstance(test.detail, Term) and is_predicate(test):
                program = Program([test.detail])
                asked = {variable.name: Fact.of(variable).detail for variable in program.variables}
                tables = [{**self.processors[name], **self.mode} for name in having]
                rows = [{key: table[q] for key, q in asked.items()} for table in tables]
                having = [n for n, got in zip(having, program.run_all(rows)[0], strict=True) if got == wanted]
        refusal = f"`{origin}` is false on {self.mcpu}"
        if not having:
            return f"{refusal}, and no processor meets all of the rule's predicates in its default mode"
        # Suggest first a short name that starts like the user's processor.
        own = self.mcpu.split()[:1]  # It may be in another wave size.
        having.sort(key=lambda name: (name.split()[:1] != own, name[:3] != self.mcpu[:3], len(name), name))
        having = [name for name in having if name.split()[0] not in set(having) - {name}]
        others = [f"one of {len(having) - 1} others"] if len(having) > 2 else having[1:]
        return f"needs {' or '.join([having[0], *others])}: {refusal}"


def _operand(path: Path) -> str:
    return f"operand {'.'.join(str(step) for step in path if step >= 0)}"
