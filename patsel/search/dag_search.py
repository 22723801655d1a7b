"""Finds a DAG and a processor on which an entry matches or wins, or proves that there is none."""

import contextlib
import copy
import functools
import itertools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from patsel.cxx.facts import Ask, Fact
from patsel.dag.read import read_dag
from patsel.diagnostics import InputError
from patsel.matcher import Matcher
from patsel.matcher.plan import Check, Plan, Test
from patsel.rules.model import Kind, Tree
from patsel.rules.walk import Path, walk
from patsel.search.concrete_dag import ROOT, concretize
from patsel.search.executor import SymbolicExecutor
from patsel.search.symbolic_dag import SymbolicDag
from patsel.semantics.context import Machine
from patsel.smt.satisfier import Satisfier
from patsel.smt.solver import Undecided
from patsel.terms import FALSE, TRUE, Term, any_of, const, substitute, variables
from patsel.verify.finding import WitnessDag

_MOST_SHAPES = 12
_MOST_PROCESSORS = 6
_SUBTARGET = f"{Ask.SUBTARGET}/"
# Parts of the names of variables that a witness sets to 0. `concretize` can realize other values of the
# first group, but only with extra nodes that other rules may match, and none of the second.
_PREFER_ZERO = (" constant", " known_", " sign_bits")
_ALWAYS_ZERO = ("host ", "apart ", " below ", " opcode ", " glued ", " analysis ")

Shapes: TypeAlias = Mapping[Path, Tree]  # For the ComplexPattern at a path, the source of one alternative.
RunPlan: TypeAlias = Callable[[Plan], bool]  # Whether a plan matches the root of one concrete DAG.
Constraint: TypeAlias = Callable[[SymbolicDag], Term]  # An extra condition that a witness must satisfy.


class MatchConditions(NamedTuple):
    """The conditions under which an entry, and each entry before it, matches one symbolic DAG."""

    executor: SymbolicExecutor
    matches: Term
    earlier: list[tuple[Term, Plan]]

    @property
    def wins(self) -> Term:
        return self.matches & ~any_of(condition for condition, _ in self.earlier)


def subtarget_facts(term: Term) -> dict[Term, str]:
    """The term's variables that are `Ask.SUBTARGET` facts, each with its detail."""
    return {each: Fact.of(each).detail for each in variables(term) if each.name.startswith(_SUBTARGET)}


def has_shape(plan: Plan) -> bool:
    """Whether the plan's source has a symbolic DAG. A ComplexPattern at the root gives it none."""
    return plan.entry.source.kind is not Kind.COMPLEX


