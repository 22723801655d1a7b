"""One line of the text that LLVM prints for a SelectionDAG, such as `t5: i32 = add nsw # D:1 t2, t4`."""

import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from patsel.diagnostics import InputError, Span

_ID = r"(?:t\d+|0x[0-9a-fA-F]+)"
_TYPES = r"\w+(?:,\w+){0,9999}"
_NAME = r"[A-Za-z_][\w.]*(?:::[\w.]+)*"
# A node's line may start with a comment marker, or with the `>` of a quoted mail.
START = re.compile(rf"(?:^[ ;>/#]*|Cannot select: +)(?P<id>{_ID}): +(?P<types>{_TYPES}) += +")
_REFERENCE = re.compile(rf"({_ID})(?::(\d{{1,4}}))?")
_INLINE = re.compile(rf"({_NAME}):(?=[A-Za-z])({_TYPES})")
_MARK = re.compile(r" # +D:([01])")
_REMARK = re.compile(
    r" \[(?:ORD=|ID=|NoOfDbgValues|pcsections |mmra )[^\]\[]*+\]| DbgVal\((?:(?! DbgVal\().)*?:\"[^\"]*\""
)
_SOURCE_PLACE = re.compile(r"[^,]*:\d+(?: +@\[.*)? *")
_OPERATOR = re.compile(_NAME)
_OPERAND = re.compile(rf"{_REFERENCE.pattern},?(?![^ ])|(?!D:){_INLINE.pattern}")
_FLAGS = re.compile(r"\w[\w ]*")
_PUNCTUATION = re.compile(r"\"[^\"]*\"|'[^']*'|->|[<(\[\])>]| +")


class Reference(NamedTuple):
    id: str
    result: int
    span: Span


class DumpNode(NamedTuple):
    id: str  # Such as "t5". For a leaf that is printed inline, its text.
    name: str
    types: tuple[str, ...]  # Including "ch" and "glue".
    flags: tuple[str, ...]
    details: str  # Such as `<5>`, or a memory operand.
    divergent: bool | None  # None if the node has no `# D:` mark.
    operands: tuple["Reference | DumpNode", ...]
    span: Span


def parse(line: Span) -> DumpNode:
    """Parses the node on a line whose text matches `START`."""
    file, number = line.file, line.line
    start = START.search(line.text)
    assert start is not None
    # Replace annotations by spaces, so that the columns in error messages stay right.
    text = _REMARK.sub(lambda found: " " * len(found[0]), line.text)
    here = Span(file, number, start.end() + 1, line.text)
    name = _OPERATOR.match(text, start.end())
    if name is None:
        unnamed = text.startswith("<<", start.end())
        raise InputError("LLVM printed no name for this node" if unnamed else "expected a node's name", here)
    (_, head), *pieces = _pieces(text, name.end(), line)
    operands: list[Reference | DumpNode] = []
    for offset, piece in pieces:
        span = Span(file, number, offset + 1, line.text)
        if found := _REFERENCE.fullmatch(piece):
            operands.append(Reference(sys.intern(found[1]), int(found[2] or 0), span))
        elif found := _INLINE.match(piece):
            spelled = " ".join(_MARK.sub("", piece).split())
            operands.append(DumpNode(spelled, *_parts(found[1], found[2], piece[found.end() :]), (), span))
        else:
            raise InputError("expected an operand, such as `t5` or `Constant:i32<1>`", span)
    return DumpNode(sys.intern(start["id"]), *_parts(name[0], start["types"], head), tuple(operands), here)


@lru_cache(maxsize=1024)
def _parts(
    name: str, types: str, rest: str
) -> tuple[str, tuple[str, ...], tuple[str, ...], str, bool | None]:
    """The fields of a `DumpNode` from `name` to `divergent`, which many nodes share."""
    mark = _MARK.search(rest)
    rest = " ".join(_MARK.sub("", rest).split())
    details = rest[found.end() :] if (found := _FLAGS.match(rest)) else rest
    flags = rest[: len(rest) - len(details)].split()
    return name, tuple(types.split(",")), tuple(flags), details, mark[1] == "1" if mark else None


def _pieces(text: str, start: int, line: Span) -> Iterator[tuple[int, str]]:
    """Yields offset and text of the node's flags and details, then of each operand."""
    in_head = True
    for gap, offset in _gaps(text, start, line):
        after_comma = text[gap - 1] == ","
        is_operand = (in_head or after_comma) and _OPERAND.match(text, offset)
        if after_comma or is_operand:
            yield start, text[start : gap - after_comma]
            if not is_operand and _SOURCE_PLACE.fullmatch(text, offset):
                return
            start, in_head = offset, False
    yield start, text[start:].rstrip()


def _gaps(text: str, start: int, line: Span) -> Iterator[tuple[int, int]]:
    """Where the spaces between words start and end, outside of brackets and quotes."""
    opened: list[int] = []
    for found in _PUNCTUATION.finditer(text, start):
        mark = found[0]
        if mark[0] == " ":
            if not opened and found.end() < len(text):
                yield found.span()
        elif mark in ("<", "(", "["):
            opened.append(found.start())
        elif mark in (">", ")", "]"):
            del opened[-1:]
    if opened:
        raise InputError(f"this `{text[opened[0]]}` isn't closed", replace(line, column=opened[0] + 1))
