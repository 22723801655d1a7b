"""The generic loads, stores and atomics, by opcode."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from patsel.semantics import arithmetic as math
from patsel.semantics.byte_order import in_memory
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.effects import Place
from patsel.semantics.isd import floats
from patsel.semantics.values import Value, element_of, pick, width_of
from patsel.terms import FALSE, Term, any_of, concat, ite

# Gives an atomic update's new value, from the old value and the operand.
Update = Callable[[Term, Term], Term]

UPDATES: dict[str, Update] = {
    "SWAP": lambda old, data: data,
    **math.COMBINERS,
    "SUB": operator.sub,
    "CLR": lambda old, data: old & ~data,
    "NAND": lambda old, data: ~(old & data),
    "UINC_WRAP": lambda old, data: ite(old.ult(data), old + 1, 0),
    "UDEC_WRAP": lambda old, data: ite(old.eq(0) | old.ugt(data), data, old - 1),
    "USUB_COND": lambda old, data: ite(old.ult(data), old, old - data),
    "USUB_SAT": lambda old, data: ite(old.ult(data), old.like(0), old - data),
}
# The node that computes each float update.
FLOAT_UPDATES = {
    **{name: name for name in ("FADD", "FSUB", "FMINIMUM", "FMAXIMUM", "FMINIMUMNUM", "FMAXIMUMNUM")},
    "FMIN": "FMINNUM",
    "FMAX": "FMAXNUM",
}


def exchange_if(expected: Term, new: Term, old: Term) -> Term:
    return ite(old.eq(expected), new, old)


def size_of(call: NodeCall) -> int:
    """The size of the node's access in bytes. An i1 takes one byte."""
    bits = width_of(call.accessed().type)
    if bits > 1 and element_of(call.accessed().type).bits % 8:
        raise call.unsupported(f"has no meaning with {call.accessed().type.name} in memory")
    return (bits + 7) // 8


def place_of(call: NodeCall, pointer: Value, writes: bool = False) -> Place:
    """Where the node's access starts. A poison, misaligned or invalid address makes the node undefined."""
    memory, size, address = call.accessed(), size_of(call), pointer.bits
    if pointer.type.vector_length or pointer.type.kind != "int":
        raise call.unsupported(f"has no meaning with an address of type {pointer.type.name}")
    place, valid = memory.locate(memory.space, address, size, writes)
    misaligned = (address.zext(64) & (memory.alignment - 1)).ne(0)
    call.undefined |= pointer.any_poison | misaligned | ~valid
    return place


def _in_memory(call: NodeCall, bits: Term) -> Term:
    """Convert a value to its bytes in address order, or back."""
    size = element_of(call.accessed().type).bits
    return bits if size <= 8 else in_memory(call.big_endian(), bits, size)


def _widened(call: NodeCall, data: Term, extension: str) -> Value:
    """Extend the bits that were loaded to the node's type."""
    stored = call.accessed().type
    elements = math.pieces(data.zext(stored.bits), element_of(stored).bits)
    spare = call.element.bits - elements[0].width
    if spare and (spare < 0 or "float" in (stored.kind, call.type.kind)):
        raise call.unsupported(f"has no meaning from {stored.name} in memory to {call.type.name}")
    if spare and extension in ("sext", "zext"):
        elements = [math.extend(each, call.element.bits, extension == "sext") for each in elements]
    elif spare:
        elements = [concat(call.undef("upper bits", spare), each) for each in elements]
    # A byte that holds an i1 is 0 or 1, since a store of one makes it so.
    return Value.of(call.type, concat(*reversed(elements)), data.ugt(1) if stored.bits == 1 else FALSE)


def _narrowed(call: NodeCall, value: Value) -> Value:
    stored = call.accessed().type
    element = element_of(stored)
    if stored.bits != value.bits.width and "float" in (stored.kind, value.type.kind):
        raise call.unsupported(f"has no meaning from {value.type.name} to {stored.name} in memory")
    if stored.bits == value.bits.width:
        return value
    elements = [Value.of(element, a.bits.zext(element.bits), a.any_poison) for a in value.elements]
    return Value.join(stored, elements)


