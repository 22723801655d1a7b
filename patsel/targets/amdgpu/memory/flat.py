"""The flat, global and scratch instructions."""

import re

from patsel.semantics.context import Context
from patsel.semantics.effects import Place
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.targets.amdgpu.memory import spaces, transfers
from patsel.targets.amdgpu.subtargets import GFX9, GFX10, GFX12, generation
from patsel.terms import Term, const

_NAME = re.compile(r"(FLAT|GLOBAL|SCRATCH)_(.+?)(?:_SADDR|_SVS|_ST)?(_RTN)?(_t16)?")


def encoded_offset(context: Context, segment: str, offset: Term) -> Term:
    """What the hardware adds to an address, given an offset that may not fit its field."""
    level = generation(context)
    field = offset.zext(12 if level == GFX10 else 24 if level >= GFX12 else 13)
    if segment != "FLAT" or level >= GFX12:
        return field.sext(64)
    if level < GFX9 or context.fact("hasFlatSegmentOffsetBug()"):
        return const(0, 64)
    return field.zext(field.width - 1).zext(64)


def _place(run: Execution, segment: str) -> Place:
    offset = encoded_offset(run.context, segment, run.field("offset", 24))
    if segment == "SCRATCH":
        registers = (run.read(name, 32) for name in ("vaddr", "saddr") if run.has(name))
        return spaces.place(spaces.PRIVATE, sum(registers, const(0, 32)) + offset.zext(32))
    base = (
        run.read("saddr", 64) + run.read("vaddr", 32).zext(64) if run.has("saddr") else run.read("vaddr", 64)
    )
    if segment == "GLOBAL":
        return spaces.place(spaces.GLOBAL, base + offset)
    return spaces.flat_place(run.context, base, offset)


def instruction(name: str) -> InstructionMeaning | None:
    match = _NAME.fullmatch(name)
    transfer = match and transfers.vector_memory(match[2], true16=bool(match[4]), returns=bool(match[3]))
    if not match or not transfer:
        return None

    def meaning(run: Execution) -> list[Term]:
        transfers.ignore(run, "cpol", "glc", "slc", "dlc")
        return transfer(run, transfers.Bytes(run.effects, lambda size, atomic: _place(run, match[1])))

    return meaning
