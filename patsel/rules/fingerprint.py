"""Compares two versions of a rule set by everything that a verdict depends on, ignoring source locations."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter

from msgspec.structs import replace

from patsel.diagnostics import Span
from patsel.rules.model import Entry, GuardCall, Kind, RuleSet, Tree
from patsel.rules.walk import walk

_NOWHERE = Span("", 0)
_GLOBAL_INPUTS = attrgetter(
    "target",
    "endianness",
    "pointer_types",
    "ordering_pass",
    "fenced_atomics",
    "implied_orderings",
    "users_guards",
    "extends_atomics",
    "invariants",
    "unread_functions",
    "cleared_around",
    "nan_boxed",
    "has_encodings",
)
# `of_trees` reads none of these.
_RULES_THEMSELVES = {
    *("rules", "entries", "repeats", "dropped", "mir_rules", "global_isel", "messages"),
    *("asm_strings", "unused_instructions", "unused_predicates"),
}
# An entry that names one of these has it in the table, so one that only one side has is in no common entry.
_PLACED_TABLES = {"instructions", "guards", "transforms", "predicates", "complex_patterns"}


def changed(old: RuleSet, new: RuleSet) -> set[int]:
    """Return the rules of `new` that `old` lacks, or has with other instructions, nodes or meanings."""
    if _GLOBAL_INPUTS(old) != _GLOBAL_INPUTS(new):
        return set(range(len(new.rules)))

    @functools.cache
    def is_redefined(kind: Kind, op: str, types: tuple[str, ...], guards: tuple[GuardCall, ...]) -> bool:
        node = Tree(kind, op, types, guards=guards)
        return {*of_trees(old, [node])} != {*of_trees(new, [node])}

    @functools.cache
    def has_redefined(tree: Tree) -> bool:
        return is_redefined(tree.kind, tree.op, tree.types, tree.guards) or any(
            map(has_redefined, tree.operands)
        )

    @functools.cache
    def is_retested(predicates: tuple[str, ...]) -> bool:
        return any(old.predicates[name].code != new.predicates[name].code for name in predicates)

    before, after, may_be_redefined = _entries(old), _entries(new), not define_alike(old, new)
    found = set()
    for index, rule in enumerate(new.rules):
        earlier, entries = before.get(rule.id), after[rule.id]
        if earlier != entries and (earlier is None or {*earlier} != {*entries}):
            found.add(index)
            continue
        for entry in entries if may_be_redefined else ():
            if is_retested(entry.predicates) or has_redefined(entry.source) or has_redefined(entry.result):
                found.add(index)
    return found


def define_alike(old: RuleSet, new: RuleSet) -> bool:
    """Whether they differ in nothing but their rules, and in what only some of those name."""
    for field in {*RuleSet.__struct_fields__} - _RULES_THEMSELVES:
        before, after = getattr(old, field), getattr(new, field)
        if field in _PLACED_TABLES:
            pairs = ((item, after.get(name, item)) for name, item in before.items())
            if not all(a == b or replace(a, span=b.span) == b for a, b in pairs):
                return False
        elif before != after:
            return False
    return True


def competing(old: RuleSet, new: RuleSet, differing: Collection[int]) -> set[int]:
    """Return the rules of `new` that share a root opcode with a removed, reordered or `differing` rule."""
    before, found = _by_root(old), set()
    for root, indices in _by_root(new).items():
        unchanged = [new.rules[index].id for index in indices if index not in differing]
        if unchanged != [old.rules[index].id for index in before.get(root, ())]:
            found.update(indices)
    return found


def sharing_roots(rules: RuleSet, indices: Collection[int]) -> set[int]:
    """These rules, and those that may compete with one of them for a node."""
    return {*indices} | with_roots(rules, roots(rules, indices))


def roots(rules: RuleSet, indices: Collection[int]) -> set[str]:
    """The opcodes that these rules may match at their roots."""
    return {
        root
        for entry in (*rules.entries, *rules.repeats)
        if entry.rule in indices
        for root in _roots(rules, entry)
    }


def with_roots(rules: RuleSet, opcodes: set[str]) -> set[int]:
    return {
        entry.rule
        for entry in (*rules.entries, *rules.repeats)
        if not opcodes.isdisjoint(_roots(rules, entry))
    }


def _roots(rules: RuleSet, entry: Entry) -> tuple[str, ...]:
    root = entry.source
    if root.kind is Kind.COMPLEX:
        return rules.complex_patterns[root.op].roots
    return (rules.operators[root.op].opcode if root.kind is Kind.NODE else "ISD::Constant",)


def _by_root(rules: RuleSet) -> dict[str, list[int]]:
    """Map each root opcode to the rule of each of its entries, in priority order."""
    found = defaultdict(list)
    for entry in rules.entries:
        if entry.source.kind is Kind.NODE:
            found[rules.operators[entry.source.op].opcode].append(entry.rule)
    return found


def _entries(rules: RuleSet) -> dict[str, list[Entry]]:
    """By rule id, its entries without their places."""
    found: list[list[Entry]] = [[] for _ in rules.rules]
    for entry in (*rules.entries, *rules.repeats):
        found[entry.rule].append(_unranked(entry))
    return {rule.id: entries for rule, entries in zip(rules.rules, found, strict=True)}


def _unranked(entry: Entry) -> Entry:
    return replace(entry, rule=0, rank=())


def of_entry(rules: RuleSet, entry: Entry) -> Iterator[object]:
    yield _unranked(entry), tuple([rules.predicates[name].code for name in entry.predicates])
    yield from of_trees(rules, [entry.source, entry.result])


def of_trees(rules: RuleSet, trees: Iterable[Tree]) -> Iterator[object]:
    """All that these trees name, and all that the meanings of those things name."""
    pending, seen = [*trees], set()
    while pending:
        for _, tree in walk(pending.pop()):
            yield from _named_by(rules, tree)
            key = rules.operators[tree.op].opcode if tree.op in rules.operators else tree.op
            for meaning in rules.meanings.get(key, ()) if key not in seen else ():
                yield replace(meaning, span=_NOWHERE)
                pending += [*meaning.head.operands, meaning.body]
            for order, each in enumerate(rules.alternatives.get(key, ()) if key not in seen else ()):
                yield order, each.entry
                yield from ((name, rules.predicates[name].code) for name in each.entry.predicates)
                pending += [each.entry.source, each.entry.result]
            seen.add(key)


def _named_by(rules: RuleSet, tree: Tree) -> Iterator[object]:
    yield from (replace(rules.guards[call.name], span=_NOWHERE) for call in tree.guards)
    yield from map(rules.types.get, tree.types)
    match tree.kind:
        case Kind.NODE:
            yield rules.operators.get(tree.op)
        case Kind.SYMBOL:
            yield rules.register_classes.get(tree.op), rules.subregisters.get(tree.op)
        case Kind.REGISTER:
            yield tree.op, rules.hardwired.get(tree.op)
        case Kind.COMPLEX:
            yield replace(rules.complex_patterns[tree.op], span=_NOWHERE)
        case Kind.TRANSFORM:
            yield replace(rules.transforms[tree.op], span=_NOWHERE)
        case Kind.INSTRUCTION:
            instruction = rules.instructions[tree.op]
            yield replace(instruction, span=_NOWHERE)
            yield from ((name, rules.predicates[name].code) for name in instruction.predicates)
            for operand in (*instruction.outputs, *instruction.inputs):
                yield rules.register_classes.get(operand.register_class)
                yield operand.record, rules.immediate_fields.get(operand.record)
                yield operand.record, rules.operand_types.get(operand.record)
