"""Finds the rules of an earlier version that differ from today's only in how they name a register class.

A `RegisterOperand` in a pattern stands for its class, so a change from one to the other changes no rule.
"""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from patsel.rules import fingerprint
from patsel.rules.model import Entry, Kind, RuleSet, Tree


def as_spelled_today(old: RuleSet, new: RuleSet) -> RuleSet:
    """`old`, with today's ids and entries for those rules. They then count as unchanged."""
    removed, added = _only_in(old, new), _only_in(new, old)
    if not (removed and added):
        return old
    before, after = _classes(old), _classes(new)
    successors = defaultdict(list)
    for index, entries in added.items():
        successors[_content(new, index, entries, after)].append(index)
    rules, respelled = [*old.rules], {}
    for index, entries in removed.items():
        if waiting := successors[_content(old, index, entries, before)]:
            successor = waiting.pop(0)
            rules[index] = replace(rules[index], id=new.rules[successor].id)
            for entry, today in zip(entries, added[successor], strict=True):
                respelled[entry] = replace(entry, source=today.source, result=today.result)

    def updated(entries: list[Entry]) -> list[Entry]:
        return [respelled.get(each, each) if each.rule in removed else each for each in entries]

    return replace(old, rules=rules, entries=updated(old.entries), repeats=updated(old.repeats))


def _only_in(rules: RuleSet, other: RuleSet) -> dict[int, list[Entry]]:
    """The entries of each rule whose id `other` lacks."""
    ids, found = {rule.id for rule in other.rules}, defaultdict(list)
    for entry in (*rules.entries, *rules.repeats):
        if rules.rules[entry.rule].id not in ids:
            found[entry.rule].append(entry)
    return dict(sorted(found.items()))


def _classes(rules: RuleSet) -> dict[str, str]:
    operands = (operand for each in rules.instructions.values() for operand in (*each.inputs, *each.outputs))
    return {operand.record: operand.register_class for operand in operands if operand.register_class}


def _content(rules: RuleSet, index: int, entries: list[Entry], classes: Mapping[str, str]) -> object:
    def by_class(tree: Tree) -> Tree:
        op = classes.get(tree.op, tree.op) if tree.kind is Kind.VALUE else tree.op
        return replace(tree, op=op, operands=tuple(map(by_class, tree.operands)))

    plain = (replace(each, source=by_class(each.source), result=by_class(each.result)) for each in entries)
    return rules.rules[index].trusted, *(frozenset(fingerprint.of_entry(rules, each)) for each in plain)
