"""Memory."""

from patsel.targets.amdgpu.part import Part

PART = Part()
