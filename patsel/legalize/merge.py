"""Merges plain loads, or stores, of adjacent words into one access."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from patsel.legalize.graph import Node, postorder
from patsel.legalize.memory import piece_of
from patsel.legalize.rewriter import Block, Context
from patsel.legalize.words import register_type, as_registers, elements, from_words, words
from patsel.terms import signed

_WIDEST = 64  # In bytes.


def _place(access: Node) -> tuple[Node, int]:
    """The base of its address, and the constant that is added."""
    pointer = access.args[-1]
    found = pointer.by_constant("add", "ptradd")
    return (found[0], signed(found[1], pointer.bits)) if found else (pointer, 0)


def _size(access: Node) -> int:
    return access.graph.shape(access.memory.type).bits // 8 if access.memory else 0


def _kind(access: Node) -> str:
    """Accesses of one kind that follow each other may be merged. "" for one that stays as it is."""
    is_plain = access.op in ("ld", "st") and access.memory is not None and not access.memory.volatile
    return access.op if is_plain else ""


def _runs(accesses: Sequence[Node]) -> Iterator[list[Node]]:
    """Accesses of whole words, each of which starts where the one before it ends."""
    groups: dict[object, list[Node]] = {}
    for each in accesses:
        if each.memory and each.memory.extension == "none" and not _size(each) % 4:
            key = _place(each)[0], each.memory.addrspace, each.memory.invariant
            groups.setdefault(key, []).append(each)
    for group in groups.values():
        run: list[Node] = []
        for each in sorted(group, key=lambda access: _place(access)[1]):
            if run and _place(run[-1])[1] + _size(run[-1]) != _place(each)[1]:
                yield run
                run = []
            run.append(each)
        yield run


def _merged(context: Context, run: Sequence[Node]) -> dict[Node, Node]:
    """What replaces each access, with the merged one first among the graph's effects. Empty if it has no rule."""
    context.begin()
    graph, first, size = context.graph, run[0], sum(map(_size, run))
    assert first.memory
    for each in run:
        _place(each)  # The proof must see the addresses.
    graph.origin, memory = first.origin, piece_of(first.memory, 0, size, "none")
    if first.op == "st":
        data = as_registers([word for each in run for word in words(context, each.arg)])
        whole = graph.node("st", "", data, first.args[1], memory=memory)
        return dict.fromkeys(run, whole) if context.selects(whole) else {}
    whole = graph.node("ld", register_type(size), first.arg, memory=memory)
    if not context.selects(whole):
        return {}
    loaded = iter(elements(whole))
    return {each: from_words([next(loaded) for _ in range(_size(each) // 4)], each.type) for each in run}


def _merge_run(
    context: Context, run: list[Node], order: Sequence[Node]
) -> Iterator[tuple[dict[Node, Node], Node]]:
    while len(run) > 1:
        counts = [n for n in range(2, min(len(run), _WIDEST // 4) + 1) if sum(map(_size, run[:n])) <= _WIDEST]
        for count in reversed(counts):
            members = sorted(run[:count], key=order.index)
            start = order.index(members[0])
            # A store may not pass another, which might write the same bytes.
            if members[0].op == "st" and members != order[start : start + count]:
                continue
            if replaced := _merged(context, run[:count]):
                whole = context.graph.effects[0]
                context.record("merge", {each: replaced[each] for each in members})
                yield replaced, whole
                run = run[count - 1 :]
                break
        run = run[1:]


def merge_accesses(context: Context, block: Block) -> Block:
    """The merged access takes the place of the first one. Its operands depend on none of the others."""
    order = block.live()
    values: dict[Node, Node] = {}
    places: dict[Node, Node] = {}
    for kind, found in groupby(block.effects, _kind):
        accesses = [*found]
        for run in _runs(accesses) if kind else ():
            for replaced, whole in _merge_run(context, run, accesses):
                values |= replaced
                places |= dict.fromkeys(replaced, whole)
    if not values:
        return block
    new: dict[Node, Node] = {}
    for old in order:
        for node in postorder([values.get(old, old)], new):
            context.graph.origin = node.origin
            new[node] = context.graph.with_operands(node, tuple(map(new.__getitem__, node.operands)))
            new[node].name = new[node].name or node.name
        new[old] = new[values.get(old, old)]
    effects = dict.fromkeys(new[places.get(each, each)] for each in block.effects)
    return Block([*effects], {name: new[root] for name, root in block.roots.items()})
