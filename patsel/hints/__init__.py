"""Repair hints: for a refuted rule, a small change with which it is proved."""
