"""Takes a value of any type apart into elements, halves or 32-bit words, and puts it together again."""

import functools
import operator
from collections.abc import Sequence

from patsel.legalize.graph import Node
from patsel.legalize.rewriter import Context

WORD = 32


def container(bits: int) -> int:
    """The width of the integer in whose low bits one of `bits` is kept."""
    return max(WORD, 1 << (bits - 1).bit_length())


def element(vector: Node, index: int) -> Node:
    if vector.op == "build_vector" and vector.operands[index].type == vector.scalar:
        return vector.args[index]
    if vector.op == "poison":
        return vector.graph.poison(vector.scalar)
    return vector.graph.node("extractelt", vector.scalar, vector, vector.graph.constant(index, "i32"))


def elements(value: Node) -> list[Node]:
    return [element(value, index) for index in range(value.length)] if value.length else [value]


def pairs(scalars: Sequence[Node]) -> list[Node]:
    """Vectors of two 16-bit values. The last may end with poison."""
    graph = scalars[0].graph
    scalars = [each.as_integer if each.type == "bf16" else each for each in scalars]
    padded = [*scalars, graph.poison(scalars[0].type)]
    return [graph.vector(padded[start : start + 2]) for start in range(0, len(scalars), 2)]


def halves(value: Node) -> tuple[Node, Node]:
    """Of an integer whose width is a power of two, from 64 up. The low one comes first."""
    half = value.bits // 2
    if value.op == "build_pair":
        return value.args[0], value.args[1]
    if (bits := value.constant) is not None:
        return value.graph.constant(bits, f"i{half}"), value.graph.constant(bits >> half, f"i{half}")
    high = element(value.cast("v2i32"), 1) if half == WORD else (value >> half).resize(half)
    return value.resize(half), high


def pair(low: Node, high: Node) -> Node:
    return low.apply("build_pair", high, type=f"i{2 * low.bits}")


def _split(value: Node, extend: str) -> list[Node]:
    """The words of an integer. `extend` fills the last."""
    count = -(-value.bits // WORD)
    found = [value.resize(container(value.bits), extend)]
    while found[0].bits > WORD:
        found = [half for each in found for half in halves(each)]
    return found[:count]


def _join(words: Sequence[Node], bits: int) -> Node:
    found = [*words]
    while len(found) > 1:
        padded = [*found, found[0].like(0)]
        found = [pair(*padded[start : start + 2]) for start in range(0, len(found), 2)]
    return found[0].resize(bits)


def words(context: Context, value: Node) -> list[Node]:
    """The value's bits. Those past its end may be anything.

    Elements that share a word are frozen, or one's poison would spread to the others.
    """
    scalars, frozen = elements(value), context.facts.frozen
    size = scalars[0].bits
    if len(scalars) == 1 or not size % WORD:
        return [word for each in scalars for word in _split(each.as_integer, "anyext")]
    if value.type in ("v2i16", "v2f16"):
        return [frozen(value).cast("i32")]
    if size == 16:
        whole = [frozen(each).cast("i32") for each in pairs(scalars)[: len(scalars) // 2]]
        return whole + _split(scalars[-1].as_integer, "anyext") * (len(scalars) % 2)
    found: list[list[Node]] = [[] for _ in range(-(-value.bits // WORD))]
    for index, each in enumerate(scalars):
        for number, word in enumerate(_split(frozen(each), "zext") if each.op != "poison" else ()):
            place, shift = divmod(index * size + number * WORD, WORD)
            found[place].append(word << shift)
            if shift + min(WORD, size - number * WORD) > WORD:
                found[place + 1].append(word >> WORD - shift)
    zero = context.graph.constant(0, "i32")
    return [functools.reduce(operator.or_, pieces or [zero]) for pieces in found]


def field(words: Sequence[Node], offset: int, bits: int) -> Node:
    """The integer of `bits` that starts at bit `offset`."""
    found = []
    for start in range(offset, offset + bits, WORD):
        place, shift = divmod(start, WORD)
        word = words[place] >> shift
        if shift + min(WORD, offset + bits - start) > WORD:
            word |= words[place + 1] << WORD - shift
        found.append(word)
    return _join(found, bits)


def from_words(words: Sequence[Node], type: str) -> Node:
    graph = words[0].graph
    shape = graph.shape(type)
    if not shape.vector_length:
        return field(words, 0, shape.bits).cast(type)
    size, indices = shape.bits // shape.vector_length, range(shape.vector_length)
    if size != 16:
        return graph.vector([field(words, size * index, size).cast(shape.element) for index in indices])
    twice = "v2f16" if shape.element == "f16" else "v2i16"
    return graph.vector([element(words[i // 2].cast(twice), i % 2).cast(shape.element) for i in indices])


def register_type(size: int) -> str:
    """The type of the words that hold `size` bytes."""
    return "i32" if size <= 4 else f"v{size // 4}i32"


def as_registers(words: Sequence[Node]) -> Node:
    """One word, or a vector of several."""
    return words[0] if len(words) == 1 else words[0].graph.vector(words)
