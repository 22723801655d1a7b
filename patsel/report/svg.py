"""Lays a picture out in rows and draws it as SVG, so that reports don't need Graphviz."""

import itertools
import textwrap
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from statistics import fmean

import networkx

from patsel.report.escape import printable
from patsel.report.picture import COLOURS, Box, Picture

_CHARACTER, _LINE, _PADDING = 7.3, 16, 7  # Of 12px monospace text.
_GAP, _ROW_GAP, _COLUMNS = 14, 26, 44


@dataclass(eq=False)
class _PlacedBox:
    """A box with its size and position. If `box` is None, the point where a long link crosses a row."""

    box: Box | None = None
    lines: list[tuple[str, bool]] = field(default_factory=list)  # Each with whether it is bold.
    width: float = 0
    height: float = 0
    x: float = 0  # Of the box's centre.
    row: int = 0
    onward: list[tuple["_PlacedBox", bool]] = field(default_factory=list)  # Each with whether it is dashed.

    def link_x(self, number: int) -> float:
        """Where the link with this number leaves the box. Links go left to right, as operands do."""
        return self.x + self.width * ((number + 1) / (len(self.onward) + 1) - 0.5)


def _sized(box: Box) -> _PlacedBox:
    texts = [*((line, False) for line in box.lines), (box.value, True)]
    lines = [(part, bold) for text, bold in texts for part in textwrap.wrap(printable(text), _COLUMNS)]
    cells = (sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in line) for line, _ in lines)
    padding = 0 if box.role == "label" else 2 * _PADDING
    width, height = max(cells, default=1) * _CHARACTER + padding, len(lines) * _LINE + padding / 2
    return _PlacedBox(box, lines, width, height)


def _rows(picture: Picture) -> list[list[_PlacedBox]]:
    """Assigns boxes to rows, roots first, and splits links so that each joins two adjacent rows."""
    places: dict[Hashable, _PlacedBox] = {key: _sized(box) for key, box in picture.boxes.items()}
    for start, end, label, dashed in picture.links:
        target = places[end]
        if label:
            target = places[object()] = _sized(Box((label,), "label"))
            target.onward.append((places[end], dashed))
        places[start].onward.append((target, dashed))
    successors = {place: [end for end, _ in place.onward] for place in places.values()}
    graph: networkx.DiGraph[_PlacedBox] = networkx.DiGraph(successors)
    rows = [list(row) for row in networkx.topological_generations(graph)]
    for number, row in enumerate(rows):
        for place in row:
            place.row = number
    for number, row in enumerate(rows):
        passing: dict[
            tuple[_PlacedBox, bool], _PlacedBox
        ] = {}  # Long links to the same box share their points.
        for place in row:
            for index, link in enumerate(place.onward):
                if link[0].row > number + 1:
                    if link not in passing:
                        passing[link] = _PlacedBox(row=number + 1, onward=[link])
                        rows[number + 1].append(passing[link])
                    place.onward[index] = passing[link], link[1]
    return rows


def _spread(row: Sequence[_PlacedBox], wanted: Sequence[float]) -> None:
    """Places a row's boxes, in order, near their wanted x. Those that would overlap move as a group."""
    ends = itertools.accumulate(place.width + _GAP for place in row)
    offsets = [end - place.width / 2 for end, place in zip(ends, row, strict=True)]
    groups: list[tuple[float, int]] = []
    for wish, offset in zip(wanted, offsets, strict=True):
        shift, size = wish - offset, 1
        while groups and groups[-1][0] > shift:
            other, count = groups.pop()
            shift, size = (shift * size + other * count) / (size + count), size + count
        groups.append((shift, size))
    shifts = (shift for shift, size in groups for _ in range(size))
    for place, offset, shift in zip(row, offsets, shifts, strict=True):
        place.x = offset + shift


def _arrange(rows: Sequence[list[_PlacedBox]]) -> None:
    incoming: dict[_PlacedBox, list[float]] = {}
    for row in rows:
        wishes = {place: fmean(incoming.get(place, [0])) for place in row}
        row.sort(key=wishes.__getitem__)
        _spread(row, [wishes[place] for place in row])
        for place in row:
            for number, (end, _) in enumerate(place.onward):
                incoming.setdefault(end, []).append(place.link_x(number))
    # A second pass, from the last row back, centres each box over the boxes that it links to.
    for row in reversed(rows):
        _spread(row, [fmean([end.x for end, _ in place.onward] or [place.x]) for place in row])


def draw(picture: Picture) -> str:
    rows = _rows(picture)
    _arrange(rows)
    places = [place for row in rows for place in row]
    left = min((place.x - place.width / 2 for place in places), default=0) - _GAP
    width = max((place.x + place.width / 2 for place in places), default=0) + _GAP - left
    heights = [max(place.height for place in row) for row in rows]
    tops = [*itertools.accumulate((each + _ROW_GAP for each in heights), initial=float(_GAP))]
    height = tops[-1] - _ROW_GAP + _GAP if rows else 0
    way = 1 if picture.roots_on_top else -1
    middles = [(top + each / 2) * way % height for top, each in zip(tops, heights, strict=False)]
    links = []
    for place in places:
        for number, (end, dashed) in enumerate(place.onward):
            # Straight within a row, so that a link never cuts a taller neighbour.
            x, y, to = place.link_x(number), middles[place.row], middles[end.row]
            leave, reach = y + way * heights[place.row] / 2, to - way * heights[end.row] / 2
            bend = (leave + reach) / 2
            curve = f"C{x:.0f} {bend:.0f} {end.x:.0f} {bend:.0f} {end.x:.0f} {reach:.0f}"
            dashes = ' stroke-dasharray="4 3"' * dashed
            links.append(f'<path d="M{x:.0f} {y:.0f}V{leave:.0f}{curve}V{to:.0f}"{dashes}/>')
    boxes = (part for place in places for part in _box(place, middles[place.row]))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(printable(picture.title))}"'
        f' width="{width:.0f}" height="{height:.0f}" viewBox="{left:.0f} 0 {width:.0f} {height:.0f}"'
        ' font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="12" text-anchor="middle"'
        ' fill="#1c2128" style="background:#fff;border-radius:6px">'
        f'<g fill="none" stroke="#6b7480">{"".join(links)}</g>{"".join(boxes)}</svg>'
    )


def _box(place: _PlacedBox, middle: float) -> Iterator[str]:
    if place.box is None:
        return
    fill, outline = COLOURS[place.box.role]
    yield (
        f'<g class="{place.box.role}"><rect x="{place.x - place.width / 2:.0f}"'
        f' y="{middle - place.height / 2:.0f}" width="{place.width:.0f}" height="{place.height:.0f}"'
        f' rx="5" fill="{fill}" stroke="{outline}"/>'
    )
    for number, (line, bold) in enumerate(place.lines):
        y = middle + (number - len(place.lines) / 2) * _LINE + 12
        weight = ' font-weight="bold"' * bold
        yield f'<text x="{place.x:.0f}" y="{y:.0f}"{weight}>{escape(line)}</text>'
    yield "</g>"
