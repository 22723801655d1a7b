"""Splits an entry that matches any condition code into one entry for each."""

import itertools
from collections.abc import Iterator

from msgspec.structs import replace

from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.rules.walk import walk


def by_condition(rules: RuleSet, entry: Entry) -> list[Entry]:
    """A target's node has only the codes for which it has a meaning. Elsewhere, `cond` is left as it is."""
    sources = _settled(rules, entry.source)
    return [entry] if sources == [entry.source] else [replace(entry, source=each) for each in sources]


def assumed_codes(rules: RuleSet, entry: Entry) -> Iterator[str]:
    """What the split assumes, since a matcher accepts the other codes too."""
    for _, tree in walk(entry.source) if rules.meanings else ():
        for index in range(len(tree.operands)):
            if codes := ", ".join(each.op for each in _codes(rules, tree, index)):
                yield f"the condition of `{tree.op}` is one with a meaning: {codes}"


def _settled(rules: RuleSet, tree: Tree) -> list[Tree]:
    if not tree.operands or not rules.meanings:
        return [tree]
    choices = [
        _codes(rules, tree, index) or _settled(rules, each) for index, each in enumerate(tree.operands)
    ]
    return [replace(tree, operands=each) for each in itertools.product(*choices)]


def _codes(rules: RuleSet, user: Tree, index: int) -> list[Tree]:
    leaf = user.operands[index]
    if {user.kind, leaf.kind} != {Kind.NODE} or rules.operators[leaf.op].opcode != "ISD::CONDCODE":
        return []
    heads = (each.head for each in rules.meanings.get(rules.operators[user.op].opcode, ()))
    listed = (each for head in heads for each in head.operands[index : index + 1] if each.kind is Kind.SYMBOL)
    return [replace(leaf, kind=Kind.SYMBOL, op=code) for code in dict.fromkeys(each.op for each in listed)]
