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
from patsel.search.concrete_dag import ROOT, drawn
from patsel.search.reach import Reach
from patsel.search.symbolic_dag import SymbolicDag
from patsel.semantics.context import Machine
from patsel.smt.satisfier import Satisfier
from patsel.smt.solver import Undecided
from patsel.terms import FALSE, TRUE, Term, any_of, const, substitute, variables
from patsel.verify.finding import Witness

_MOST_SHAPES = 12
_MOST_PROCESSORS = 6
_SUBTARGET = f"{Ask.SUBTARGET}/"
# A DAG can be drawn with these at 0. The first two can be set too, but add nodes that other rules may match.
_PLAIN = (" constant", " known_", " sign_bits")
_UNDRAWN = ("host ", "apart ", " below ", " opcode ", " glued ", " analysis ")

Shapes: TypeAlias = Mapping[Path, Tree]  # For the ComplexPattern at a path, the source of one alternative.
Also: TypeAlias = Callable[[SymbolicDag], Term]  # What a witness must show as well.


class Contest(NamedTuple):
    """An entry on one sketch of its source, and the other entries that may match there."""

    symbolic: SymbolicDag
    reach: Reach
    matches: Term
    earlier: list[tuple[Term, Plan]]
    later: list[tuple[Term, Plan]]

    @property
    def wins(self) -> Term:
        return self.matches & ~any_of(condition for condition, _ in self.earlier)


def rule_of(plan: Plan) -> int:
    return plan.entry.rule


def has_shape(plan: Plan) -> bool:
    """One with a ComplexPattern at its root can't be sketched."""
    return plan.entry.source.kind is not Kind.COMPLEX


