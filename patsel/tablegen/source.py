"""The text of `.td` files, and the mapping from tokens back to source locations.

A *position* is an index into the token stream. Lines and columns are computed only when shown.
"""

import codecs
import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from patsel.diagnostics import InputError, Note, Span

DIRECTIVE = r"\#(ifdef|ifndef|else|endif|define)(?=\s|/[/*]|\Z)"

# A directive or a nested comment swallows the rest of the text as one token, for `Preprocessor` to handle.
TOKEN = re.compile(
    r"""\s*+(?:(?://[^\n]*+|/\*(?:[^*/]++|\*(?!/)|/(?!\*))*+\*/)\s*+)*+
    ( [A-Za-z_]\w*+ | [,;<>=(){}:\]?] | "(?:[^"\\\n]++|\\[^\n])*+" | \$[A-Za-z_]\w*+ | ![A-Za-z]++
    | 0x[0-9a-fA-F]++ | 0b[01]++ | \d++(?=x[0-9a-fA-F]|b[01]) | \w++ | [-+]\d++ | \.\.\.
    | \[\{.*?\}\] | (?:\[\{|/\*|\#(?:ifdef|ifndef|else|endif|define)(?=\s|/[/*]|\Z)).* | . | \Z )""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)

_NO_BREAK_SPACES = re.compile("[\u00a0\u2007\u202f]")


class SourceFile:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        text = _decode(name, data).replace("\r\n", "\n").replace("\r", "\n")
        self.text = text if text.isascii() else _NO_BREAK_SPACES.sub(" ", text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text) + 1]

    def span(self, offset: int) -> Span:
        starts = self._line_starts
        line = bisect_right(starts, offset)
        start = starts[line - 1]
        return Span(self.name, line, offset - start + 1, self.text[start : starts[line] - 1])


def _decode(name: str, data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data:
        message = "the file is not UTF-8 text: it looks like UTF-16 or binary data"
        raise InputError(message, Span(name, data.count(b"\n", 0, max(0, data.find(b"\0"))) + 1))
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode().split("\n")
        message = f"the file is not UTF-8 text: byte 0x{error.object[error.start]:02x} can't be decoded"
        raise InputError(message, Span(name, len(before), len(before[-1]) + 1)) from None


class Chunk:
    """A stretch of a file with no directive in it, which `TOKEN` splits in one call."""

    def __init__(self, file: SourceFile, start: int) -> None:
        self.file = file
        self.start = start

    @cached_property
    def _offsets(self) -> list[int]:
        return [match.start(1) for match in TOKEN.finditer(self.file.text, self.start)]

    def span(self, index: int, shift: int = 0) -> Span:
        return self.file.span(self._offsets[index] + shift)


class Inclusion(NamedTuple):
    """An `include`, located by the token of its file name, with the enclosing one as `outer`."""

    chunk: Chunk
    token: int
    outer: "Inclusion | None"


def include_notes(inclusion: Inclusion | None) -> list[Note]:
    notes = []
    while inclusion:
        notes.append(Note("included from here", inclusion.chunk.span(inclusion.token)))
        inclusion = inclusion.outer
    return notes


class SourceMap:
    """Where each run of the token stream came from."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._runs: list[tuple[Chunk, int, Inclusion | None]] = []

    def add(self, position: int, chunk: Chunk, token: int, inclusion: Inclusion | None) -> None:
        self._starts.append(position)
        self._runs.append((chunk, token - position, inclusion))

    def span(self, position: int, shift: int = 0) -> Span:
        chunk, offset, _ = self._runs[bisect_right(self._starts, position) - 1]
        return chunk.span(position + offset, shift)

    def inclusion(self, position: int) -> Inclusion | None:
        return self._runs[bisect_right(self._starts, position) - 1][2]

    def error(self, message: str, position: int, *notes: Note) -> InputError:
        return InputError(message, self.span(position), [*notes, *include_notes(self.inclusion(position))])


Place = tuple[SourceMap, int]
