"""Reproducers: for a refuted rule, LLVM IR that makes `llc` select it."""
