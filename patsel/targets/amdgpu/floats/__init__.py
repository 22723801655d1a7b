"""The float ALUs, and the nodes that they select."""

from patsel.targets.amdgpu.floats import instructions, modes, modifiers, nodes, preconditions
from patsel.targets.amdgpu.isa_area import IsaArea

AREA = IsaArea(
    instruction=instructions.meaning,
    nodes=nodes.NODES,
    models=modifiers.MODELS,
    preconditions=preconditions.PRECONDITIONS,
    answers=modes.ANSWERS,
    defaults=modes.DEFAULTS,
    constants=modifiers.CONSTANTS,
)
