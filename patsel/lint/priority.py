"""Lints on the order of rules: shadowed rules and dropped variants."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from patsel.diagnostics import Note
from patsel.lint.context import LintContext, Problem
from patsel.search.dag_search import DagSearch, MatchConditions, has_shape
from patsel.search.plan_sets import sifted
from patsel.verify.finding import named

_ENTRIES_TRIED = 3  # How many entries of a shadowed rule are searched for a witness.
_MOST_NAMED = 10  # Of the rules that shadow one together. To find all would be quadratic.

_Lost: TypeAlias = tuple[tuple[str, int], MatchConditions]  # With the plan's opcode and number.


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
        if rule not in partly_planned and (lost := _lost_entries(search, rule, places)):
            yield _shadowed_problem(context, rule, lost)
    # An entry that exactly repeats an earlier one never reaches the matcher, so the loop above misses it.
    planned = {entry.rule for entry in rules.entries}
    for index in sorted({entry.rule for entry in rules.repeats if entry.rule in context.indices} - planned):
        repeat = rules.rules[index]
        yield Problem(f"{named(repeat)} is never picked: an earlier rule is the same", repeat)


def _lost_entries(search: DagSearch, rule: int, places: Sequence[tuple[str, int]]) -> list[_Lost]:
    """The rule's entries that can match, if other rules take all that they match."""
    lost: list[_Lost] = []
    for number, place in enumerate(places, 1):
        conditions = search.match_conditions(*place)
        # Losing to an earlier entry of the same rule isn't shadowing.
        conditions.rivals &= ~conditions.index.of_rule[rule]
        if not (conditions.rivals or lost or number < len(places)) or not search.never(conditions.wins):
            return []
        if not search.never(conditions.matches):
            lost.append((place, conditions))
    return lost


def _shadowed_problem(context: LintContext, rule: int, lost: Sequence[_Lost]) -> Problem:
    search, rules = context.search, context.target.rules.rules
    shown = ((found, each) for place, each in lost[:_ENTRIES_TRIED] if (found := search.matching(*place)))
    witness, conditions = next(shown, (None, lost[0][1]))
    matches, any_of = conditions.matches, conditions.any_of
    covering = sifted(conditions.rivals, lambda plans: search.never(matches & ~any_of(plans)))
    overlapping = sifted(conditions.rivals, lambda plans: not search.never(matches & any_of(plans)))
    alone = next(covering, None)
    winners = overlapping if alone is None else [alone]
    first: dict[int, None] = {}
    for number in winners:
        first[conditions.index.plans[number].entry.rule] = None
        if len(first) > _MOST_NAMED:
            break
    notes = [Note(f"{named(rules[each])} is tried first", rules[each].span) for each in first]
    if len(first) > _MOST_NAMED:
        notes[-1] = Note("so are more rules")
    who = "an earlier rule matches" if len(first) == 1 else "earlier rules match"
    message = f"{named(rules[rule])} is never picked: {who} all that it does"
    return Problem(message, rules[rule], notes, witness)


def dropped(context: LintContext) -> Iterator[Problem]:
    rules = context.target.rules
    sources = {(each.rule, each.winner): each.source for each in reversed(rules.dropped)}
    for (rule, kept), source in sources.items():
        if rule != kept and rule in context.indices:
            lost, other = rules.rules[rule], rules.rules[kept]
            message = f"{named(lost)} gets no entry for {source}, since another rule has that source"
            yield Problem(message, lost, [Note(f"{named(other)} has it, whatever its result", other.span)])
