"""Splits arguments and roots into parts whose types registers hold."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from patsel.dag.parts import Part
from patsel.dag.vocabulary import DagType
from patsel.legalize.graph import Node
from patsel.legalize.rewriter import Context
from patsel.legalize.words import WORD, as_registers, elements, from_words, pairs, words


class Passing(Enum):
    AS_GIVEN = auto()  # Packed into words. An i1 is a condition.
    IN_MEMORY = auto()  # Packed into words, an i1 too.
    BY_ELEMENT = auto()  # Each element starts a word, except that two of 16 bits share one.


def _runs(context: Context, offset: int, bits: int) -> Iterator[tuple[str, int, int]]:
    """The type, offset and width of each of the fewest groups of words that hold these bits."""
    while bits > 0:
        count = next(n for n in range(-(-bits // WORD), 0, -1) if n == 1 or context.is_legal(f"v{n}i32"))
        yield f"v{count}i32" if count > 1 else "i32", offset, min(bits, count * WORD)
        offset, bits = offset + count * WORD, bits - count * WORD


def parts_of(context: Context, name: str, shape: DagType, passing: Passing) -> tuple[Part, ...]:
    """Empty if the value stays whole."""
    if not shape.bits or (context.is_legal(shape.name) and (shape.bits > 1 or passing is Passing.AS_GIVEN)):
        return ()
    size = shape.bits // (shape.vector_length or 1)
    if passing is not Passing.BY_ELEMENT or size == 16 or not size % WORD:
        size = shape.bits
    found = [run for start in range(0, shape.bits, size) for run in _runs(context, start, size)]
    return tuple(Part(f"{name}.{n}" if len(found) > 1 else name, *run) for n, run in enumerate(found))


def _is_packed(parts: Sequence[Part]) -> bool:
    return all(not part.bits % WORD for part in parts[:-1])


def joined_argument(type: str, parts: Sequence[Part], given: Sequence[Node]) -> Node:
    """The value whose `parts` are `given`."""
    found, graph = [word for each in given for word in elements(each)], given[0].graph
    if _is_packed(parts):
        return from_words(found, type)
    shape = graph.shape(type)
    step = len(found) // shape.vector_length
    return graph.vector([from_words(found[n : n + step], shape.element) for n in range(0, len(found), step)])


def split_root(context: Context, value: Node, parts: Sequence[Part]) -> list[tuple[Part, Node]]:
    """16-bit elements go in pairs, which needn't be frozen since each has its own poison."""
    scalars = elements(value)
    if len(scalars) > 1 and scalars[0].bits == 16:
        stem, starts = parts[0].name.removesuffix(".0" * (len(parts) > 1)), range(0, value.bits, WORD)
        return [
            (
                Part(
                    f"{stem}.{n}" if len(starts) > 1 else stem,
                    each.type,
                    start,
                    min(WORD, value.bits - start),
                ),
                each,
            )
            for n, (start, each) in enumerate(zip(starts, pairs(scalars), strict=True))
        ]
    found = (word for each in ([value] if _is_packed(parts) else scalars) for word in words(context, each))
    return [(part, as_registers([next(found) for _ in range(-(-part.bits // WORD))])) for part in parts]
