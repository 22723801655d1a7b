"""What `defm`s add to the records that they expand to."""

from typing import NamedTuple

from patsel.diagnostics import Note
from patsel.tablegen.expr import Frame
from patsel.tablegen.source import SourceMap, include_notes

_LONGEST_TRAIL = 20


class Expansion(NamedTuple):
    """One run of a `defm`. `frame` is given if it adds a layer; `position` unless it only inherits."""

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


def trail(sources: SourceMap, position: int, expansion: Expansion | None) -> list[Note]:
    """The `defm`s and then the includes that led to a position."""
    defms = expansion_positions(expansion)
    notes = [Note("instantiated from here", sources.span(defm)) for defm in defms[:_LONGEST_TRAIL]]
    return notes + include_notes(sources.inclusion(defms[-1] if defms else position))
