"""Memory: address spaces, the instructions that reach them, and their addressing modes."""

from patsel.semantics.registers import InstructionMeaning
from patsel.targets.amdgpu.isa_area import IsaArea
from patsel.targets.amdgpu.memory import (
    addressing,
    buffer,
    buffer_nodes,
    descriptors,
    ds,
    flat,
    nodes,
    policy,
    scalar,
    spaces,
)


def _instruction(name: str) -> InstructionMeaning | None:
    return next(filter(None, (family.instruction(name) for family in (ds, flat, buffer, scalar))), None)


AREA = IsaArea(
    instruction=_instruction,
    nodes={**nodes.NODES, **buffer_nodes.NODES, **scalar.NODES},
    models={**addressing.MODELS, **descriptors.MODELS},
    preconditions=dict.fromkeys(("ISD::ADD", "ISD::PTRADD"), spaces.require_in_bounds),
    constants={**spaces.CONSTANTS, **{f"AMDGPU::CPol::{name}": bits for name, bits in policy.BITS.items()}},
    functions=scalar.FUNCTIONS,
)
