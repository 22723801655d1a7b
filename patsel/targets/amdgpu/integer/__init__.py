"""The integer ALUs, and the nodes that they select."""

import re

from patsel.semantics.registers import InstructionMeaning
from patsel.targets.amdgpu.integer import (
    add_min_max,
    compares,
    dots,
    indirect,
    nodes,
    scalar,
    short_forms,
    truth_tables,
    vector,
)
from patsel.targets.amdgpu.isa_area import IsaArea

ALU = {**scalar.INSTRUCTIONS, **vector.INSTRUCTIONS, **compares.INSTRUCTIONS, **dots.INSTRUCTIONS}
ALU |= add_min_max.INSTRUCTIONS


def _meaning(name: str) -> InstructionMeaning | None:
    # These suffixes change only which operands there are, and where the result goes.
    stem = re.sub(r"(_gfx9|_gfx11|_gfx1250|_opsel|_pseudo|(_IMM)?_PSEUDO)?(_t16|_fake16)?$", "", name)
    return ALU.get(stem) or indirect.INSTRUCTIONS.get(name) or short_forms.INSTRUCTIONS.get(name)


AREA = IsaArea(
    instruction=_meaning,
    nodes=nodes.NODES | dots.NODES | add_min_max.NODES,
    models=dots.MODELS | indirect.MODELS | truth_tables.MODELS,
)
