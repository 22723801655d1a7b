"""A rule set in the form that the cache stores. A tree or a span that many share is listed once."""

from msgspec import Struct
from msgspec.structs import replace

from patsel.diagnostics import Span
from patsel.rules.model import Entry, Kind, Rule, RuleSet, Tree

_NO_TREE = Tree(Kind.VALUE)
_NO_SPAN = Span("", 0)

_PackedEntry = tuple[Entry, int, int]  # With the numbers of its source and of its result.


class PackedRules(Struct, array_like=True):
    trees: list[tuple[Tree, list[int]]]  # Each with the numbers of its operands, which come before it.
    entries: list[_PackedEntry]
    repeats: list[_PackedEntry]
    spans: list[Span]
    rules: list[tuple[Rule, list[int]]]  # With the numbers of its own span and then of its `defm`s'.
    rest: RuleSet


def pack(rules: RuleSet) -> PackedRules:
    trees: list[tuple[Tree, list[int]]] = []
    numbers: dict[Tree, int] = {}

    def number(tree: Tree) -> int:
        found = numbers.get(tree)
        if found is None:
            operands = [numbers.get(each) or number(each) for each in tree.operands]
            found = numbers[tree] = len(trees)
            trees.append((replace(tree, operands=()) if operands else tree, operands))
        return found

    entries, repeats = (
        [(replace(e, source=_NO_TREE, result=_NO_TREE), number(e.source), number(e.result)) for e in listed]
        for listed in (rules.entries, rules.repeats)
    )
    spans: dict[Span, int] = {}
    placed = [
        (
            replace(rule, span=_NO_SPAN, instantiated_at=()),
            [spans.setdefault(span, len(spans)) for span in (rule.span, *rule.instantiated_at)],
        )
        for rule in rules.rules
    ]
    rest = replace(rules, rules=[], entries=[], repeats=[])
    return PackedRules(trees, entries, repeats, [*spans], placed, rest)


def unpack(packed: PackedRules) -> RuleSet:
    trees: list[Tree] = []
    for tree, operands in packed.trees:
        trees.append(replace(tree, operands=tuple(map(trees.__getitem__, operands))) if operands else tree)
    entries, repeats = (
        [replace(entry, source=trees[source], result=trees[result]) for entry, source, result in listed]
        for listed in (packed.entries, packed.repeats)
    )
    span = packed.spans.__getitem__
    rules = [
        replace(rule, span=span(numbers[0]), instantiated_at=tuple(map(span, numbers[1:])))
        for rule, numbers in packed.rules
    ]
    return replace(packed.rest, rules=rules, entries=entries, repeats=repeats)
