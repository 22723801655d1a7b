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

# Does the access, from the call and its data operands.
Action = Callable[[NodeCall, Buffer, Sequence[Value]], Term | None]

_NO_GLC = (
    "a buffer atomic's cache policy has no GLC bit, which its intrinsic doesn't define (IntrinsicsAMDGPU.td)"
)


def _bits(call: NodeCall, port: Buffer) -> int:
    return call.type.bits - (0 if port.status is None else 32)


def _load(call: NodeCall, port: Buffer, _: Sequence[Value]) -> Term:
    return port.load(_bits(call, port) // 8)


def _load_extended(size: int, signed: bool, call: NodeCall, port: Buffer, _: Sequence[Value]) -> Term:
    return math.extend(port.load(size), _bits(call, port), signed)


def _store(size: int | None, call: NodeCall, port: Buffer, data: Sequence[Value]) -> None:
    port.store(data[0].bits.zext(8 * size) if size else data[0].bits)


def _load_formatted(bits: int, call: NodeCall, port: Buffer, _: Sequence[Value]) -> Term:
    count = element_count(call.accessed().type) - (port.status is not None)
    components, step = port.load_formatted(count, bits), call.element.bits
    # The rest of a lane that is wider than its component is free, and so is a lane past the last.
    slots = [
        concat(call.context.new_choice("unused half", step - bits), c) if step > bits else c
        for c in components
    ]
    slots += [call.context.new_choice("unused lane", step) for _ in range(count, _bits(call, port) // step)]
    return concat(*reversed(slots))


def _store_formatted(bits: int, call: NodeCall, port: Buffer, data: Sequence[Value]) -> None:
    port.store_formatted(
        [lane.bits.extract(0, bits) for lane in data[0].elements[: element_count(call.accessed().type)]]
    )


def _update(name: str, call: NodeCall, port: Buffer, data: Sequence[Value]) -> Term:
    element = element_of(data[0].type).name if name in ("FADD", "FMIN", "FMAX") else ""
    atomic = transfers.Atomic(transfers.atomic_name(name), data[0].bits.width // 8, element)
    return port.update(atomic, [value.bits for value in data])


def _perform(action: Action, call: NodeCall, port: Buffer, data: Sequence[Value]) -> list[Value]:
    # Poison in the data frees only those bytes.
    result = action(call, port, [Value.of(each.type, call.context.frozen(each)) for each in data])
    return [] if result is None else [Value.of(call.type, concat(*(port.status or ()), result), port.free)]


def _is_atomic(call: NodeCall) -> bool:
    return "ATOMIC" in call.operator.opcode.upper()


def _policy(call: NodeCall, bits: Value) -> dict[str, Term]:
    return policy.of_intrinsic(call.context, bits.bits, _is_atomic(call), swizzles=not _is_atomic(call))


def _lowered(action: Action, count: int, typed: bool = False, status: bool = False) -> NodeMeaning:
    """A node with `count` data operands. Then come its address, any format, its cache policy and `idxen`."""

    def meaning(call: NodeCall) -> list[Value]:
        context, data, rest = call.context, call.args[:count], call.args[count:]
        descriptor, index, offset, scalar, immediate, *format, bits, indexed = rest
        where = {
            "descriptor": descriptor.bits,
            "scalar offset": scalar.bits,
            **indexing(indexed.bits.ne(0), index.bits),
            "offset": total_offset(context, offset.bits, immediate.bits),
        }
        free = any_of(arg.any_poison for arg in rest) | immediate.bits.uge(1 << offset_bits(context))
        if len(format) != typed:
            raise call.unsupported("has no meaning with these operands")
        if typed:
            where["format"] = format[0].bits.zext(7)
            free |= format[0].bits.uge(1 << 7)
        if _is_atomic(call) and bits.bits.bit(0) is not FALSE:
            context.assume(_NO_GLC)
            call.undefined |= bits.bits.bit(0)
        port = Buffer(call.effects, where | _policy(call, bits), free, [] if status else None)
        return _perform(action, call, port, data)

    return meaning


def _intrinsic(action: Action, count: int, indexed: bool, call: NodeCall) -> list[Value]:
    descriptor, *index, offset, scalar, bits = call.args[count:]
    if len(index) != indexed:
        raise call.unsupported("has no meaning with these operands")
    where = {
        "descriptor": descriptor.bits,
        "scalar offset": scalar.bits,
        **indexing(const(indexed, 1), index[0].bits if index else const(0, 32)),
        "offset": total_offset(call.context, offset.bits, const(0, 32)),
    }
    port = Buffer(
        call.effects, where | _policy(call, bits), any_of(arg.any_poison for arg in call.args[count:])
    )
    return _perform(action, call, port, call.args[:count])


_ATOMICS = ["SWAP", "ADD", "SUB", "SMIN", "UMIN", "SMAX", "UMAX", "AND", "OR", "XOR", "INC", "DEC"]
_ATOMICS += ["CMPSWAP", "CSUB", "COND_SUB_U32", "FADD", "FMIN", "FMAX"]

# Each with the number of its data operands.
_COMMON: dict[str, tuple[Action, int]] = {
    "LOAD": (_load, 0),
    "STORE": (partial(_store, None), 1),
    **{f"ATOMIC_{name}": (partial(_update, name), 2 if name == "CMPSWAP" else 1) for name in _ATOMICS},
}
_LOADS: dict[str, Action] = {
    "LOAD": _load,
    "LOAD_FORMAT": partial(_load_formatted, 32),
    "LOAD_BYTE": partial(_load_extended, 1, True),
    "LOAD_UBYTE": partial(_load_extended, 1, False),
    "LOAD_SHORT": partial(_load_extended, 2, True),
    "LOAD_USHORT": partial(_load_extended, 2, False),
}
_FORMATTED: dict[str, tuple[Action, int]] = {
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
