"""Scalar loads, from memory and from buffers."""

import re
from functools import partial

from patsel.semantics import arithmetic as math
from patsel.semantics.call import Call, NodeMeaning
from patsel.semantics.context import Context
from patsel.semantics.effects import Effects
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.semantics.values import Value
from patsel.targets.amdgpu.memory import spaces, transfers
from patsel.targets.amdgpu.subtargets import GFX8, GFX9, GFX12, since
from patsel.terms import FALSE, Term, const

_NAME = re.compile(r"S_(BUFFER_)?LOAD_(?:DWORD(?:X(\d+))?|([IU])(8|16))_(IMM|SGPR|SGPR_IMM|IMM_ci)(?:_ec)?")

# LLVM also asks whether the memory may have been written before, which `select` can't know: hence the option.
FUNCTIONS = """
bool isUniformLoad(const SDNode *N) {
  const auto *Load = cast<MemSDNode>(N);
  uint64_t Size = Load->getMemoryVT().getStoreSize();
  unsigned Space = Load->getAddressSpace();
  if (N->isDivergent() || Load->getAlign().value() < (Size < 4 ? Size : 4))
    return false;
  if (Space == AMDGPUAS::GLOBAL_ADDRESS)
    return Subtarget->getScalarizeGlobalBehavior() && !Load->isVolatile();
  return Space == AMDGPUAS::CONSTANT_ADDRESS || Space == AMDGPUAS::CONSTANT_ADDRESS_32BIT;
}
"""


def offset_field(context: Context, literal: bool, buffer: bool) -> tuple[int, bool, int]:
    """The width of the immediate offset, whether it is signed, and its unit in bytes."""
    if not since(context, GFX8):
        return 32 if literal else 8, False, 4
    signed = since(context, GFX9) and not buffer
    return (23 if since(context, GFX12) else 20) + signed, signed, 1


def _buffer_load(effects: Effects, descriptor: Term, offset: Term, size: int, free: Term = FALSE) -> Term:
    operands = {"descriptor": descriptor, "offset": offset}
    return effects.perform(f"scalar buffer load of {size} bytes", operands, free)(8 * size)


def _load(buffer: bool, size: int, signed: bool, form: str, run: Execution) -> list[Term]:
    transfers.ignore(run, "cpol", "glc", "dlc")
    offset = run.read("soffset", 32).zext(64) if "SGPR" in form else const(0, 64)
    if "IMM" in form:
        bits, may_be_negative, unit = offset_field(run.context, form == "IMM_ci", buffer)
        offset += math.extend(run.field("offset", bits), 64, may_be_negative) * unit
    if buffer:
        data = _buffer_load(run.effects, run.read("sbase", 128), offset.zext(32), size)
    else:
        address = (run.read("sbase", 64) + offset) & -min(size, 4)
        data = run.effects.load(spaces.place(spaces.GLOBAL, address), size)
    return [math.extend(data, max(data.width, 32), signed)]


def instruction(name: str) -> InstructionMeaning | None:
    match = _NAME.fullmatch(name)
    if match is None:
        return None
    size = int(match[4]) // 8 if match[4] else 4 * int(match[2] or 1)
    return partial(_load, bool(match[1]), size, match[3] == "I", match[5])


def _node(size: int | None, signed: bool, call: Call) -> list[Value]:
    descriptor, offset, _ = call.args
    free = descriptor.any_poison | offset.any_poison
    data = _buffer_load(call.effects, descriptor.bits, offset.bits, size or call.type.bits // 8, free)
    return [Value.of(call.type, math.extend(data, call.type.bits, signed), free)]


NODES: dict[str, NodeMeaning] = {
    f"AMDGPUISD::SBUFFER_LOAD{suffix}": partial(_node, size, size is not None and "U" not in suffix)
    for suffix, size in {"": None, "_BYTE": 1, "_UBYTE": 1, "_SHORT": 2, "_USHORT": 2}.items()
}
