"""Prove TableGen instruction-selection patterns, and compile them into a matcher."""

__version__ = "0.1.0"
