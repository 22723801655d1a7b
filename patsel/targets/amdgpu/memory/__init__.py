"""Memory: address spaces, the instructions that reach them, and their addressing modes."""

from patsel.semantics.memory import NODES
from patsel.semantics.registers import InstructionMeaning
from patsel.targets.amdgpu.memory import (
    addressing,
    buffer,
    buffer_nodes,
    descriptors,
    ds,
    flat,
    nodes,
    scalar,
    shapes,
    spaces,
)
from patsel.targets.amdgpu.part import Part

# The bits of a `cpol` operand. No proof checks them, but transforms name them.
_CACHE_POLICY = {
    "GLC": 1,
    "SLC": 2,
    "DLC": 4,
    "SCC": 16,
    "ALL_pregfx12": 23,
    "SWZ_pregfx12": 8,
    "ALL": 31,
    "SWZ": 64,
}

_ACCESSES = [*(f"ISD::{name}" for name in NODES), "AMDGPUISD::ATOMIC_CMP_SWAP"]


def _instruction(name: str) -> InstructionMeaning | None:
    return next(filter(None, (family.instruction(name) for family in (ds, flat, buffer, scalar))), None)


PART = Part(
    instruction=_instruction,
    nodes={**nodes.NODES, **buffer_nodes.NODES, **scalar.NODES},
    models={**addressing.MODELS, **descriptors.MODELS},
    builds=[shapes.MOVE],
    preconditions=dict.fromkeys(_ACCESSES, spaces.require_legal_access)
    | dict.fromkeys(("ISD::ADD", "ISD::PTRADD"), spaces.require_in_bounds),
    constants={**spaces.CONSTANTS, **{f"AMDGPU::CPol::{name}": bits for name, bits in _CACHE_POLICY.items()}},
    functions=scalar.FUNCTIONS,
)
