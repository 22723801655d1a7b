"""Merges plain loads, or stores, of adjacent bytes into one access."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from patsel.legalize.graph import Node, postorder
from patsel.legalize.memory import piece_of
from patsel.legalize.rewriter import Block, Context
from patsel.legalize.words import WORD, as_registers, elements, field, from_words, register_type, words
from patsel.terms import signed

_WIDEST = 64  # In bytes.
_WINDOW = 16  # How many accesses are merged or passed at most.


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


def _may_pass(load: Node, store: Node) -> bool:
    assert load.memory and store.memory
    (base, start), (other, theirs) = _place(load), _place(store)
    is_apart = start >= theirs + _size(store) or theirs >= start + _size(load)
    is_near = abs(start - theirs) <= _WIDEST
    return base is other and load.memory.addrspace == store.memory.addrspace and is_apart and is_near


def _loads_first(context: Context, effects: Sequence[Node]) -> list[Node]:
    """Moves each load before the stores to other bytes near its own, to meet the earlier loads."""
    found: list[Node] = []
    for effect in effects:
        place = len(found)
        while _kind(effect) == "ld" and 0 < place > len(found) - _WINDOW and _kind(found[place - 1]) == "st":
            context.begin()
            if not _may_pass(effect, found[place - 1]):
                break
            place -= 1
            copies = {
                e: context.graph.node(e.op, e.type, *e.args, memory=e.memory) for e in (effect, found[place])
            }
            context.record("reorder", dict(reversed(copies.items())))
        found.insert(place, effect)
    return found


def _pays(access: Node) -> bool:
    """Fields cost an instruction each, unless they are constants or are only put together again."""
    if not _size(access) % 4:
        return True
    if access.op == "st":
        value = access.operands[0]
        is_taken_apart = any(user.op == "srl" for user in value.users)
        return _size(access) > 0 and (value.op in ("imm", "srl") or is_taken_apart)
    return _size(access) > 0 and all(user.op in ("or", "shl") for user in access.users)


def _runs(accesses: Sequence[Node]) -> Iterator[list[Node]]:
    """Accesses each of which starts where the one before it ends."""
    groups: dict[object, list[Node]] = {}
    for each in filter(_pays, accesses):
        if each.memory and (each.memory.extension == "none" or each.op == "st" or each.type == "i32"):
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
    """What replaces each access. The merged one is the graph's only effect. Empty if it has no rule."""
    context.begin()
    graph, first, size = context.graph, run[0], sum(map(_size, run))
    offsets = [_place(each)[1] - _place(first)[1] for each in run]
    straddles = any(
        offset % 4 + _size(each) > 4 and offset % 4 for each, offset in zip(run, offsets, strict=True)
    )
    if (size != 2 and size % 4) or size > _WIDEST or straddles:
        return {}
    assert first.memory
    graph.origin, memory = (
        first.origin,
        piece_of(first.memory, 0, size, "zext" if first.op == "ld" else "anyext"),
    )
    if first.op == "ld":
        whole = graph.node("ld", register_type(size), first.arg, memory=memory)
        found = {
            each: _loaded(each, elements(whole), offset) for each, offset in zip(run, offsets, strict=True)
        }
    else:
        data: list[Node] = []
        for each, offset in zip(run, offsets, strict=True):
            if _size(each) >= 4:
                data += words(context, each.arg)
                continue
            piece = context.facts.frozen(each.arg).resize(8 * _size(each)).resize(WORD, "zext")
            data.append(data.pop() | piece << offset % 4 * 8 if offset % 4 else piece)
        whole = graph.node("st", "", as_registers(data), first.args[1], memory=memory)
        found = dict.fromkeys(run, whole)
    return found if context.selects(whole) else {}


def _loaded(load: Node, data: Sequence[Node], offset: int) -> Node:
    assert load.memory
    if load.memory.extension == "none":
        return from_words(data[offset // 4 :], load.type)
    return field(data, 8 * offset, 8 * _size(load)).resize(WORD, load.memory.extension)


def _merge_run(
    context: Context, accesses: list[Node], order: Mapping[Node, int]
) -> Iterator[tuple[dict[Node, Node], Node]]:
    start = 0
    while len(run := accesses[start : start + _WINDOW]) > 1:
        for count in range(len(run), 1, -1):
            members = sorted(run[:count], key=order.__getitem__)
            # A store may not pass another, which might write the same bytes.
            if members[0].op == "st" and order[members[-1]] - order[members[0]] >= count:
                continue
            if replaced := _merged(context, run[:count]):
                whole = context.graph.effects[0]
                context.record("merge", {each: replaced[each] for each in members})
                yield replaced, whole
                start += count - 1
                break
        start += 1


def merge_accesses(context: Context, block: Block) -> Block:
    block.live()
    block = _merge_all(context, Block(_loads_first(context, block.effects), block.roots), "ld")
    return _merge_all(context, block, "st")


def _merge_all(context: Context, block: Block, op: str) -> Block:
    """A merged access takes the place of the first one. Its operands depend on none of the others."""
    order, effects = block.live(), block.effects
    numbers = {each: number for number, each in enumerate(effects)}
    values: dict[Node, Node] = {}
    places: dict[Node, Node] = {}
    for kind, found in groupby(effects, _kind):
        for run in _runs([*found]) if kind == op else ():
            for replaced, whole in _merge_run(context, run, numbers):
                values |= replaced
                places |= dict.fromkeys(replaced, whole)
    if not values:
        return block
    new: dict[Node, Node] = {}
    for old in order:
        for node in postorder([values.get(old, old)], new):
            context.graph.origin = node.origin
            new[node] = context.graph.with_operands(node, tuple(map(new.__getitem__, node.operands)))
        made = new[old] = new[values.get(old, old)]
        made.name = made.name or old.name
    merged = dict.fromkeys(new[places.get(each, each)] for each in effects)
    return Block([*merged], {name: new[root] for name, root in block.roots.items()})
