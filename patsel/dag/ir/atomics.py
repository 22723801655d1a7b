"""`atomicrmw`, `cmpxchg` and `fence`."""

from patsel.dag.builder import Value
from patsel.dag.ir.context import Step, Translation
from patsel.dag.ir.emitter import Emitter
from patsel.dag.ir.places import Place, scope_of
from patsel.dag.ir.target import Update
from patsel.dag.vocabulary import Mistake

# The operands of `atomic_fence`.
_ORDERINGS = {"acquire": 4, "release": 5, "acq_rel": 6, "seq_cst": 7}
_SCOPES = ("singlethread", "system", "agent", "workgroup", "wavefront")
_NODES = {"max": "smax", "min": "smin", "fmax": "fmaxnum", "fmin": "fminnum", "usub_sat": "usubsat"}


def _updated(emit: Emitter, operation: str, old: Value, data: Value) -> Value:
    def number(bits: int) -> Value:
        return emit.bits(bits, old.type)

    match operation:
        case "xchg":
            return data
        case "nand":
            return emit.node("xor", emit.node("and", old, data), number(-1))
        case "uinc_wrap":
            return emit.select(emit.compare(old, data, "SETULT"), emit.node("add", old, number(1)), number(0))
        case "udec_wrap":  # 0 becomes the greatest number, so it too wraps to `data`.
            return emit.node("umin", emit.node("sub", old, number(1)), data)
        case "usub_cond":
            return emit.select(emit.compare(old, data, "SETULT"), old, emit.node("sub", old, data))
    return emit.node(_NODES.get(operation, operation), old, data)


def _in_word(place: Place, operation: str, data: Value) -> Value:
    """A bitwise update of part of a word is one of the whole word that leaves the other bits alone."""
    emit, pointer = place.step.emit, place.pointer
    shift = emit.bits(0, "i32")
    if place.mem["align"] < 4:
        byte = emit.node("and", emit.resize(pointer, "i32"), emit.bits(3, "i32"))
        shift = emit.node("shl", byte, emit.bits(3, "i32"))
        pointer = emit.node("and", pointer, emit.bits(-4, pointer.type))

    def flipped(value: Value) -> Value:
        return emit.node("xor", value, emit.bits(-1, value.type)) if operation == "and" else value

    # Poison must not reach the other bytes.
    word = flipped(emit.node("shl", emit.resize(flipped(emit.node("freeze", data)), "i32"), shift))
    old = emit.node(f"atomic_load_{operation}", pointer, word, type="i32", mem=place.mem | {"align": 4})
    return emit.resize(emit.node("srl", old, shift), data.type)


def _atomically(place: Place, operation: str, *operands: Value) -> Value:
    step, type = place.step, operands[0].type
    if place.region:
        raise Mistake(f"patsel knows no atomic update in {place.region.name}")
    extent = place.extent(type)
    is_argument = extent.argument is not None
    update = Update(operation, extent.space, 8 * extent.size, place.mem["scope"], is_argument, step.attached)
    step.target.check_update(step.function, update, step.refuse)
    step.clobbers.write(extent)
    if update.bits < 32 and operation in ("and", "or", "xor") and place.mem["align"] >= extent.size:
        return _in_word(place, operation, *operands)
    op = {"xchg": "atomic_swap", "cmpxchg": "atomic_cmp_swap"}.get(operation, f"atomic_load_{operation}")
    return step.emit.node(op, place.pointer, *operands, type=type, mem=place.mem)


def _update(step: Step) -> Value:
    emit, operation = step.emit, step.words[1 + (step.words[1] == "volatile")]
    place, data = Place.of(step, 0), step.operand(1)
    if not place.is_atomic:
        old = emit.settled(place.load(data.type))
        place.store(_updated(emit, operation, old, emit.settled(data)))
        return old
    if operation in ("sub", "or", "xor") and emit.number(data) == 0 and emit.width(data.type) >= 32:
        operation = "add"  # Every bus carries this one.
    return emit.cast(
        _atomically(place, operation, emit.as_integer(data) if operation == "xchg" else data), step.type
    )


def _compare_and_swap(step: Step) -> list[Value]:
    """A `weak` one may fail for no reason, but needn't."""
    emit, place = step.emit, Place.of(step, 0)
    expected, new = emit.settled(step.operand(1)), step.operand(2)
    old = (
        _atomically(place, "cmpxchg", expected, new)
        if place.is_atomic
        else emit.settled(place.load(new.type))
    )
    is_equal = emit.compare(old, expected, "SETEQ")
    if not place.is_atomic:
        place.store(emit.select(is_equal, new, old))
    return [old, is_equal]


def _fence(step: Step) -> list[Value]:
    emit, ordering = step.emit, next(word for word in step.words if word in _ORDERINGS)
    if "atomic_fence" not in emit.vocabulary.operators:
        raise Mistake("these rules' files don't define `atomic_fence`")
    step.target.check_ordered(step.function)
    if ordering != "release":
        step.clobbers.write_everything()
    numbers = _ORDERINGS[ordering], _SCOPES.index(scope_of(step))
    emit.results("atomic_fence", *(emit.constant(each, "i32", target=True) for each in numbers))
    return []


ATOMICS: dict[str, Translation] = {"atomicrmw": _update, "cmpxchg": _compare_and_swap, "fence": _fence}
