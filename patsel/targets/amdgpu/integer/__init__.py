"""The integer ALUs, and the nodes that they select."""

from patsel.targets.amdgpu.integer import compares, nodes, scalar, vector
from patsel.targets.amdgpu.part import Part

_INSTRUCTIONS = {**scalar.INSTRUCTIONS, **vector.INSTRUCTIONS, **compares.INSTRUCTIONS}

PART = Part(instruction=_INSTRUCTIONS.get, nodes=nodes.NODES)
