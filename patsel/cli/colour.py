"""Colour for messages and reports on a terminal. Below this layer, all text is plain."""

import os
import re
from typing import TextIO

import click

_COLOURS = {
    **dict.fromkeys(("error", "Error", "refuted"), "red"),
    **dict.fromkeys(("warning", "unknown", "unsupported", "vacuous"), "yellow"),
    **dict.fromkeys(("note", "trusted", "hint"), "cyan"),
    "proved": "green",
}
_WORDS = "|".join(_COLOURS)
_HEADLINE = re.compile(rf"^(\S.*?:\d+(?::\d+)?: |  (?=hint)|)({_WORDS}):", re.MULTILINE)
_CARET = re.compile(r"(?<![^\n])( *)\^$", re.MULTILINE)
_TOTALS = re.compile(r"^\d+ rules?: .*", re.MULTILINE)
_COUNT = re.compile(rf"(?<=[:,] )\d+ ({_WORDS})")
_COMMENT = re.compile(r"(?:^|(?<=  )); .*", re.MULTILINE)


def wanted(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def paint(text: str) -> str:
    def headline(found: re.Match[str]) -> str:
        place = click.style(found[1], bold=True) if found[1].strip() else found[1]
        return place + click.style(f"{found[2]}:", fg=_COLOURS[found[2]], bold=True)

    def totals(line: re.Match[str]) -> str:
        return _COUNT.sub(lambda found: click.style(found[0], fg=_COLOURS[found[1]], bold=True), line[0])

    text = _TOTALS.sub(totals, _HEADLINE.sub(headline, text))
    text = _COMMENT.sub(lambda found: click.style(found[0], dim=True), text)
    return _CARET.sub(lambda found: found[1] + click.style("^", fg="green", bold=True), text)
