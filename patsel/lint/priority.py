"""Lints on the order of rules: shadowed rules, ambiguous pairs and dropped variants."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from patsel.diagnostics import Note
from patsel.lint.context import LintContext, Problem
from patsel.matcher.plan import Choice, Plan
from patsel.rules.model import Kind, Tree
from patsel.search.dag_search import DagSearch, MatchConditions, has_shape
from patsel.verify.finding import WitnessDag, named

_PAIRS_TRIED = 3  # For two rules, how many pairs of their entries are searched for a witness.
_SPECIFICITY = {Kind.COMPLEX: 1, Kind.NODE: 2, Kind.INT: 3, Kind.SYMBOL: 3}


def _entries_by_rule(context: LintContext) -> dict[int, list[tuple[str, int]]]:
    found: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for opcode in context.opcodes:
        for number, plan in enumerate(context.search.matcher.plans(opcode)):
            if has_shape(plan) and plan.entry.rule in context.indices:
                found[plan.entry.rule].append((opcode, number))
    return dict(sorted(found.items()))


def shadowed(context: LintContext) -> Iterator[Problem]:
    search, rules = context.search, context.target.rules
    partly_planned = {entry.rule for op in (*context.opcodes, "") for entry, _ in search.matcher.refusals(op)}
    for rule, places in _entries_by_rule(context).items():
        lost = []
        for place in places if rule not in partly_planned else ():
            conditions = search.match_conditions(*place)
            # Losing to an earlier entry of the same rule isn't shadowing.
            conditions.earlier[:] = [pair for pair in conditions.earlier if pair[1].entry.rule != rule]
            if not search.never(conditions.wins):
                break
            if not search.never(conditions.matches):
                lost.append((place, conditions))
        else:
            if lost:
                yield _shadowed_problem(context, rule, lost)
    # An entry that exactly repeats an earlier one never reaches the matcher, so the loop above misses it.
    planned = {entry.rule for entry in rules.entries}
    for index in sorted({entry.rule for entry in rules.repeats if entry.rule in context.indices} - planned):
        repeat = rules.rules[index]
        yield Problem(f"{named(repeat)} is never picked: an earlier rule is the same", repeat)


def _shadowed_problem(
    context: LintContext, rule: int, lost: Sequence[tuple[tuple[str, int], MatchConditions]]
) -> Problem:
    search, rules = context.search, context.target.rules.rules
    shown = ((found, each) for place, each in lost[:_PAIRS_TRIED] if (found := search.matching(*place)))
    witness, conditions = next(shown, (None, lost[0][1]))
    winners = [pair for pair in conditions.earlier if not search.never(conditions.matches & pair[0])]
    alone = next((pair for pair in winners if search.never(conditions.matches & ~pair[0])), None)
    first = dict.fromkeys(plan.entry.rule for _, plan in ([alone] if alone else winners))
    notes = [Note(f"{named(rules[each])} is tried first", rules[each].span) for each in first]
    who = "an earlier rule matches" if len(first) == 1 else "earlier rules match"
    message = f"{named(rules[rule])} is never picked: {who} all that it does"
    return Problem(message, rules[rule], notes, witness)


def ambiguous(context: LintContext) -> Iterator[Problem]:
    search, rules = context.search, context.target.rules.rules
    reported: set[int] = set()
    for opcode in context.opcodes:
        plans = search.matcher.plans(opcode)
        for _, level in itertools.groupby(enumerate(plans), lambda pair: pair[1].entry.rank[:-1]):
            numbers = [n for n, plan in level if has_shape(plan)]
            for (winner, loser), pairs in _overlaps(plans, numbers).items():
                is_wanted = loser in context.indices and loser not in reported
                tried = (_tie_witness(search, opcode, *pair) for pair in pairs if is_wanted)
                if found := next(filter(None, tried), None):
                    witness, why = found
                    reported.add(loser)
                    names = f"{named(rules[loser])} and {named(rules[winner])}"
                    message = f"{names} match the same DAG at equal priority, with different results"
                    note = Note(f"{named(rules[winner])} wins there, {why}", rules[winner].span)
                    yield Problem(message, rules[loser], [note], witness)


def _overlaps(plans: Sequence[Plan], level: Sequence[int]) -> dict[tuple[int, int], list[tuple[int, int]]]:
    """For each two rules, a few pairs of their plans with different results and no conflicting test."""
    # Sets of plans as bit masks: those that run a test, that expect one outcome of it, and of a rule.
    running: dict[object, int] = defaultdict(int)
    expecting: dict[object, int] = defaultdict(int)
    of_rule: dict[int, int] = defaultdict(int)
    found: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
    for position, number in enumerate(level):
        plan, bit = plans[number], 1 << position
        overlapping = bit - 1 & ~of_rule[plan.entry.rule]
        of_rule[plan.entry.rule] |= bit
        for pair in plan.tests.items():
            overlapping &= expecting[pair] | ~running[pair[0]]
            running[pair[0]] |= bit
            expecting[pair] |= bit
        while overlapping:
            other = level[(overlapping & -overlapping).bit_length() - 1]
            overlapping &= overlapping - 1
            pairs = found[plans[other].entry.rule, plan.entry.rule]
            if len(pairs) < _PAIRS_TRIED and _result(plans[other]) != _result(plan):
                pairs.append((other, number))
    return found


def _result(plan: Plan) -> object:
    assert isinstance(plan.leaf, Choice)
    return plan.leaf.action._replace(inputs=()), plan.leaf.inputs


def _tie_witness(search: DagSearch, opcode: str, first: int, second: int) -> tuple[WitnessDag, str] | None:
    """A DAG that both plans match and the first wins, with the reason why it wins."""
    plans = search.matcher.plans(opcode)
    if not search.enabled_on(plans[first]) & search.enabled_on(plans[second]):
        return None
    for dag in search.symbolic_dags(_merged(plans[first].entry.source, plans[second].entry.source)):
        conditions = search.match_conditions(opcode, first, dag)
        found = search.witness(
            dag,
            conditions.wins & conditions.executor.holds(plans[second].tests),
            lambda run: run(plans[first]) and run(plans[second]) and not any(map(run, plans[:first])),
        )
        if found:
            alike = plans[first].entry.rank == plans[second].entry.rank
            return found, "by its place alone" if alike else "since a written form goes before a variant"
    return None


def _merged(a: Tree, b: Tree) -> Tree:
    """A tree that both sources may match. `_overlaps` has already shown that their opcodes agree."""

    def renamed(tree: Tree) -> Tree:
        names = tuple(f"{name}'" for name in tree.names)
        return replace(tree, names=names, operands=tuple(map(renamed, tree.operands)))

    def join(a: Tree, b: Tree) -> Tree:
        richer = max(a, b, key=lambda tree: _SPECIFICITY.get(tree.kind, 0))
        both = a.kind is b.kind is Kind.NODE and len(a.operands) == len(b.operands)
        operands = tuple(map(join, a.operands, b.operands)) if both else richer.operands
        return replace(richer, operands=operands, names=a.names + b.names)

    return join(a, renamed(b))


def dropped(context: LintContext) -> Iterator[Problem]:
    rules = context.target.rules
    sources = {(each.rule, each.winner): each.source for each in reversed(rules.dropped)}
    for (rule, kept), source in sources.items():
        if rule != kept and rule in context.indices:
            lost, other = rules.rules[rule], rules.rules[kept]
            message = f"{named(lost)} gets no entry for {source}, since another rule has that source"
            yield Problem(message, lost, [Note(f"{named(other)} has it, whatever its result", other.span)])
