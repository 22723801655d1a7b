"""Operations whose intrinsic and instruction share a table of operands, and mostly are uninterpreted events.

For an event, a proof shows only that both sides get the same operands. In each module, `OPERATIONS` is keyed
by a pattern for the intrinsic's name, and `INSTRUCTIONS` rewrites an instruction's name to its intrinsic's.
"""

import re
from functools import partial

from patsel.semantics.call import NodeMeaning
from patsel.semantics.registers import InstructionMeaning
from patsel.targets.amdgpu.isa_area import IsaArea
from patsel.targets.amdgpu.uninterpreted import (
    accesses,
    control,
    cross_lane,
    image,
    interpolation,
    matrix,
    matrix_contracts,
    matrix_gfx1250,
    nibbles,
    small_floats,
)
from patsel.targets.amdgpu.uninterpreted.operation import Uninterpreted

_EVENTS = (cross_lane, matrix, interpolation, accesses, nibbles, control)
_TABLES = (small_floats, *_EVENTS)
_VARIANTS = cross_lane.VARIANTS | small_floats.VARIANTS
_PREFIX = "int_amdgcn_"


def _find(name: str) -> tuple[str, Uninterpreted] | None:
    if name in small_floats.OPERATIONS:
        return name, small_floats.OPERATIONS[name]
    operations = (pair for table in (matrix_gfx1250, *_EVENTS) for pair in table.OPERATIONS.items())
    found = next((operation for pattern, operation in operations if re.fullmatch(pattern, name)), None)
    # A matrix's shape and its type are written with and without an underscore between them.
    return (re.sub(r"(x\d+)_", r"\1", name), found) if found else None


def _node(opcode: str) -> NodeMeaning | None:
    opcode = _PREFIX + "atomic_fence" if opcode == "ISD::ATOMIC_FENCE" else opcode
    name = opcode.removeprefix(_PREFIX)
    found = _VARIANTS.get(name) or (_find(name) if opcode.startswith(_PREFIX) else None)
    return partial(found[1].node, found[0]) if found else image.node(opcode)


def _instruction(name: str) -> InstructionMeaning | None:
    for pattern, spelling in (pair for table in _TABLES for pair in table.INSTRUCTIONS.items()):
        if match := re.fullmatch(pattern, name):
            found = _find(match.expand(spelling).lower())
            return partial(found[1].instruction, found[0]) if found else None
    return image.instruction(name)


AREA = IsaArea(instruction=_instruction, nodes=accesses.NODES, node=_node, models=matrix_contracts.MODELS)
