"""What `defm`s add to the records that they expand to."""

from typing import TYPE_CHECKING, NamedTuple

from patsel.diagnostics import Note
from patsel.tablegen.classes import Body
from patsel.tablegen.expr import Frame
from patsel.tablegen.source import SourceMap, include_notes
from patsel.tablegen.types import RecordType

if TYPE_CHECKING:
    from patsel.tablegen.record import Record
    from patsel.tablegen.session import Session

_LONGEST_TRAIL = 20


class Shape:
    """What records have in common if their defs have one type and the same `defm`s add to them."""

    __slots__ = ("checked", "layers", "overridden", "records", "session", "type")

    def __init__(self, session: "Session", type: RecordType, layers: tuple[Body, ...] = ()) -> None:
        self.session = session
        self.type = type
        # The trailing classes and enclosing `let`s of the `defm`s that have any, innermost first.
        self.layers = layers
        self.overridden: set[str] = set()
        for layer in layers:
            self.overridden.update(layer.origins, *[parent.body.type.fields for parent in layer.parents])
        self.checked = any(layer.checks for layer in layers)
        self.records: list[Record] = []
        session.shapes.append(self)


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
