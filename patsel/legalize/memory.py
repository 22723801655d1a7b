"""An access that no instruction makes becomes the fewest that some do. A narrow one is of an i32."""

from collections.abc import Callable, Iterator, Sequence

from patsel.dag.model import Memory
from patsel.legalize.graph import Node
from patsel.legalize.rewriter import Context
from patsel.legalize.words import WORD, as_registers, elements, field, from_words, register_type, words
from patsel.terms import mask

_SIZES = (64, 32, 16, 12, 8, 4, 2, 1)  # In bytes.


def piece_of(memory: Memory, offset: int, size: int, extension: str) -> Memory:
    """The `mem` of `size` bytes of an access. `extension` is for one that is narrower than a word."""
    align = min(memory.align, offset & -offset) if offset else memory.align
    if size < 4:
        return memory._replace(align=align, type=f"i{8 * size}", extension=extension)
    return memory._replace(align=align, type=register_type(size), extension="none")


def _address(pointer: Node, offset: int) -> Node:
    """No access wraps around the address space."""
    if not offset:
        return pointer
    op, flags = ("ptradd", ("nuw", "inbounds")) if pointer.bits == 64 else ("add", ("nuw",))
    op = op if pointer.graph.has(op) else "add"
    return pointer.graph.node(op, pointer.type, pointer, pointer.like(offset), flags=frozenset(flags))


def _pieces(
    context: Context, total: int, make: Callable[[int, int], Node]
) -> Iterator[tuple[int, int, Node]]:
    """The offset, size and node of each access. It stops early if there is no rule even for a byte."""
    offset, effects = 0, context.graph.effects
    while offset < total:
        for size in (size for size in _SIZES if size <= total - offset and not offset % min(size, 4)):
            if context.selects(made := make(offset, size)):
                yield offset, size, made
                offset += size
                break
            effects.pop()
        else:
            return


def _size(node: Node, memory: Memory) -> int:
    """In bytes, or 0 if the elements don't fill whole ones."""
    shape = node.graph.shape(memory.type)
    return 0 if shape.bits > 1 and shape.bits // (shape.vector_length or 1) % 8 else -(-shape.bits // 8)


def _is_canonical(node: Node, value: Node) -> bool:
    assert node.memory
    return value.type == "i32" if _size(node, node.memory) < 4 else value.type == node.memory.type


def _load(context: Context, node: Node) -> Node | None:
    memory, pointer = node.memory, node.arg
    assert memory
    total = _size(node, memory)

    def make(offset: int, size: int) -> Node:
        piece = piece_of(memory, offset, size, "zext")
        return context.graph.node("ld", register_type(size), _address(pointer, offset), memory=piece)

    found: list[Node] = []
    end = 0
    for offset, size, piece in _pieces(context, total, make):
        found += [found.pop() | piece << offset % 4 * 8] if offset % 4 else elements(piece)
        end = offset + size
    if not total or end < total:
        return None
    value = from_words(found, memory.type)
    if value.type == node.type:
        return value
    return value.apply(memory.extension, type=node.type) if node.shape.kind == "int" else None


def _store(context: Context, node: Node) -> Node | None:
    memory, (value, pointer) = node.memory, node.args
    assert memory
    total = _size(node, memory)
    if not total or (value.type != memory.type and value.shape.kind != "int"):
        return None
    value = value if value.type == memory.type else value.apply("trunc", type=memory.type)
    data: Sequence[Node] = [value.resize(WORD, "zext")] if value.type == "i1" else words(context, value)

    def make(offset: int, size: int) -> Node:
        place, byte = divmod(offset, 4)
        stored = data[place] >> 8 * byte if size < 4 else as_registers(data[place : place + size // 4])
        piece = piece_of(memory, offset, size, "anyext")
        return context.graph.node("st", "", stored, _address(pointer, offset), memory=piece)

    made = [*_pieces(context, total, make)]
    return made[-1][2] if sum(size for _, size, _ in made) == total else None


def _narrow_load(context: Context, node: Node) -> Node | None:
    return None if _is_canonical(node, node) else _load(context, node)


def _narrow_store(context: Context, node: Node) -> Node | None:
    return None if _is_canonical(node, node.operands[0]) else _store(context, node)


def _sign_extending_load(context: Context, node: Node) -> Node | None:
    memory = node.memory
    if not memory or memory.extension != "zext" or node.type != "i32":
        return None
    kinds = {each.operands[1].type if each.op == "sext_inreg" else each.op for each in node.users}
    if kinds != {memory.type}:
        return None
    load = context.graph.node(node.op, "i32", node.arg, memory=memory._replace(extension="sext"))
    return load & mask(context.graph.shape(memory.type).bits)


def _atomic_load(context: Context, node: Node) -> Node | None:
    memory = node.memory
    assert memory
    if node.type != memory.type or node.type in ("i32", "i64") or node.bits not in (8, 16, 32, 64):
        return None
    memory = memory._replace(type=f"i{node.bits}", extension="zext" if node.bits < WORD else "none")
    loaded = context.graph.node(node.op, f"i{max(node.bits, WORD)}", node.arg, memory=memory)
    return field(words(context, loaded), 0, node.bits).cast(node.type)


def _atomic_store(context: Context, node: Node) -> Node | None:
    memory, (value, pointer) = node.memory, node.args
    assert memory
    if value.type != memory.type or not value.is_integer or value.bits not in (8, 16):
        return None
    return context.graph.node(
        node.op, "", value.resize(WORD), pointer, memory=memory._replace(extension="anyext")
    )


ALWAYS = {
    "ld": [_narrow_load, _sign_extending_load],
    "st": [_narrow_store],
    "atomic_load": [_atomic_load, _sign_extending_load],
    "atomic_store": [_atomic_store],
}
IF_STUCK = {"ld": [_load], "st": [_store]}