class DagSearch:
    def __init__(self, matcher: Matcher, machines: Sequence[Machine], mcpu: str | None = None) -> None:
        """`never` covers all of `machines`. A witness is for `mcpu`, or for any that `select` accepts."""
        self.matcher = matcher
        self.machines = machines
        known = matcher.selection.processors
        names = [mcpu] if mcpu else sorted(known, key=lambda name: name != matcher.default_processor)
        self.processors = [Machine(name, known.get(name, {}), name) for name in names or [""]]
        self.solve = functools.cache(Satisfier((Ask.ONE_USE, Ask.DIVERGENT)).solve)
        self._allowing = functools.cache(self._allow)
        self._numbers = functools.cache(self._number)

    def on(self, mcpu: str) -> "DagSearch":
        """The same search, with its witnesses for one processor."""
        narrowed = copy.copy(self)
        narrowed.processors = [each for each in self.processors if mcpu in ("", each.processor)]
        return narrowed

    def _number(self, opcode: str) -> dict[object, int]:
        """The number of each plan of the opcode, by its leaf and tests, which identify a path of the tree."""
        root = Test(Check.OPCODE, ((),))
        plans = enumerate(self.matcher.plans(opcode))
        keys = [((p.leaf, frozenset(i for i in p.tests.items() if i[0] != root)), n) for n, p in plans]
        return dict(reversed(keys))

    def match_conditions(self, opcode: str, number: int, dag: SymbolicDag | None = None) -> MatchConditions:
        """When the opcode's plan with this number matches, and when each earlier plan does."""
        plans, numbers = self.matcher.plans(opcode), self._numbers(opcode)
        dag = dag or SymbolicDag(self.matcher, plans[number].entry.source)
        executor = SymbolicExecutor(dag)
        matches, earlier = dag.well_formed & executor.holds(plans[number].tests), []
        for condition, steps, leaf in executor.paths(self.matcher.tree(opcode)):
            if (other := numbers[leaf, frozenset(steps)]) < number:
                earlier.append((condition, plans[other]))
        return MatchConditions(executor, matches, earlier)

    def symbolic_dags(self, source: Tree, fixed: Shapes | None = None) -> Iterator[SymbolicDag]:
        """A DAG for each choice of the ComplexPatterns' alternatives, simplest first. `fixed` pins some."""
        alternatives = self.matcher.selection.alternatives
        options = {
            path: [each.source for each in reversed(alternatives(tree.op, tree.types[0]) or ())]
            for path, tree in walk(source)
            if tree.kind is Kind.COMPLEX
        }
        options |= {path: [shape] for path, shape in (fixed or {}).items() if path in options}
        for shapes in itertools.islice(itertools.product(*options.values()), _MOST_SHAPES):
            yield SymbolicDag(self.matcher, source, dict(zip(options, shapes, strict=True)))

    def on_each(self, term: Term, machines: Sequence[Machine]) -> Iterator[tuple[Machine, Term]]:
        """The term with a machine's facts substituted, once for each distinct set of facts, unless false."""
        asked = subtarget_facts(term)
        distinct = {tuple(map(machine.facts.get, asked.values())): machine for machine in reversed(machines)}
        for answers, machine in sorted(distinct.items(), key=lambda item: machines.index(item[1])):
            known = {v: const(a, v.width) for v, a in zip(asked, answers, strict=True) if a is not None}
            if (left := substitute(term, known)) is not FALSE:
                yield machine, left

    def never(self, term: Term) -> bool:
        """Whether the term is proved false on every machine."""
        with contextlib.suppress(Undecided):
            return all(self.solve(left) is None for _, left in self.on_each(term, self.machines))
        return False

    def witness(self, dag: SymbolicDag, term: Term, shows: Callable[[RunPlan], bool]) -> WitnessDag | None:
        """A DAG for which `term` holds. `shows` confirms it, given a function that runs a plan on it."""
        names = variables(term)
        always = {v: v.like(0) for v in names if any(text in v.name for text in _ALWAYS_ZERO)}
        preferred = {v: v.like(0) for v in names if any(text in v.name for text in _PREFER_ZERO)}
        realizable = substitute(term, always)
        for asked in dict.fromkeys([substitute(realizable, preferred), realizable]):
            for machine, values in itertools.islice(self._models(asked), _MOST_PROCESSORS):
                found = WitnessDag(concretize(dag, values), machine.processor)
                if (run := self.runner(found)) and shows(run):
                    return found
        return None

    def _models(self, term: Term) -> Iterator[tuple[Machine, Mapping[str, int]]]:
        for machine, left in self.on_each(term, self.processors):
            with contextlib.suppress(Undecided):
                if (values := self.solve(left)) is not None:
                    yield machine, values

    def runner(self, witness: WitnessDag) -> RunPlan | None:
        """A function that runs plans on the witness, or None if its DAG is malformed."""
        try:
            dag = read_dag(json.dumps(witness.dag).encode(), "", self.matcher.vocabulary)
        except InputError:
            return None
        selector = self.matcher.selector(dag, witness.mcpu or None)
        root = selector.graph.nodes.get(ROOT)
        return functools.partial(self.matcher.matches, selector, root) if root else None

    def enabled_on(self, plan: Plan) -> frozenset[str]:
        """The processors that the plan's predicates allow."""
        found = frozenset(machine.processor for machine in self.processors)
        for test, outcome in plan.tests.items():
            if isinstance(test.detail, Term) and not test.paths:
                found &= self._allowing(test.detail.eq(int(outcome)))
        return found

    def _allow(self, term: Term) -> frozenset[str]:
        return frozenset(m.processor for m in self.processors if any(self.on_each(term, [m])))

    def matching(
        self, opcode: str, number: int, shapes: Shapes | None = None, also: Constraint = lambda _: TRUE
    ) -> WitnessDag | None:
        """A DAG at whose root this plan matches."""
        plan = self.matcher.plans(opcode)[number]
        dags = self.symbolic_dags(plan.entry.source, shapes)
        terms = ((dag, dag.well_formed & SymbolicExecutor(dag).holds(plan.tests) & also(dag)) for dag in dags)
        return next(filter(None, (self.witness(*each, lambda run: run(plan)) for each in terms)), None)

    def winning(self, opcode: str, number: int, shapes: Shapes, also: Constraint) -> WitnessDag | None:
        """A DAG at whose root this plan is the one that is picked."""
        plans = self.matcher.plans(opcode)
        for dag in self.symbolic_dags(plans[number].entry.source, shapes):
            found = self.witness(
                dag,
                self.match_conditions(opcode, number, dag).wins & also(dag),
                lambda run: run(plans[number]) and not any(map(run, plans[:number])),
            )
            if found:
                return found
        return None
