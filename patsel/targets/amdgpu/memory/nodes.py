"""AMDGPU's own memory nodes, and the intrinsics of the data share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from patsel.rules.model import ValueType
from patsel.semantics import arithmetic as math
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.isd import memory
from patsel.semantics.values import Value
from patsel.targets.amdgpu.memory import ds
from patsel.terms import FALSE, any_of


def _load_half(index: int, size: int, signed: bool, call: NodeCall) -> list[Value]:
    pointer, other = call.args
    call.memory = replace(call.accessed(), type=ValueType(f"i{8 * size}", "int", 8 * size))
    half = math.extend(call.effects.load(memory.place_of(call, pointer), size), 16, signed)
    elements = Value(call.type, other.bits, other.poison).elements
    elements[index] = Value.of(call.element, half)
    return [Value.join(call.type, elements)]


def _compare_and_swap(call: NodeCall) -> list[Value]:
    pointer, pair = call.args
    new, expected = pair.elements
    return memory.update(call, pointer, lambda old, a, b: memory.exchange_if(a, b, old), expected, new)


def _state_read(name: str, widths: Sequence[int], call: NodeCall) -> list[Value]:
    """Read machine state. The result is poison if an operand doesn't fit its field in `widths`."""
    pairs = list(zip(call.args, widths, strict=True))
    poison = any_of(arg.any_poison | ~math.fits(arg.bits, width, False) for arg, width in pairs)
    return [Value.of(call.type, call.context.state(name, [arg.bits.zext(w) for arg, w in pairs], 32), poison)]


def _shuffle(name: str, call: NodeCall) -> list[Value]:
    """A permute or swizzle, which is an event because its result depends on other lanes' operands."""
    first, second = map(call.context.frozen, call.args)
    operands, free = {"lane": ds.lane_of(first), "data": second}, FALSE
    if name == "ds_swizzle":
        operands, free = {"data": first, "pattern": second.zext(16)}, ~math.fits(second, 16, False)
    result = call.effects.perform(name, operands, free, unordered=not call.has_chain)
    return [Value.of(call.type, result(32), free)]


def _direct_load(call: NodeCall) -> list[Value]:
    (m0,) = call.args
    result = call.effects.perform("direct LDS load", {"M0": m0.bits}, m0.any_poison)
    return [Value.of(call.type, result(32), m0.any_poison)]


# The bytes that each loads into one half of a pair.
HALF_LOADS = {
    f"AMDGPUISD::LOAD_D16_{half}{suffix}": 1 if suffix else 2
    for half in ("LO", "HI")
    for suffix in ("", "_U8", "_I8")
}
NODES: dict[str, NodeMeaning] = {
    **{op: partial(_load_half, int("_HI" in op), size, "_I8" in op) for op, size in HALF_LOADS.items()},
    "AMDGPUISD::ATOMIC_CMP_SWAP": _compare_and_swap,
    "int_amdgcn_atomic_cond_sub_u32": memory.NODES["ATOMIC_LOAD_USUB_COND"],
    "int_amdgcn_global_atomic_csub": memory.NODES["ATOMIC_LOAD_USUB_SAT"],
    **{
        f"int_amdgcn_{name}_atomic_{op}_num": memory.NODES[f"ATOMIC_LOAD_{op.upper()}"]
        for name in ("global", "flat")
        for op in ("fmin", "fmax")
    },
    **{
        f"int_amdgcn_{name}": partial(_shuffle, name)
        for name in ("ds_permute", "ds_bpermute", "ds_bpermute_fi_b32", "ds_swizzle")
    },
    "int_amdgcn_lds_param_load": partial(_state_read, "lds_param_load", (2, 6, 32)),
    "int_amdgcn_lds_direct_load": _direct_load,
}
