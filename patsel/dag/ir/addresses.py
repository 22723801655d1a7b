"""`getelementptr`: a sum for each variable index, in order, and then one for all constant ones."""

from collections.abc import Sequence

from patsel.dag.builder import Value
from patsel.dag.ir.context import Step
from patsel.dag.ir.emitter import Emitter
from patsel.dag.ir.layout import is_integral
from patsel.dag.ir.model import Aggregate, Filled, Operand
from patsel.dag.ir.regions import OFFSET
from patsel.dag.vocabulary import Mistake


def check_integral(step: Step, space: int) -> None:
    if not is_integral(step.layout, space):
        raise Mistake(f"a pointer in address space {space} is no plain address")


def offset_by(emit: Emitter, pointer: Value, offset: Value, flags: Sequence[str]) -> Value:
    """`ptradd` takes only scalars. An `add` doesn't say which operand is the base, so it isn't `inbounds`."""
    if emit.type(pointer.type).vector_length or emit.first_of("ptradd", "add") == "add":
        return emit.node("add", pointer, offset, flags=[flag for flag in flags if flag == "nuw"])
    return emit.node("ptradd", pointer, offset, flags=flags)


def _signed(number: int, width: int) -> int:
    return (number + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def _literal(index: Operand) -> int | None:
    """The value of a constant index, or of one that fills a vector."""
    if isinstance(index, Aggregate) and len({*index.elements}) == 1:
        index = index.elements[0]
    if not isinstance(index, Filled) or index.bits is None:
        return None
    return _signed(index.bits, int(index.type.name.rpartition("i")[2]))


def _terms(step: Step) -> list[tuple[int | None, int]]:
    """For each index: its operand's number and its stride, or None and the constant offset."""
    type, terms = step.instruction.indexed, list[tuple[int | None, int]]()
    assert type is not None
    if type.kind == "other":
        raise Mistake(f"patsel doesn't know the size of `{type.text}`")
    for number, index in enumerate(step.instruction.operands[1:], 1):
        literal = _literal(index)
        if number > 1 and type.kind == "struct" and literal is not None:
            terms.append((None, type.offsets[literal]))
            type = type.members[literal]
            continue
        if number > 1:
            if type.kind == "vector" and step.emit.width(type.name) != 8 * type.members[0].size:
                raise Mistake(f"the elements of `{type.text}` have no addresses")
            type = type.members[0]
        terms.append((number, type.size) if literal is None else (None, literal * type.size))
    return [term for term in terms if term[1]]


def _scaled(emit: Emitter, index: Value, stride: int, flags: Sequence[str]) -> Value:
    if stride == 1:
        return index
    if stride >> emit.width(index.type) - 1:
        return emit.node("mul", index, emit.bits(stride, index.type))
    if stride.bit_count() == 1:
        return emit.node("shl", index, emit.bits(stride.bit_length() - 1, index.type), flags=flags)
    return emit.node("mul", index, emit.bits(stride, index.type), flags=flags)


def element_pointer(step: Step) -> Value:
    pointer, step.derived = step.pointer(0)
    if step.derived is None or step.instruction.type.kind == "vector":
        pointer = step.operand(0)
        check_integral(step, step.instruction.type.space)
    emit, type, terms = step.emit, OFFSET if step.derived else step.type, _terms(step)
    words = [] if step.derived else step.words  # The flags speak of an address, and not of an offset.
    nuw, nusw = "nuw" in words, "inbounds" in words or "nusw" in words
    # The flags speak of the IR's own partial sums. Under `nuw` no offset is negative, so any order has them.
    is_constant = [number is None for number, _ in terms]
    same_sums = nuw or is_constant == sorted(is_constant)
    flags = ["inbounds"] * ("inbounds" in words and same_sums) + ["nuw"] * nuw
    pointer = emit.splat(pointer, type)
    for number, stride in terms:
        if number is not None:
            index = step.operand(number)
            index = emit.resize(index, emit.like(index.type, emit.scalar_of(type)), "sext")
            offset = _scaled(emit, index, stride, ["nsw"] * nusw + ["nuw"] * nuw)
            pointer = offset_by(emit, pointer, emit.splat(offset, type), flags)
    total = _signed(sum(offset for number, offset in terms if number is None), emit.width(type))
    if not total:
        return pointer
    flags += ["nuw"] * (nusw and same_sums and total > 0 and not nuw)
    return offset_by(emit, pointer, emit.bits(total, type), flags)
