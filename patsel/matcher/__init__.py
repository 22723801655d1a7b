"""Compiles rules into decision trees, and selects instructions with them.

`planner` turns each entry into a `Plan` of tests, `tree` merges the plans, and `interpreter` runs the tree.
"""

from patsel.matcher.matcher import CannotSelect, LeftOut, Matcher

__all__ = ["CannotSelect", "LeftOut", "Matcher"]
