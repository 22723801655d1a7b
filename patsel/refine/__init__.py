"""The refinement check: whether a result does only what its source may do."""