class Search:
    def __init__(self, matcher: Matcher, machines: Sequence[Machine], mcpu: str | None = None) -> None:
        """Proofs are for all of `machines`. A witness is for a processor as `select` takes it."""
        self.matcher = matcher
        self.machines = machines
        known = matcher.selection.processors
        names = [mcpu] if mcpu else sorted(known, key=lambda name: name != matcher.default_processor)
        self.processors = [Machine(name, known.get(name, {}), name) for name in names or [""]]
        self.solve = functools.cache(Satisfier((Ask.ONE_USE, Ask.DIVERGENT)).solve)
        self._allowing = functools.cache(self._allow)
        self._numbers = functools.cache(self._number)

    def on(self, mcpu: str) -> "Search":
        """The same search, with its witnesses for one processor."""
        narrowed = copy.copy(self)
        narrowed.processors = [each for each in self.processors if mcpu in ("", each.processor)]
        return narrowed

    def _number(self, opcode: str) -> dict[object, int]:
        root = Test(Check.OPCODE, ((),))
        plans = enumerate(self.matcher.plans(opcode))
        keys = [
            ((plan.leaf, frozenset(i for i in plan.tests.items() if i[0] != root)), n) for n, plan in plans
        ]
        return dict(reversed(keys))

    def contest(self, opcode: str, number: int, symbolic: SymbolicDag | None = None) -> Contest:
        """For the plan with this number among those of the opcode."""
        plans, numbers = self.matcher.plans(opcode), self._numbers(opcode)
        symbolic = symbolic or SymbolicDag(self.matcher, plans[number].entry.source)
        reach = Reach(symbolic)
        contest = Contest(symbolic, reach, symbolic.possible() & reach.holds(plans[number].tests), [], [])
        for condition, steps, leaf in reach.paths(self.matcher.tree(opcode)):
            if (other := numbers[leaf, frozenset(steps)]) != number:
                (contest.earlier if other < number else contest.later).append((condition, plans[other]))
        return contest

    def sketches(self, source: Tree, fixed: Shapes | None = None) -> Iterator[SymbolicDag]:
        """With each ComplexPattern as one of its alternatives, the plainest first, or as `fixed` has it."""
        alternatives = self.matcher.selection.alternatives
        places = [(path, tree) for path, tree in walk(source) if tree.kind is Kind.COMPLEX]
        options = [[a.source for a in reversed(alternatives.get((t.op, t.types[0]), ()))] for _, t in places]
        if fixed:
            options = [
                [fixed[p]] if p in fixed else each for (p, _), each in zip(places, options, strict=True)
            ]
        for shapes in itertools.islice(itertools.product(*options), _MOST_SHAPES):
            yield SymbolicDag(
                self.matcher, source, {path: shape for (path, _), shape in zip(places, shapes, strict=True)}
            )

    def on_each(self, term: Term, machines: Sequence[Machine]) -> Iterator[tuple[Machine, Term]]:
        """What is left of the term on each machine, for those that make a difference."""
        asked = {each: Fact.of(each).detail for each in variables(term) if each.name.startswith(_SUBTARGET)}
        distinct = {tuple(map(machine.facts.get, asked.values())): machine for machine in reversed(machines)}
        for answers, machine in sorted(distinct.items(), key=lambda item: machines.index(item[1])):
            known = {v: const(a, v.width) for v, a in zip(asked, answers, strict=True) if a is not None}
            if (left := substitute(term, known)) is not FALSE:
                yield machine, left

    def never(self, term: Term) -> bool:
        """Whether it is proved false on every machine."""
        with contextlib.suppress(Undecided):
            return all(self.solve(left) is None for _, left in self.on_each(term, self.machines))
        return False

    def witness(
        self, symbolic: SymbolicDag, term: Term, shows: Callable[[Callable[[Plan], bool]], bool]
    ) -> Witness | None:
        """A DAG for which `term` holds. `shows` confirms it, given a way to run a plan at its root."""
        names = variables(term)
        drawable = substitute(term, {v: v.like(0) for v in names if any(text in v.name for text in _UNDRAWN)})
        plain = {v: v.like(0) for v in names if any(text in v.name for text in _PLAIN)}
        for asked in dict.fromkeys([substitute(drawable, plain), drawable]):
            solved = (
                (m, v)
                for m, left in self.on_each(asked, self.processors)
                if (v := self._tried(left)) is not None
            )
            for machine, values in itertools.islice(solved, _MOST_PROCESSORS):
                found = Witness(drawn(symbolic, values), machine.processor)
                if (run := self.runner(found)) and shows(run):
                    return found
        return None

    def _tried(self, term: Term) -> Mapping[str, int] | None:
        with contextlib.suppress(Undecided):
            return self.solve(term)
        return None

    def runner(self, witness: Witness) -> Callable[[Plan], bool] | None:
        """None if the DAG is malformed."""
        try:
            dag = read_dag(json.dumps(witness.dag).encode(), "", self.matcher.vocabulary)
        except InputError:
            return None
        selector = self.matcher.selector(dag, witness.mcpu or None)
        root = selector.graph.nodes.get(ROOT)
        return functools.partial(self.matcher.matches, selector, root) if root else None

    def enabled_on(self, plan: Plan) -> frozenset[str]:
        """The processors that its predicates allow."""
        found = frozenset(machine.processor for machine in self.processors)
        for test, outcome in plan.tests.items():
            if isinstance(test.detail, Term) and not test.paths:
                found &= self._allowing(test.detail.eq(int(outcome)))
        return found

    def _allow(self, term: Term) -> frozenset[str]:
        return frozenset(m.processor for m in self.processors if any(self.on_each(term, [m])))

    def matching(
        self, opcode: str, number: int, shapes: Shapes | None = None, also: Also = lambda _: TRUE
    ) -> Witness | None:
        """A DAG at whose root this plan matches."""
        plan = self.matcher.plans(opcode)[number]
        sketches = self.sketches(plan.entry.source, shapes)
        terms = ((s, s.possible() & Reach(s).holds(plan.tests) & also(s)) for s in sketches)
        return next(filter(None, (self.witness(*each, lambda run: run(plan)) for each in terms)), None)

    def winning(self, opcode: str, number: int, shapes: Shapes, also: Also) -> Witness | None:
        """A DAG at whose root this plan is the one that is picked."""
        plans = self.matcher.plans(opcode)
        for symbolic in self.sketches(plans[number].entry.source, shapes):
            found = self.witness(
                symbolic,
                self.contest(opcode, number, symbolic).wins & also(symbolic),
                lambda run: run(plans[number]) and not any(map(run, plans[:number])),
            )
            if found:
                return found
        return None
