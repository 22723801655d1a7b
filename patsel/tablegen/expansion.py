"""The stack of `defm`s that a record was expanded from, for locations and error notes."""

from typing import NamedTuple

from patsel.diagnostics import Note
from patsel.tablegen.expr import Frame
from patsel.tablegen.source import SourceMap, include_notes

_MAX_DEFM_NOTES = 20


class Expansion(NamedTuple):
    """One run of a `defm`. `frame` is None if it adds no layer; `position` is None for a base multiclass."""

    position: int | None
    frame: Frame | None
    outer: "Expansion | None"


def expansion_positions(expansion: Expansion | None) -> list[int]:
    positions = []
    while expansion:
        position, _, expansion = expansion
        if position is not None:
            positions.append(position)
    return positions


def backtrace(sources: SourceMap, position: int, expansion: Expansion | None) -> list[Note]:
    """Return notes for the `defm`s and then the includes that led to a position."""
    defms = expansion_positions(expansion)
    notes = [Note("instantiated from here", sources.span(defm)) for defm in defms[:_MAX_DEFM_NOTES]]
    return notes + include_notes(sources.inclusion(defms[-1] if defms else position))
