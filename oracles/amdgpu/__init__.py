"""Oracles and input generators for AMDGPU."""
