"""Limits on a query. They count a solver's steps, which unlike seconds depend on no machine or load.

A unit of work takes about a millisecond.
"""

from typing import TypeAlias

Inputs: TypeAlias = dict[str, int]

SHORT_WORK = 100
DEFAULT_WORK = 3_000
OUT_OF_WORK = "the solver reached its limit of work"
_WORK_PER_SECOND = 100


class Undecided(Exception):
    """The solver gave no answer. The message says why."""


class WorkLimitReached(Undecided):
    """The query would end so on any machine."""

    def __init__(self) -> None:
        super().__init__(OUT_OF_WORK)


def work_for(timeout: float) -> int:
    """The limit for one attempt. All attempts at a hopeless query take about half of the time-out."""
    return max(round(min(timeout, 1e9) * _WORK_PER_SECOND), 1)
