"""The text of `.td` files, and the mapping from tokens back to source locations.

A *position* is an index into the token stream. Lines and columns are computed only when shown.
"""

import codecs
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from patsel.diagnostics import InputError, Note, Span

DIRECTIVE = r"\#(ifdef|ifndef|else|endif|define)(?=\s|/[/*]|\Z)"

# Before Python 3.11.5, `(?:...)*+` keeps what its last, failed round read. A final `|(?!)` gives that back.
_BLANKS = r"\s*+(?:(?://[^\n]*+|/\*(?:[^*/]++|\*(?!/)|/(?!\*)|(?!))*+\*/|(?!))\s*+)*+"
_SKIP = re.compile(_BLANKS, re.ASCII)

# The last token of a file that `TOKEN` read to its end. No text has this character.
END = "\0"

# A directive, a nested comment, or an unclosed string or code block ends the tokens, for `Lexer` to handle.
# The rest of the text is then skipped outside the group, since to copy it each time would be quadratic.
TOKEN = re.compile(
    _BLANKS
    + r"""
    (?:( [A-Za-z_]\w*+ | [,;<>=(){}:\]?] | "(?:[^"\\\n]++|\\[^\n])*+" | \$[A-Za-z_]\w*+ | ![A-Za-z]++
    | 0x[0-9a-fA-F]++ | 0b[01]++ | \d++(?=x[0-9a-fA-F]|b[01]) | \w++ | [-+]\d++ | \.\.\.
    | \[\{.*?\}\] | (?!["]|\[\{|/\*|\#(?:ifdef|ifndef|else|endif|define)(?:\s|/[/*])). ) | .* )""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)

_NO_BREAK_SPACES = "\u00a0\u2007\u202f"
_LONGEST_SHOWN = 5000  # Each `Span` that is stored has a copy of its line.


class SourceFile:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        text = _decode(name, data).replace("\r\n", "\n").replace("\r", "\n")
        for space in _NO_BREAK_SPACES:
            text = text.replace(space, " ")
        self.text = text
        self.terminated = f"{self.text}\n{END}"

    @cached_property
    def _lines(self) -> tuple[list[str], list[int]]:
        """Each line's text, and where each starts."""
        lines = self.text.split("\n")
        return lines, [0, *accumulate([len(line) + 1 for line in lines])]

    def span(self, offset: int) -> Span:
        lines, starts = self._lines
        line = bisect_right(starts, offset)
        text = lines[line - 1]
        return Span(
            self.name, line, offset - starts[line - 1] + 1, "" if len(text) > _LONGEST_SHOWN else text
        )


def _decode(name: str, data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data:
        message = "the file is not UTF-8 text: it looks like UTF-16 or binary data"
        raise InputError(message, Span(name, data.count(b"\n", 0, max(0, data.find(b"\0"))) + 1))
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        message = f"the file is not UTF-8 text: byte 0x{error.object[error.start]:02x} can't be decoded"
        raise InputError(
            message, Span(name, before.count("\n") + 1, len(before) - before.rfind("\n"))
        ) from None


class Chunk:
    """A stretch of a file with no directive in it, which `TOKEN` splits in one call."""

    def __init__(self, file: SourceFile, start: int) -> None:
        self.file = file
        self.start = start

    @cached_property
    def _starts(self) -> list[int]:
        """Where the blanks before each token start."""
        return [*map(re.Match.start, TOKEN.finditer(self.file.terminated, self.start))]

    def offset(self, index: int) -> int:
        blanks = _SKIP.match(self.file.text, self._starts[index])
        assert blanks
        return blanks.end()

    def span(self, index: int, shift: int = 0) -> Span:
        return self.file.span(self.offset(index) + shift)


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
        self._spans: dict[int, Span] = {}

    def add(self, position: int, chunk: Chunk, token: int, inclusion: Inclusion | None) -> None:
        self._starts.append(position)
        self._runs.append((chunk, token - position, inclusion))

    def span(self, position: int) -> Span:
        return self._spans.get(position) or self._spans.setdefault(position, self.shifted_span(position, 0))

    def shifted_span(self, position: int, shift: int) -> Span:
        """The place that is `shift` characters into a token."""
        chunk, offset, _ = self._runs[bisect_right(self._starts, position) - 1]
        return chunk.span(position + offset, shift)

    def file_name(self, position: int) -> str:
        return self._runs[bisect_right(self._starts, position) - 1][0].file.name

    def inclusion(self, position: int) -> Inclusion | None:
        return self._runs[bisect_right(self._starts, position) - 1][2]

    def error(self, message: str, position: int, *notes: Note) -> InputError:
        return InputError(message, self.span(position), [*notes, *include_notes(self.inclusion(position))])


Place = tuple[SourceMap, int]
