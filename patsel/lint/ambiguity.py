"""Finds two rules of equal priority that match one DAG and give different results."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from patsel.diagnostics import Note
from patsel.lint.context import LintContext, Problem
from patsel.matcher.plan import Choice, Plan
from patsel.rules.model import Kind, Tree
from patsel.search.dag_search import Claim, DagSearch, has_shape
from patsel.search.executor import SymbolicExecutor
from patsel.search.plan_sets import PlanSet, before, first, halves, members
from patsel.search.symbolic_dag import bare
from patsel.verify.finding import WitnessDag, named

_PAIRS_TRIED = 3  # For two rules, how many pairs of their entries are searched for a witness.
_FEW = 4  # So many plans are tried in turn, without first asking about all of them.
_SPECIFICITY = {Kind.COMPLEX: 1, Kind.NODE: 2, Kind.INT: 3, Kind.SYMBOL: 3}


class _Tie(NamedTuple):
    place: tuple[int, int]  # The first plans of the loser and the winner that have no conflicting test.
    loser: int
    winner: int
    witness: WitnessDag
    why: str  # Why the winner wins.


def ambiguous(context: LintContext) -> Iterator[Problem]:
    search, rules = context.search, context.target.rules.rules
    waiting = {*context.indices}
    for opcode in context.opcodes:
        plans = search.matcher.plans(opcode)
        for _, same in itertools.groupby(enumerate(plans), lambda pair: pair[1].entry.rank[:-1]):
            level = _Level(search, opcode, [number for number, plan in same if has_shape(plan)])
            ties = filter(None, (level.lost_tie(rule) for rule in level.rules if rule in waiting))
            for _, loser, winner, witness, why in sorted(ties, key=lambda tie: tie.place):
                waiting.remove(loser)
                names = f"{named(rules[loser])} and {named(rules[winner])}"
                message = f"{names} match the same DAG at equal priority, with different results"
                note = Note(f"{named(rules[winner])} wins there, {why}", rules[winner].span)
                yield Problem(message, rules[loser], [note], witness)


class _Level:
    """The plans of one opcode that have one priority."""

    def __init__(self, search: DagSearch, opcode: str, numbers: Sequence[int]) -> None:
        self._search = search
        self._opcode = opcode
        self._index = search.index(opcode)
        self._plans = self._index.plans
        self._all = sum(1 << number for number in numbers)
        self.rules = dict.fromkeys(self._plans[number].entry.rule for number in numbers)
        self._enabled_on = functools.cache(lambda number: search.enabled_on(self._plans[number]))

    @functools.cached_property
    def _by_result(self) -> dict[object, PlanSet]:
        found: dict[object, PlanSet] = defaultdict(int)
        for number in members(self._all):
            found[_result(self._plans[number])] |= 1 << number
        return found

    @functools.cached_property
    def _by_source(self) -> dict[Tree, PlanSet]:
        found: dict[Tree, PlanSet] = defaultdict(int)
        for number in members(self._all):
            found[bare(self._plans[number].entry.source)] |= 1 << number
        return found

    def lost_tie(self, loser: int) -> _Tie | None:
        """The first tie that this rule loses."""
        index, tried = self._index, self._index.of_rule[loser]
        others = {n: self._all & before(n) & ~tried for n in members(self._all & tried)}
        overlapping = {n: each & index.compatible(n) for n, each in others.items() if each}
        # For each of the rule's plans, the earlier ones that would give another result.
        rivals = {
            n: each & ~self._by_result[_result(self._plans[n])] for n, each in overlapping.items() if each
        }
        for number, plans in overlapping.items() if any(rivals.values()) else ():
            for other in self._contenders(plans & ~tried, rivals):
                winner = self._plans[other].entry.rule
                if index.of_rule[winner] & tried:
                    continue
                tried |= index.of_rule[winner]
                pairs = ((a, b) for b, each in rivals.items() for a in members(each & index.of_rule[winner]))
                for pair in itertools.islice(pairs, _PAIRS_TRIED):
                    if found := self._witness(*pair):
                        return _Tie((number, other), loser, winner, *found)
        return None

    def _contenders(self, plans: PlanSet, rivals: dict[int, PlanSet]) -> Iterator[int]:
        """The plans in order, less some whose rules are proved to win no tie."""
        if plans.bit_count() <= _FEW:
            yield from members(plans)
        elif self._may_win(plans, rivals):
            for half in halves(plans):
                yield from self._contenders(half, rivals)

    def _may_win(self, plans: PlanSet, rivals: dict[int, PlanSet]) -> bool:
        """Asks about all plans of one source at once, so that many guarded rules cost few questions."""
        for each in self._with_several_plans:
            plans |= each if plans & each else 0
        groups = []
        for number, left in rivals.items():
            left &= plans
            while left:
                group = left & self._by_source[bare(self._plans[first(left)].entry.source)]
                groups.append((group, number))
                if len(groups) * _FEW > plans.bit_count():
                    return True
                left ^= group
        return any(self._may_tie(*each) for each in groups)

    @functools.cached_property
    def _with_several_plans(self) -> list[PlanSet]:
        """The plans of each rule that has more than one here."""
        own = (self._index.of_rule[rule] & self._all for rule in self.rules)
        return [plans for plans in own if plans & plans - 1]

    def _may_tie(self, group: PlanSet, second: int) -> bool:
        for executor in self._shared_dags(first(group), second):
            conditions = self._search.match_conditions(self._opcode, second, executor)
            wins = conditions.any_of(group) & ~conditions.any_of(conditions.rivals & before(first(group)))
            if self._search.may_have_witness(conditions.matches & wins):
                return True
        return False

    def _shared_dags(self, *numbers: int) -> Iterator[SymbolicExecutor]:
        return self._search.symbolic_dags(_merged(*(bare(self._plans[n].entry.source) for n in numbers)))

    def _witness(self, winner: int, loser: int) -> tuple[WitnessDag, str] | None:
        """A DAG that both plans match and the first wins, with the reason why it wins."""
        if not self._enabled_on(winner) & self._enabled_on(loser):
            return None
        claim = Claim(self._index, 1 << winner | 1 << loser, before(winner))
        for executor in self._shared_dags(winner, loser):
            conditions = self._search.match_conditions(self._opcode, winner, executor)
            both = conditions.matches & conditions.any_of(1 << loser)
            if not self._search.may_have_witness(both):
                continue
            taken = conditions.any_of(conditions.rivals & self._index.compatible(loser))
            if found := self._search.witness(executor.dag, both & ~taken, claim):
                alike = self._plans[winner].entry.rank == self._plans[loser].entry.rank
                return found, "by its place alone" if alike else "since a written form goes before a variant"
        return None


def _result(plan: Plan) -> object:
    assert isinstance(plan.leaf, Choice)
    return plan.leaf.action._replace(inputs=()), plan.leaf.inputs


@functools.lru_cache(maxsize=1 << 12)
def _merged(a: Tree, b: Tree) -> Tree:
    """A tree that both sources may match. Their plans have no conflicting test, so their opcodes agree."""

    def renamed(tree: Tree) -> Tree:
        names = tuple(f"{name}'" for name in tree.names)
        return replace(tree, names=names, operands=tuple(map(renamed, tree.operands)))

    def join(a: Tree, b: Tree) -> Tree:
        richer = max(a, b, key=lambda tree: _SPECIFICITY.get(tree.kind, 0))
        both = a.kind is b.kind is Kind.NODE and len(a.operands) == len(b.operands)
        operands = tuple(map(join, a.operands, b.operands)) if both else richer.operands
        return replace(richer, operands=operands, names=a.names + b.names)

    return join(a, renamed(b))
