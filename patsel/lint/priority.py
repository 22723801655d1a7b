"""Rules that lose to others: always, or only by their place in the files."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from patsel.diagnostics import Note
from patsel.lint.finding import Found, Subject
from patsel.matcher.plan import Choice, Plan
from patsel.rules.model import Kind, Tree
from patsel.search.search import Contest, Search, has_shape, rule_of
from patsel.verify.finding import Witness, named

_PAIRS_TRIED = 3  # Of the entries of two rules.
_DETAIL = {Kind.COMPLEX: 1, Kind.NODE: 2, Kind.INT: 3, Kind.SYMBOL: 3}


def _entries_by_rule(search: Search) -> dict[int, list[tuple[str, int]]]:
    found: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for opcode in search.matcher.opcodes:
        for number, plan in enumerate(search.matcher.plans(opcode)):
            if has_shape(plan):
                found[rule_of(plan)].append((opcode, number))
    return dict(sorted(found.items()))


def shadowed(subject: Subject) -> Iterator[Found]:
    search, rules = subject.search, subject.target.rules
    partly_planned = {rule for rule, _ in search.matcher.refused}
    for rule, places in _entries_by_rule(search).items():
        lost = []
        for place in places if rule not in partly_planned else ():
            contest = search.contest(*place)
            # Its own earlier entries are judged in their turn.
            contest.earlier[:] = [pair for pair in contest.earlier if rule_of(pair[1]) != rule]
            if not search.never(contest.wins):
                break
            if not search.never(contest.matches):
                lost.append((place, contest))
        else:
            if lost:
                yield _shadow(subject, rule, lost)
    # The matcher has no entry that would test and emit what an earlier one does.
    planned = {entry.rule for entry in rules.entries}
    for rule in sorted({entry.rule for entry in rules.repeats} - planned):
        yield Found(
            f"{named(rules.rules[rule])} is never picked: an earlier rule is the same", rules.rules[rule]
        )


def _shadow(subject: Subject, rule: int, lost: Sequence[tuple[tuple[str, int], Contest]]) -> Found:
    search, rules = subject.search, subject.target.rules.rules
    shown = ((found, each) for place, each in lost[:_PAIRS_TRIED] if (found := search.matching(*place)))
    witness, contest = next(shown, (None, lost[0][1]))
    winners = [pair for pair in contest.earlier if not search.never(contest.matches & pair[0])]
    alone = next((pair for pair in winners if search.never(contest.matches & ~pair[0])), None)
    first = dict.fromkeys(rule_of(plan) for _, plan in ([alone] if alone else winners))
    notes = [Note(f"{named(rules[each])} is tried first", rules[each].span) for each in first]
    who = "an earlier rule matches" if len(first) == 1 else "earlier rules match"
    message = f"{named(rules[rule])} is never picked: {who} all that it does"
    return Found(message, rules[rule], notes, witness)


def ambiguous(subject: Subject) -> Iterator[Found]:
    search, rules = subject.search, subject.target.rules.rules
    reported: set[int] = set()
    for opcode in search.matcher.opcodes:
        plans = search.matcher.plans(opcode)
        for _, level in itertools.groupby(enumerate(plans), lambda pair: pair[1].entry.rank[:-1]):
            for (winner, loser), pairs in _overlaps(
                plans, [n for n, plan in level if has_shape(plan)]
            ).items():
                tried = (_both(search, opcode, *pair) for pair in pairs if loser not in reported)
                if found := next(filter(None, tried), None):
                    witness, why = found
                    reported.add(loser)
                    names = f"{named(rules[loser])} and {named(rules[winner])}"
                    message = f"{names} match the same DAG at equal priority, with different results"
                    note = Note(f"{named(rules[winner])} wins there, {why}", rules[winner].span)
                    yield Found(message, rules[loser], [note], witness)


def _overlaps(plans: Sequence[Plan], level: Sequence[int]) -> dict[tuple[int, int], list[tuple[int, int]]]:
    """By their rules, some pairs of entries that no test tells apart."""
    running: dict[object, int] = defaultdict(int)
    expecting: dict[object, int] = defaultdict(int)
    of_rule: dict[int, int] = defaultdict(int)
    found: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
    for position, number in enumerate(level):
        plan, bit = plans[number], 1 << position
        rivals = bit - 1 & ~of_rule[rule_of(plan)]
        of_rule[rule_of(plan)] |= bit
        for pair in plan.tests.items():
            rivals &= expecting[pair] | ~running[pair[0]]
            running[pair[0]] |= bit
            expecting[pair] |= bit
        while rivals:
            other = level[(rivals & -rivals).bit_length() - 1]
            rivals &= rivals - 1
            pairs = found[rule_of(plans[other]), rule_of(plan)]
            if len(pairs) < _PAIRS_TRIED and _result(plans[other]) != _result(plan):
                pairs.append((other, number))
    return found


def _result(plan: Plan) -> object:
    assert isinstance(plan.leaf, Choice)
    return plan.leaf.action._replace(inputs=()), plan.leaf.inputs


def _both(search: Search, opcode: str, first: int, second: int) -> tuple[Witness, str] | None:
    """A DAG at which the second entry loses to the first, and why it does."""
    plans = search.matcher.plans(opcode)
    if not search.enabled_on(plans[first]) & search.enabled_on(plans[second]):
        return None
    for symbolic in search.sketches(_merged(plans[first].entry.source, plans[second].entry.source)):
        contest = search.contest(opcode, first, symbolic)
        found = search.witness(
            symbolic,
            contest.wins & contest.reach.holds(plans[second].tests),
            lambda run: run(plans[first]) and run(plans[second]) and not any(map(run, plans[:first])),
        )
        if found:
            alike = plans[first].entry.rank == plans[second].entry.rank
            return found, "by its place alone" if alike else "since a written form goes before a variant"
    return None


def _merged(a: Tree, b: Tree) -> Tree:
    """A shape that both may match. Their tests have shown that their opcodes agree."""

    def renamed(tree: Tree) -> Tree:
        return replace(
            tree, names=tuple(f"{n}'" for n in tree.names), operands=tuple(map(renamed, tree.operands))
        )

    def join(a: Tree, b: Tree) -> Tree:
        richer = max(a, b, key=lambda tree: _DETAIL.get(tree.kind, 0))
        both = a.kind is b.kind is Kind.NODE and len(a.operands) == len(b.operands)
        operands = tuple(map(join, a.operands, b.operands)) if both else richer.operands
        return replace(richer, operands=operands, names=a.names + b.names)

    return join(a, renamed(b))


def dropped(subject: Subject) -> Iterator[Found]:
    rules = subject.target.rules
    for (rule, kept), source in {
        (each.rule, each.kept): each.source for each in reversed(rules.dropped)
    }.items():
        if rule != kept:
            lost, other = rules.rules[rule], rules.rules[kept]
            message = f"{named(lost)} gets no entry for {source}, since another rule has that source"
            yield Found(message, lost, [Note(f"{named(other)} has it, whatever its result", other.span)])
