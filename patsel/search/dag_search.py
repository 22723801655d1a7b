"""Finds a DAG and a processor on which an entry matches or wins, or proves that there is none."""

import copy
import functools
import itertools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from patsel.dag.read import read_dag
from patsel.diagnostics import InputError
from patsel.matcher import Matcher
from patsel.matcher.interpreter import TreeRun, TreeSelector
from patsel.matcher.plan import Outcome, Plan, Test
from patsel.rules.model import Kind, Tree
from patsel.rules.walk import Path, walk
from patsel.search.alternatives import Alternatives, IsUsable
from patsel.search.concrete_dag import ROOT, concretize
from patsel.search.executor import Executors, SymbolicExecutor
from patsel.search.machines import MachineSets, Mask
from patsel.search.plan_sets import PlanIndex, PlanSet, before, members
from patsel.search.symbolic_dag import SymbolicDag
from patsel.semantics.context import Machine
from patsel.terms import TRUE, Term
from patsel.terms.fold import Substitution
from patsel.verify.finding import WitnessDag

_MOST_SHAPES = 12
_MOST_PROCESSORS = 6
# Parts of the names of variables that a witness sets to 0. `concretize` can realize other values of the
# first group, but only with extra nodes that other rules may match, and none of the second.
_PREFER_ZERO = (" constant", " known_", " sign_bits")
_ALWAYS_ZERO = ("host ", "apart ", " below ", " opcode ", " glued ", " analysis ")

Shapes: TypeAlias = Mapping[Path, Tree]  # For the ComplexPattern at a path, the source of one alternative.
Constraint: TypeAlias = Callable[[SymbolicDag], Term]  # An extra condition that a witness must satisfy.


@dataclass
class Claim:
    """What a witness must show, of the plans of one opcode."""

    index: PlanIndex
    matching: PlanSet = 0
    failing: PlanSet = 0


@dataclass
class MatchConditions:
    """The conditions under which a plan, and those before it, match one symbolic DAG."""

    executor: SymbolicExecutor
    index: PlanIndex
    number: int
    rivals: PlanSet  # The earlier plans that may match with it.

    @property
    def matches(self) -> Term:
        return self.executor.dag.well_formed & self.any_of(1 << self.number)

    @property
    def wins(self) -> Term:
        return self.matches & ~self.any_of(self.rivals)

    def any_of(self, plans: PlanSet) -> Term:
        return self.executor.any_matches(self.index, plans)


def has_shape(plan: Plan) -> bool:
    """Whether the plan's source has a symbolic DAG. A ComplexPattern at the root gives it none."""
    return plan.entry.source.kind is not Kind.COMPLEX


def _zeroing(parts: Sequence[str]) -> Substitution:
    return Substitution(lambda each: each.like(0) if any(part in each.name for part in parts) else each)


