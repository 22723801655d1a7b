"""`alloca`, loads and stores, and the intrinsics that copy or fill memory."""

from collections.abc import Iterator

from patsel.dag.builder import Value
from patsel.dag.ir import printed
from patsel.dag.ir.context import Step, Translation
from patsel.dag.ir.emitter import Emitter, leaves
from patsel.dag.ir.places import Place
from patsel.dag.ir.regions import OFFSET, Slot
from patsel.dag.vocabulary import Mistake

_LONGEST = 256  # In bytes. All that is copied is in registers at once.


def _allocate(step: Step) -> Value:
    type, count = step.instruction.indexed, step.emit.number(step.operand(0))
    if type is None or type.kind == "other" or count is None:
        raise Mistake("an `alloca` needs a constant size")
    align = int(step.words[step.words.index("align") + 1])
    step.derived = Slot(step.emit, f"`%{step.instruction.name}`", type.size * count, align)
    return step.emit.bits(0, OFFSET)


def in_memory(emit: Emitter, type: str) -> str:
    """Elements that aren't whole bytes are packed into an integer, whose padding LLVM makes 0."""
    return type if type == "i1" or not emit.width(type) % 8 else f"i{-(-emit.type(type).bits // 8) * 8}"


def as_stored(emit: Emitter, value: Value) -> Value:
    stored = in_memory(emit, value.type)
    return value if stored == value.type else emit.resize(emit.as_integer(value), stored)


def _load(step: Step) -> list[Value]:
    emit, place, found = step.emit, Place.of(step, 0), []
    for leaf, offset in leaves(step.instruction.type):
        value = place.after(offset).load(in_memory(emit, leaf.name))
        if value.type != leaf.name:
            value = emit.cast(emit.resize(value, f"i{emit.type(leaf.name).bits}"), leaf.name)
        found.append(value)
    return found


def _store(step: Step) -> list[Value]:
    emit, place = step.emit, Place.of(step, 1)
    for value, (_, offset) in zip(step.members(0), leaves(step.instruction.operands[0].type), strict=True):
        value = as_stored(emit, value)
        place.after(offset).store(emit.as_integer(value) if place.is_atomic else value)
    return []


def _argument_place(step: Step, number: int) -> Place:
    words = printed.split(printed.arguments(step.instruction.text)[number], " ")
    align = int(words[words.index("align") + 1]) if "align" in words else 1
    return Place.at(step, number, align, bool(step.emit.number(step.operand(3))))


def _pieces(step: Step, *places: Place) -> Iterator[tuple[str, int]]:
    """The type and the offset of each access. A slot is copied in bytes, since any of them may be poison."""
    length = step.emit.number(step.operand(2))
    if length is None or length > _LONGEST:
        raise Mistake(f"this needs a loop, unless its length is a constant of at most {_LONGEST}")
    start = 0
    for size in (1,) if any(isinstance(each.region, Slot) for each in places) else (4, 2, 1):
        if count := (length - start) // size:
            yield f"v{count}i{8 * size}" if count > 1 else f"i{8 * size}", start
        start += count * size


def _copy(step: Step) -> list[Value]:
    """All loads come first, so the two may overlap."""
    to, source = _argument_place(step, 0), _argument_place(step, 1)
    loaded = [(source.after(offset).load(type), offset) for type, offset in _pieces(step, to, source)]
    for value, offset in loaded:
        to.after(offset).store(value)
    return []


def _fill(step: Step) -> list[Value]:
    emit, to, byte = step.emit, _argument_place(step, 0), step.operand(1)
    for type, offset in _pieces(step, to):
        scalar, ones = emit.scalar_of(type), (1 << emit.width(type)) // 255
        if (number := emit.number(byte)) is not None:
            value = emit.bits(number * ones, scalar)
        else:
            value = emit.node("mul", emit.resize(byte, scalar), emit.bits(ones, scalar)) if ones > 1 else byte
        to.after(offset).store(emit.splat(value, type))
    return []


ACCESSES: dict[str, Translation] = {"alloca": _allocate, "load": _load, "store": _store}
TRANSFERS: dict[str, Translation] = {
    **dict.fromkeys(("memcpy", "memcpy.inline", "memmove"), _copy),
    **dict.fromkeys(("memset", "memset.inline"), _fill),
}
