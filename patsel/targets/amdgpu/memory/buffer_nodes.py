"""The buffer intrinsics, and the nodes that LLVM lowers them to."""

from collections.abc import Callable, Sequence
from functools import partial

from patsel.semantics import arithmetic as math
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.values import Value, element_count, element_of
from patsel.targets.amdgpu.memory import policy, transfers
from patsel.targets.amdgpu.memory.buffer import Buffer, indexing, total_offset
from patsel.targets.amdgpu.memory.linear_buffers import offset_bits
from patsel.terms import FALSE, Term, any_of, concat, const

# Performs an access, given the call, the buffer and the data operands. Returns any result.
BufferAction = Callable[[NodeCall, Buffer, Sequence[Value]], Term | None]

_NO_GLC = (
    "a buffer atomic's cache policy has no GLC bit, which its intrinsic doesn't define (IntrinsicsAMDGPU.td)"
)


def _bits(call: NodeCall, unit: Buffer) -> int:
    return call.type.bits - (0 if unit.status is None else 32)


def _load(call: NodeCall, unit: Buffer, _: Sequence[Value]) -> Term:
    return unit.load(_bits(call, unit) // 8)


def _load_extended(size: int, signed: bool, call: NodeCall, unit: Buffer, _: Sequence[Value]) -> Term:
    return math.extend(unit.load(size), _bits(call, unit), signed)


def _store(size: int | None, call: NodeCall, unit: Buffer, data: Sequence[Value]) -> None:
    unit.store(data[0].bits.zext(8 * size) if size else data[0].bits)


def _load_formatted(bits: int, call: NodeCall, unit: Buffer, _: Sequence[Value]) -> Term:
    count = element_count(call.accessed().type) - (unit.status is not None)
    components, step = unit.load_formatted(count, bits), call.element.bits
    # The upper bits of an element wider than its component are free, as are any further elements.
    slots = [
        concat(call.context.new_choice("unused half", step - bits), c) if step > bits else c
        for c in components
    ]
    slots += [call.context.new_choice("unused lane", step) for _ in range(count, _bits(call, unit) // step)]
    return concat(*reversed(slots))


def _store_formatted(bits: int, call: NodeCall, unit: Buffer, data: Sequence[Value]) -> None:
    elements = data[0].elements[: element_count(call.accessed().type)]
    unit.store_formatted([each.bits.extract(0, bits) for each in elements])


def _update(name: str, call: NodeCall, unit: Buffer, data: Sequence[Value]) -> Term:
    element = element_of(data[0].type).name if name in ("FADD", "FMIN", "FMAX") else ""
    atomic = transfers.Atomic(transfers.atomic_name(name), data[0].bits.width // 8, element)
    return unit.update(atomic, [value.bits for value in data])


def _perform(action: BufferAction, call: NodeCall, unit: Buffer, data: Sequence[Value]) -> list[Value]:
    # Poison in the data makes only those bytes arbitrary, and not the whole access.
    result = action(call, unit, [Value.of(each.type, call.context.frozen(each)) for each in data])
    return [] if result is None else [Value.of(call.type, concat(*(unit.status or ()), result), unit.free)]


def _is_atomic(call: NodeCall) -> bool:
    return "ATOMIC" in call.operator.opcode.upper()


def _policy(call: NodeCall, bits: Value) -> dict[str, Term]:
    return policy.of_intrinsic(call.context, bits.bits, _is_atomic(call), swizzles=not _is_atomic(call))


def _where(descriptor: Value, scalar: Value, index: dict[str, Term]) -> dict[str, Term]:
    return {"descriptor": descriptor.bits, "scalar offset": scalar.bits, **index}


def _lowered(action: BufferAction, count: int, typed: bool = False, status: bool = False) -> NodeMeaning:
    """A node with `count` data operands. Then come its address, any format, its cache policy and `idxen`."""

    def meaning(call: NodeCall) -> list[Value]:
        context, data, rest = call.context, call.args[:count], call.args[count:]
        descriptor, index, offset, scalar, immediate, *format, bits, indexed = rest
        where = _where(descriptor, scalar, indexing(indexed.bits.ne(0), index.bits))
        where["offset"] = total_offset(context, offset.bits, immediate.bits)
        free = any_of(arg.any_poison for arg in rest) | immediate.bits.uge(1 << offset_bits(context))
        if len(format) != typed:
            raise call.unsupported("has no meaning with these operands")
        if typed:
            where["format"] = format[0].bits.zext(7)
            free |= format[0].bits.uge(1 << 7)
        if _is_atomic(call) and bits.bits.bit(0) is not FALSE:
            context.assume(_NO_GLC)
            call.undefined |= bits.bits.bit(0)
        unit = Buffer(call.effects, where | _policy(call, bits), free, [] if status else None)
        return _perform(action, call, unit, data)

    return meaning


def _intrinsic(action: BufferAction, count: int, indexed: bool, call: NodeCall) -> list[Value]:
    descriptor, *index, offset, scalar, bits = call.args[count:]
    if len(index) != indexed:
        raise call.unsupported("has no meaning with these operands")
    where = _where(descriptor, scalar, indexing(const(indexed, 1), index[0].bits if index else const(0, 32)))
    where["offset"] = total_offset(call.context, offset.bits, const(0, 32))
    free = any_of(arg.any_poison for arg in call.args[count:])
    unit = Buffer(call.effects, where | _policy(call, bits), free)
    return _perform(action, call, unit, call.args[:count])


_ATOMICS = ["SWAP", "ADD", "SUB", "SMIN", "UMIN", "SMAX", "UMAX", "AND", "OR", "XOR", "INC", "DEC"]
_ATOMICS += ["CMPSWAP", "CSUB", "COND_SUB_U32", "FADD", "FMIN", "FMAX"]

# Each action with the number of its data operands.
_COMMON: dict[str, tuple[BufferAction, int]] = {
    "LOAD": (_load, 0),
    "STORE": (partial(_store, None), 1),
    **{f"ATOMIC_{name}": (partial(_update, name), 2 if name == "CMPSWAP" else 1) for name in _ATOMICS},
}
_LOADS: dict[str, BufferAction] = {
    "LOAD": _load,
    "LOAD_FORMAT": partial(_load_formatted, 32),
    "LOAD_BYTE": partial(_load_extended, 1, True),
    "LOAD_UBYTE": partial(_load_extended, 1, False),
    "LOAD_SHORT": partial(_load_extended, 2, True),
    "LOAD_USHORT": partial(_load_extended, 2, False),
}
_FORMATTED: dict[str, tuple[BufferAction, int]] = {
    f"{way}_FORMAT{suffix}": (partial(action, bits), count)
    for way, action, count in (("LOAD", _load_formatted, 0), ("STORE", _store_formatted, 1))
    for suffix, bits in (("", 32), ("_D16", 16))
}

NODES: dict[str, NodeMeaning] = {
    **{f"AMDGPUISD::BUFFER_{name}": _lowered(*each) for name, each in (_COMMON | _FORMATTED).items()},
    **{f"AMDGPUISD::TBUFFER_{name}": _lowered(*each, typed=True) for name, each in _FORMATTED.items()},
    **{f"AMDGPUISD::BUFFER_{name}": _lowered(action, 0) for name, action in _LOADS.items()},
    **{f"AMDGPUISD::BUFFER_{name}_TFE": _lowered(action, 0, status=True) for name, action in _LOADS.items()},
    "AMDGPUISD::BUFFER_STORE_BYTE": _lowered(partial(_store, 1), 1),
    "AMDGPUISD::BUFFER_STORE_SHORT": _lowered(partial(_store, 2), 1),
    **{
        f"int_amdgcn_{layout}_buffer_{name.lower()}": partial(_intrinsic, action, count, layout == "struct")
        for layout in ("raw", "struct")
        for name, (action, count) in _COMMON.items()
    },
}