class DagSearch:
    def __init__(
        self,
        matcher: Matcher,
        machines: Sequence[Machine],
        mcpu: str | None = None,
        is_usable: IsUsable = lambda *_: True,
    ) -> None:
        """`never` covers all of `machines`. A witness is for `mcpu`, or for any that `select` accepts."""
        self.matcher = matcher
        self.machines = machines
        known = matcher.selection.processors
        names = [mcpu] if mcpu else sorted(known, key=lambda name: name != matcher.default_processor)
        self.processors = [Machine(name, known.get(name, {}), name) for name in names or [""]]
        self._sets = MachineSets([*self.processors, *machines])
        self._for_witnesses = before(len(self.processors))
        self._for_proofs = self._sets.all ^ self._for_witnesses
        self._alternatives = Alternatives(matcher, is_usable)
        self.executors = Executors(matcher, self._alternatives)
        self.index = functools.cache(lambda opcode: PlanIndex(matcher.plans(opcode)))
        self._zeroings = _zeroing(_ALWAYS_ZERO + _PREFER_ZERO), _zeroing(_ALWAYS_ZERO)
        self._runner = functools.lru_cache(maxsize=1 << 8)(self._run_on)

    def on(self, mcpu: str) -> "DagSearch":
        """The same search, with its witnesses for one processor."""
        narrowed = copy.copy(self)
        narrowed._for_witnesses &= self._sets.named([mcpu]) if mcpu else -1
        return narrowed

    def match_conditions(
        self, opcode: str, number: int, executor: SymbolicExecutor | None = None
    ) -> MatchConditions:
        """Of the opcode's plan with this number, by default on the DAG of its own source."""
        index = self.index(opcode)
        executor = executor or self.executors.of(index.plans[number].entry.source)
        rivals = before(number) & executor.fitting(index)
        return MatchConditions(executor, index, number, rivals and rivals & index.compatible(number))

    def symbolic_dags(self, source: Tree, fixed: Shapes | None = None) -> Iterator[SymbolicExecutor]:
        """A DAG for each choice of the ComplexPatterns' alternatives, simplest first. `fixed` pins some."""
        patterns = [(path, tree) for path, tree in walk(source) if tree.kind is Kind.COMPLEX]
        for shapes in itertools.islice(self._shapes(patterns, fixed or {}), _MOST_SHAPES):
            yield self.executors.of(source, shapes)

    def _shapes(self, patterns: Sequence[tuple[Path, Tree]], fixed: Shapes) -> Iterator[Shapes]:
        """As `itertools.product` would give them, but it would ask whether every alternative is usable."""
        if not patterns:
            yield {}
            return
        *earlier, (path, pattern) = patterns
        for shapes in self._shapes(earlier, fixed):
            sources = [fixed[path]] if path in fixed else self._alternatives.sources(pattern)
            is_empty = True
            for source in sources:
                is_empty = False
                yield {**shapes, path: source}
            if is_empty:
                return

    def never(self, term: Term) -> bool:
        """Whether the term is proved false on every machine."""
        return not self._sets.may_hold(term, self._for_proofs)

    def may_have_witness(self, term: Term) -> bool:
        return self._sets.may_hold(self._zeroings[-1](term), self._for_witnesses)

    def witness(self, dag: SymbolicDag, term: Term, claim: Claim) -> WitnessDag | None:
        """A DAG for which `term` holds, and on which the matcher confirms the claim."""
        tried = None
        for zeroing in self._zeroings:
            if (asked := zeroing(term)) is not tried:
                models = self._sets.models(tried := asked, self._for_witnesses)
                for machine, values in itertools.islice(models, _MOST_PROCESSORS):
                    if self._shows(found := WitnessDag(concretize(dag, values), machine.processor), claim):
                        return found
        return None

    def _shows(self, witness: WitnessDag, claim: Claim) -> bool:
        if (run := self._runner(json.dumps(witness.dag), witness.mcpu)) is None:
            return False
        matching = [*claim.index.passing(claim.matching, run)]
        return (
            matching == [*members(claim.matching)]
            and next(claim.index.passing(claim.failing, run), None) is None
        )

    def _run_on(self, text: str, mcpu: str) -> Callable[[Test], Outcome] | None:
        """A function that runs tests at the root of a DAG in JSON, or None if the DAG is malformed."""
        try:
            dag = read_dag(text.encode(), "", self.matcher.vocabulary)
        except InputError:
            return None
        selector = self.matcher.selector(dag, mcpu or None)
        assert isinstance(selector, TreeSelector)
        selector.alternatives = self._alternatives.procedure
        root = selector.graph.nodes.get(ROOT)
        return TreeRun(selector, root).outcome if root else None

    def enabled_on(self, plan: Plan) -> Mask:
        """The processors that the plan's predicates allow."""
        found = self._for_witnesses
        for test, outcome in plan.tests.items():
            if not test.paths and isinstance(test.detail, Term):
                found &= self._sets.where(test.detail.eq(int(outcome)))
        return found

    def matching(
        self, opcode: str, number: int, shapes: Shapes | None = None, also: Constraint = lambda _: TRUE
    ) -> WitnessDag | None:
        """A DAG at whose root this plan matches."""
        return self._example(opcode, number, shapes, also, wins=False)

    def winning(self, opcode: str, number: int, shapes: Shapes, also: Constraint) -> WitnessDag | None:
        """A DAG at whose root this plan is the one that is picked."""
        return self._example(opcode, number, shapes, also, wins=True)

    def _example(
        self, opcode: str, number: int, shapes: Shapes | None, also: Constraint, wins: bool
    ) -> WitnessDag | None:
        index = self.index(opcode)
        claim = Claim(index, 1 << number, before(number) if wins else 0)
        for executor in self.symbolic_dags(index.plans[number].entry.source, shapes):
            conditions = self.match_conditions(opcode, number, executor)
            term = (conditions.wins if wins else conditions.matches) & also(executor.dag)
            if found := self.witness(executor.dag, term, claim):
                return found
        return None
