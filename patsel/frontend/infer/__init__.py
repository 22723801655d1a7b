"""Type inference for patterns."""
