"""Image loads, stores and atomics. What a descriptor reaches isn't modelled, so an access is an event."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from patsel.semantics.arithmetic import fits, pieces
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.effects import Effects
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.semantics.values import Value, element_of
from patsel.targets.amdgpu.memory import policy
from patsel.targets.amdgpu.subtargets import GFX10, since
from patsel.terms import FALSE, Term, any_of, concat, const, ite

# In the order of the `dim` field, each with the number of its coordinates.
DIMENSIONS = {
    "1d": 1,
    "2d": 2,
    "3d": 3,
    "cube": 3,
    "1darray": 2,
    "2darray": 3,
    "2dmsaa": 3,
    "2darraymsaa": 4,
}

_OPERATION = "(?:load|store)(?:_mip)?|atomic_(?:swap|cmpswap|add|sub|[su]min|[su]max|and|or|xor|inc|dec)"
_INTRINSIC = re.compile(f"int_amdgcn_image_({_OPERATION})_({'|'.join(DIMENSIONS)})")
# The operation, and how many registers of data and of address it has.
NAME = re.compile(
    rf"IMAGE_({_OPERATION})(?:_NORTN)?_V([1-4])_V([1-4])(?:_vi|(?:_nsa)?_gfx\w+)?", re.IGNORECASE
)
# Each of these flags changes the size of the descriptor, the coordinates or the data.
_RESIZING = ("r128", "a16", "d16", "tfe", "lwe")


def _perform(
    effects: Effects, name: str, where: Mapping[str, Term], coordinates: Sequence[Term], free: Term, size: int
) -> Term:
    """Record the event in a canonical form: no mip level is level 0, and a subtraction is an addition."""
    operands = dict(where)
    if name.endswith("_mip"):
        *coordinates, operands["mip level"] = coordinates
    elif not name.startswith("atomic"):
        operands["mip level"] = const(0, 32)
    if name == "atomic_sub":
        name, operands["data"] = "atomic_add", -where["data"]
    operands |= {f"coordinate {index}": each for index, each in enumerate(coordinates)}
    mask = operands.pop("dmask") if name.startswith("load") else None
    result = effects.perform(f"image {name.removesuffix('_mip')}", operands, free)
    if mask is not None:
        return _picked(result(128), mask).zext(size)
    return result(size) if size else FALSE


def _picked(texel: Term, mask: Term) -> Term:
    """The channels that the mask names, packed from the low end."""
    packed = texel.like(0)
    for index, channel in reversed([*enumerate(pieces(texel, 32))]):
        packed = ite(mask.bit(index), concat(packed.zext(96), channel), packed)
    return packed


def _node(name: str, dimension: str, call: NodeCall) -> list[Value]:
    atomic = name.startswith("atomic")
    count = 2 if name == "atomic_cmpswap" else int(not name.startswith("load"))
    if len(call.args) != count + (not atomic) + DIMENSIONS[dimension] + name.endswith("_mip") + 3:
        raise call.unsupported("has no meaning with these operands")
    data, (*coordinates, descriptor, status, bits) = call.args[:count], call.args[count:]
    type = data[0].type if data else call.type
    if descriptor.type.bits != 256 or any(each.type.bits != 32 for each in coordinates):
        raise call.unsupported("has a meaning only with 32-bit coordinates and a descriptor of 256 bits")
    if element_of(type).bits not in ((32, 64) if atomic else (32,)):
        raise call.unsupported("has no meaning at these types")
    free = any_of(arg.any_poison for arg in call.args[count:])
    where = {"descriptor": descriptor.bits, "status request": status.bits, "unorm": const(1, 1)}
    where |= policy.of_intrinsic(call.context, bits.bits, atomic)
    if data:
        where["data"] = concat(*map(call.context.frozen, reversed(data)))
    if atomic:
        where["dmask"] = const((1 << where["data"].width // 32) - 1, 4)
    else:
        channels = coordinates.pop(0).bits
        free |= ~fits(channels, 4, False)
        where["dmask"] = channels.zext(4)
    if since(call.context, GFX10):
        where["dim"] = const([*DIMENSIONS].index(dimension), 3)
    else:
        where["da"] = const(dimension == "cube" or "array" in dimension, 1)
    size = type.bits if call.types else 0
    result = _perform(call.effects, name, where, [each.bits for each in coordinates], free, size)
    if name.startswith("load"):  # The elements past the mask's channels may be anything.
        loaded = where["dmask"].popcount()
        words = [
            ite(loaded.ugt(index), word, call.context.new_choice("unused element", 32))
            for index, word in enumerate(pieces(result, 32))
        ]
        result = concat(*reversed(words))
    return [Value.of(call.type, result, free)] if size else []


def _coordinates(run: Execution, count: int) -> list[Term]:
    if run.has("vaddr1"):
        return [run.read(f"vaddr{index}", 32) for index in range(count)]
    return pieces(run.read("vaddr" if run.has("vaddr") else "vaddr0", 32 * count), 32)


def _execute(name: str, words: int, count: int, run: Execution) -> list[Term]:
    if any(run.field(flag, 1) is not FALSE for flag in _RESIZING):
        raise run.unsupported(f"has a meaning only with none of {', '.join(_RESIZING)}")
    where = {
        "descriptor": run.read("srsrc" if run.has("srsrc") else "rsrc", 256),
        "status request": const(0, 32),
        "unorm": run.field("unorm", 1) if run.has("unorm") else const(1, 1),
        "dmask": run.field("dmask", 4),
        **({"dim": run.field("dim", 3)} if run.has("dim") else {"da": run.field("da", 1)}),
    }
    # The hardware moves a register for each bit of the mask, whatever the operand's size.
    run.forbid(where["dmask"].popcount().ne(words), "has a mask that doesn't fit its data")
    atomic = name.startswith("atomic")
    where |= policy.of_instruction(run, atomic)
    if atomic:
        policy.check_return(run)
    if not name.startswith("load"):
        where["data"] = run.read("vdata", 32 * words)
    size = 0 if name.startswith("store") else (16 if name == "atomic_cmpswap" else 32) * words
    result = _perform(run.effects, name, where, _coordinates(run, count), FALSE, size)
    return [result] if size and run.instruction.outputs else []


def node(opcode: str) -> NodeMeaning | None:
    match = _INTRINSIC.fullmatch(opcode)
    return partial(_node, match[1], match[2]) if match else None


def instruction(name: str) -> InstructionMeaning | None:
    match = NAME.fullmatch(name)
    return partial(_execute, match[1].lower(), int(match[2]), int(match[3])) if match else None