def _load(atomic: bool, call: NodeCall) -> list[Value]:
    (pointer,) = call.args
    data = call.effects.load(place_of(call, pointer), size_of(call), atomic)
    return [_widened(call, _in_memory(call, data), call.accessed().extension)]


def _indexed_store(call: NodeCall) -> list[Value]:
    """Yields the base plus the offset. It writes at that sum if it is pre-indexed, and else at the base."""
    value, base, offset = call.args
    call.context.assume("an indexed store adds its offset (TargetLowering::get*IndexedAddressParts)")
    is_pre = (
        call.context.new_input("is pre-indexed", 1) if call.is_pre_indexed is None else call.is_pre_indexed
    )
    moved = Value.of(base.type, base.bits + offset.bits, base.any_poison | offset.any_poison)
    _write(False, call, value, pick(is_pre, moved, base))
    return [moved]


def _store(atomic: bool, call: NodeCall) -> list[Value]:
    if len(call.args) == 3 and not atomic:
        return _indexed_store(call)
    # Before LLVM 18, an atomic store's address came first.
    address_first = ("SDTCisPtrTy", (0,), "") in call.operator.constraints
    return _write(atomic, call, *call.args[:: -1 if address_first else 1])


def _write(atomic: bool, call: NodeCall, value: Value, pointer: Value) -> list[Value]:
    value, size = _narrowed(call, value), size_of(call)
    poison = math.joined([value.poison_in(8 * index, min(8, value.bits.width)) for index in range(size)])
    data = _in_memory(call, value.bits.zext(8 * size))
    call.effects.store(place_of(call, pointer, writes=True), data, poison, atomic)
    return []


def update(call: NodeCall, pointer: Value, new: Callable[..., Term], *operands: Value) -> list[Value]:
    """An atomic that writes `new(old, *operands)` and yields the old value."""
    size = size_of(call)
    poison = any_of(operand.any_poison for operand in operands)
    bits = [operand.bits.zext(8 * size) for operand in operands]
    convert, place = partial(_in_memory, call), place_of(call, pointer, writes=True)
    old = call.effects.update(place, size, lambda old: convert(new(convert(old), *bits)), poison)
    return [_widened(call, convert(old), call.accessed().extension)]


def _integer_update(new: Update, call: NodeCall) -> list[Value]:
    pointer, operand = call.args
    if new is not UPDATES["SWAP"] and (operand.type.vector_length or operand.type.kind != "int"):
        raise call.unsupported(f"has no meaning on {operand.type.name}")
    return update(call, pointer, new, operand)


def _float_update(opcode: str, call: NodeCall) -> list[Value]:
    def new(*operands: Term) -> Term:
        args = [Value.of(call.type, bits) for bits in operands]
        first = len(call.context.choices)
        (value,) = floats.NODES[opcode](replace(call, args=args, flags={}))
        # Memory units often ignore the denormal mode, and the solver is slow to find that choice itself.
        call.effects.world.likely += (c for c in call.context.choices[first:] if "denormal" in c.name)
        return value.bits

    pointer, operand = call.args
    return update(call, pointer, new, operand)


def _compare_and_swap(call: NodeCall) -> list[Value]:
    pointer, expected, new = call.args
    return update(call, pointer, lambda old, expected, new: exchange_if(expected, new, old), expected, new)


NODES: dict[str, NodeMeaning] = {
    "LOAD": partial(_load, False),
    "STORE": partial(_store, False),
    "ATOMIC_LOAD": partial(_load, True),
    "ATOMIC_STORE": partial(_store, True),
    "ATOMIC_CMP_SWAP": _compare_and_swap,
    **{
        "ATOMIC_SWAP" if name == "SWAP" else f"ATOMIC_LOAD_{name}": partial(_integer_update, new)
        for name, new in UPDATES.items()
    },
    **{f"ATOMIC_LOAD_{name}": partial(_float_update, opcode) for name, opcode in FLOAT_UPDATES.items()},
}
