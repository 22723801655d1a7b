"""The flat, global and scratch instructions."""

import re
from collections.abc import Mapping
from functools import partial

from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Place
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.targets.amdgpu.memory import scaling, spaces, transfers
from patsel.targets.amdgpu.subtargets import GFX9, GFX10, GFX12, generation, since
from patsel.terms import Term, any_of, const, ite

_NAME = re.compile(r"(FLAT|GLOBAL|SCRATCH)_(.+?)(?:_t16)?(?:_SADDR|_SVS|_ST)?(_RTN)?(?:_t16)?")


def encoded_offset(context: ProofContext, segment: str, offset: Term) -> Term:
    """What the hardware adds to an address, given an offset that may not fit its field."""
    level = generation(context)
    field = offset.zext(12 if level == GFX10 else 24 if level >= GFX12 else 13)
    if segment != "FLAT" or level >= GFX12:
        return field.sext(64)
    return const(0, 64) if level < GFX9 else field.zext(field.width - 1).zext(64)


def lane_offset(context: ProofContext, register: Term) -> Term:
    """What a global instruction adds to a scalar base."""
    return register.sext(64) if context.fact("hasGFX1250Insts()") else register.zext(64)


def scratch_faults(context: ProofContext, registers: Mapping[str, Term], offset: Term) -> dict[str, Term]:
    """By description, the conditions under which a scratch access goes wrong although its sum is right."""
    faults = {}
    if not since(context, GFX12):
        faults["has a negative base"] = any_of(each.sign for each in registers.values())
    if "saddr" in registers and context.fact("hasNegativeScratchOffsetBug()"):
        faults["has a negative offset beside a scalar base"] = offset.sign
    if "vaddr" in registers and context.fact("hasNegativeUnalignedScratchOffsetBug()"):
        faults["has a negative offset that is no multiple of 4"] = offset.sign & offset.zext(2).ne(0)
    if len(registers) == 2 and context.fact("hasFlatScratchSVSSwizzleBug()"):
        low = registers["vaddr"].zext(2), registers["saddr"].zext(2) + offset.zext(2)
        faults["carries out of the low two bits of its address"] = (low[0] + low[1]).ult(low[0])
    return faults


def offset_picks_window(context: ProofContext) -> Term:
    """Whether the offset helps to pick the window beside a scalar base, which no document says."""
    return context.opaque_bit("whether the offset helps to pick the window, beside a scalar base")


def address_parts(run: Execution, segment: str, size: int) -> tuple[Term, Term]:
    """What the registers of a flat or global instruction add up to, and its offset."""
    offset = encoded_offset(run.context, segment, run.field("offset", 24))
    if not run.has("saddr"):
        return run.read("vaddr", 64), offset
    index = lane_offset(run.context, run.read("vaddr", 32))
    return run.read("saddr", 64) + scaling.of_instruction(run, index, size), offset


def _scratch_place(run: Execution, size: int) -> Place:
    offset = encoded_offset(run.context, "SCRATCH", run.field("offset", 24))
    registers = {name: run.read(name, 32) for name in ("vaddr", "saddr") if run.has(name)}
    if "vaddr" in registers:
        registers["vaddr"] = scaling.of_instruction(run, registers["vaddr"], size)
    for words, condition in scratch_faults(run.context, registers, offset).items():
        run.forbid(condition, words)
    return spaces.place(spaces.PRIVATE, sum(registers.values(), const(0, 32)) + offset.zext(32))


def place(run: Execution, segment: str, size: int) -> Place:
    if segment == "SCRATCH":
        return _scratch_place(run, size)
    context, (base, offset) = run.context, address_parts(run, segment, size)
    if segment == "GLOBAL":
        return spaces.place(spaces.GLOBAL, base + offset)
    if context.fact("hasFlatSegmentOffsetBug()"):
        offset = ite(spaces.flat_place(context, base).memory.eq(spaces.GLOBAL), offset.like(0), offset)
    if run.has("saddr"):
        counts = offset_picks_window(context)
        base, offset = ite(counts, base + offset, base), ite(counts, offset.like(0), offset)
    found = spaces.flat_place(context, base, offset)
    if spaces.needs_natural_alignment(context, size):
        misaligned = found.memory.eq(spaces.LOCAL) & spaces.is_misaligned(found.address, size)
        run.forbid(misaligned, "reaches local memory at an address that isn't aligned to its size")
    return found


def instruction(name: str) -> InstructionMeaning | None:
    match = _NAME.fullmatch(name)
    transfer = match and transfers.vector_memory(match[2], true16="_t16" in name, returns=bool(match[3]))
    if not match or not transfer:
        return None

    return lambda run: transfer(run, transfers.vector_bytes(run, partial(place, run, match[1])))
