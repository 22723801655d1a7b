"""Finds the rules that can carry a form of a ComplexPattern to `llc`, and puts the form in its place."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from patsel.rules.model import Entry, Kind, Tree
from patsel.rules.walk import Path, walk
from patsel.semantics import pseudo
from patsel.semantics.pointers import instances, pointer_types
from patsel.semantics.target import Target


class Host(NamedTuple):
    """An entry that passes all of a ComplexPattern's outputs, unchanged, to one instruction."""

    entry: Entry
    path: Path  # Of the ComplexPattern in the source.
    instruction: str
    slots: tuple[int, ...]  # For each output, its place among the instruction's operands.

    def grafted(self, form: Tree) -> Tree:
        """The source with `form` in the pattern's place, and any value for each other ComplexPattern."""
        taken = {name for _, tree in walk(form) for name in tree.names}

        def graft(tree: Tree, path: Path) -> Tree:
            if path == self.path:
                return form
            if tree.kind is Kind.COMPLEX:
                tree = Tree(Kind.VALUE, types=tree.types, names=(tree, *tree.operands)[:2][-1].names)
            operands = tuple(graft(each, (*path, n)) for n, each in enumerate(tree.operands))
            names = tuple(f"{name}.host" if name in taken else name for name in tree.names)
            return replace(tree, operands=operands, names=names)

        return graft(self.entry.source, ())


def hosts(target: Target, pattern: str, type: str) -> list[Host]:
    """The simplest first, since LLVM has the fewest ways to rewrite those."""
    pointers = pointer_types(target.rules)
    found: dict[object, Host] = {}
    for general in target.complex_models.uses[pattern][type]:
        for entry in instances(general, pointers):
            for host in _hosts_in(target, entry, pattern, type):
                found.setdefault((entry.source, entry.predicates, host.instruction, host.path), host)
    return sorted(found.values(), key=lambda host: _difficulty(target, host))


def _hosts_in(target: Target, entry: Entry, pattern: str, type: str) -> Iterator[Host]:
    parts = list(walk(entry.source))
    uses = Counter(name for _, tree in parts for name in tree.names)
    outputs = [each for _, tree in parts if tree.kind is Kind.COMPLEX for each in tree.operands]
    # A test of the outputs, or a second use of them, would rule out some forms.
    if any(each.guards or not each.names or uses[each.names[0]] > 1 for each in outputs):
        return
    count = target.rules.complex_patterns[pattern].outputs
    for path, tree in parts:
        if (tree.kind, tree.op, tree.types, len(tree.operands)) != (Kind.COMPLEX, pattern, (type,), count):
            continue
        others = (each.op for place, each in parts if each.kind is Kind.COMPLEX and place != path)
        if not all(_takes_a_leaf(target, other) for other in others):
            continue
        for _, made in walk(entry.result):
            if made.kind is Kind.INSTRUCTION and made.op not in pseudo.INSTRUCTIONS:
                places = {o.names[0]: n for n, o in enumerate(made.operands) if o.kind is Kind.VALUE}
                for name in places.keys() & tree.names:  # The pattern's own name stands for its first output.
                    places[tree.operands[0].names[0]] = places[name]
                if all(each.names[0] in places for each in tree.operands):
                    yield Host(entry, path, made.op, tuple(places[each.names[0]] for each in tree.operands))


def _takes_a_leaf(target: Target, pattern: str) -> bool:
    """Whether the pattern matches the plain value that stands in for it."""
    return any(not form.source.operands for form in target.complex_models.finder.explore(pattern, 1).forms)


def _difficulty(target: Target, host: Host) -> tuple[int, ...]:
    source = host.entry.source
    opcodes = [
        target.rules.operators[t.op].opcode for _, t in walk(source) if t.kind is Kind.NODE and t.operands
    ]
    made = sum(tree.kind is Kind.INSTRUCTION for _, tree in walk(host.entry.result))
    # IR has an intrinsic or a generic node as it is. A target's own node is what a combine may make of it.
    own = sum(not each.startswith(("ISD::", "int_")) for each in opcodes)
    special = sum("ATOMIC" in each or "STRICT" in each for each in opcodes)
    intrinsics = sum(each.startswith("int_") for each in opcodes)
    return not source.types, len(opcodes), made, own, special + intrinsics
