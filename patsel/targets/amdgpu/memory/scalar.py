"""Scalar loads, from memory and from buffers."""

import re
from collections.abc import Sequence
from functools import partial

from patsel.semantics import arithmetic as math
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Effects
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.semantics.values import Value
from patsel.targets.amdgpu.memory import policy, scaling, spaces
from patsel.targets.amdgpu.subtargets import GFX8, GFX9, GFX12, since
from patsel.terms import FALSE, Term, all_of, const

_NAME = re.compile(r"S_(BUFFER_)?LOAD_(?:DWORD(?:X(\d+))?|([IU])(8|16))_(IMM|SGPR|SGPR_IMM|IMM_ci)(?:_ec)?")

# `isInvariant` also stands for LLVM's mark on a load that no earlier store may clobber.
FUNCTIONS = """
bool isUniformLoad(const SDNode *N) {
  const auto *Load = cast<MemSDNode>(N);
  uint64_t Size = Load->getMemoryVT().getStoreSize();
  unsigned Space = Load->getAddressSpace();
  if (N->isDivergent() || Load->getAlign().value() < (Size < 4 ? Size : 4))
    return false;
  if (Space == AMDGPUAS::GLOBAL_ADDRESS)
    return Load->isInvariant() && !Load->isVolatile();
  return Space == AMDGPUAS::CONSTANT_ADDRESS || Space == AMDGPUAS::CONSTANT_ADDRESS_32BIT;
}
"""


def offset_field(context: ProofContext, literal: bool, buffer: bool) -> tuple[int, bool, int]:
    """The width of the immediate offset, whether it is signed, and its unit in bytes."""
    if not since(context, GFX8):
        return 32 if literal else 8, False, 4
    signed = since(context, GFX9) and not buffer
    return (23 if since(context, GFX12) else 20) + signed, signed, 1


def _aligned(part: Term, size: int) -> Term:
    return part & -min(size, 4)


def adds_exactly(parts: Sequence[Term]) -> Term:
    """Whether the low bits that a load drops from each part are those that it would drop from their sum."""
    return all_of(
        sum((part.zext(bits).zext(4) for part in parts), const(0, 4)).ult(1 << bits) for bits in (1, 2)
    )


def _buffer_load(effects: Effects, operands: dict[str, Term], size: int, free: Term = FALSE) -> Term:
    return effects.perform(f"scalar buffer load of {size} bytes", operands, free)(8 * size)


def _load(buffer: bool, size: int, signed: bool, form: str, run: Execution) -> list[Term]:
    parts = [scaling.of_instruction(run, run.read("soffset", 32).zext(64), size)] if "SGPR" in form else []
    if "IMM" in form:
        bits, may_be_negative, unit = offset_field(run.context, form == "IMM_ci", buffer)
        parts.append(math.extend(run.field("offset", bits), 64, may_be_negative) * unit)
    offset = sum((_aligned(part, size) for part in parts), const(0, 64))
    if buffer:
        operands = {"descriptor": run.read("sbase", 128), "offset": offset}
        data = _buffer_load(run.effects, operands | policy.of_instruction(run, False), size)
    else:
        policy.check_plain(run)
        run.forbid(sum(parts[1:], parts[0]).sign, "has offsets whose sum is negative")
        first = len(run.effects.accesses)
        address = _aligned(run.read("sbase", 64), size) + offset
        data = run.effects.load(spaces.place(spaces.GLOBAL, address), size)
        run.effects.amend(first, incoherent=True)
    return [math.extend(data, max(data.width, 32), signed)]


def instruction(name: str) -> InstructionMeaning | None:
    match = _NAME.fullmatch(name)
    if match is None:
        return None
    size = int(match[4]) // 8 if match[4] else 4 * int(match[2] or 1)
    return partial(_load, bool(match[1]), size, match[3] == "I", match[5])


def _node(size: int | None, signed: bool, call: NodeCall) -> list[Value]:
    descriptor, offset, bits = call.args
    free = descriptor.any_poison | offset.any_poison
    size = size or call.type.bits // 8
    operands = {"descriptor": descriptor.bits, "offset": _aligned(offset.bits.zext(64), size)}
    operands |= policy.of_intrinsic(call.context, bits.bits, False)
    data = _buffer_load(call.effects, operands, size, free)
    return [Value.of(call.type, math.extend(data, call.type.bits, signed), free)]


NODES: dict[str, NodeMeaning] = {
    f"AMDGPUISD::SBUFFER_LOAD{suffix}": partial(_node, size, size is not None and "U" not in suffix)
    for suffix, size in {"": None, "_BYTE": 1, "_UBYTE": 1, "_SHORT": 2, "_USHORT": 2}.items()
}
