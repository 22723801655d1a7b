"""The float ALUs, and the nodes that they select."""

from patsel.targets.amdgpu.part import Part

PART = Part()
