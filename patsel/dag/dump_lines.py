"""One line of the text that LLVM prints for a SelectionDAG, such as `t5: i32 = add nsw # D:1 t2, t4`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from patsel.diagnostics import InputError, Span

_ID = r"(?:t\d+|0x[0-9a-fA-F]+)"
_TYPES = r"\w+(?:,\w+)*"
_NAME = r"[A-Za-z_][\w.]*(?:::[\w.]+)*"
# A line may stand in a comment, or be quoted from a mail.
START = re.compile(rf"(?:^[ ;>/#]*|Cannot select: +)(?P<id>{_ID}): +(?P<types>{_TYPES}) += +")
_REFERENCE = re.compile(rf"({_ID})(?::(\d{{1,4}}))?")
_INLINE = re.compile(rf"({_NAME}):(?=[A-Za-z])({_TYPES})")
_MARK = re.compile(r" # +D:([01])")
_REMARK = re.compile(r" \[(?:ORD=|ID=|NoOfDbgValues|pcsections |mmra )[^\]]*\]| DbgVal\(.*?:\"[^\"]*\"")
_SOURCE_PLACE = re.compile(r"[^,]*:\d+(?: +@\[.*)? *")
_WORD = re.compile(r"\w+")


class Reference(NamedTuple):
    id: str
    result: int
    span: Span


class Printed(NamedTuple):
    id: str  # For a leaf that is printed in place, its text.
    name: str
    types: tuple[str, ...]  # With "ch" and "glue".
    flags: tuple[str, ...]
    details: str  # Such as `<5>`, or a memory operand.
    divergent: bool | None  # None if it has no mark.
    operands: tuple["Reference | Printed", ...]
    span: Span


def parse(line: Span) -> Printed | None:
    """`line` holds the text. Gives None if that is no node."""
    start = START.search(line.text)
    if start is None:
        return None
    # Blanks take the place of what is dropped, so that columns stay true.
    text = _REMARK.sub(lambda found: " " * len(found[0]), line.text)
    here = replace(line, column=start.end() + 1)
    name = re.compile(_NAME).match(text, start.end())
    if name is None:
        unnamed = text.startswith("<<", start.end())
        raise InputError("LLVM printed no name for this node" if unnamed else "expected a node's name", here)
    (_, head), *pieces = _pieces(text, name.end(), line)
    operands: list[Reference | Printed] = []
    for offset, piece in pieces:
        span = replace(line, column=offset + 1)
        if found := _REFERENCE.fullmatch(piece):
            operands.append(Reference(found[1], int(found[2] or 0), span))
        elif found := _INLINE.match(piece):
            spelled = " ".join(_MARK.sub("", piece).split())
            operands.append(_node(spelled, found[1], found[2], piece[found.end() :], (), span))
        else:
            raise InputError("expected an operand, such as `t5` or `Constant:i32<1>`", span)
    return _node(start["id"], name[0], start["types"], head, tuple(operands), here)


def _node(
    id: str, name: str, types: str, rest: str, operands: tuple[Reference | Printed, ...], span: Span
) -> Printed:
    mark = _MARK.search(rest)
    rest = " ".join(_MARK.sub("", rest).split())
    flags = []
    while flag := _WORD.match(rest):
        flags.append(flag[0])
        rest = rest[flag.end() :].lstrip()
    divergent = mark[1] == "1" if mark else None
    return Printed(id, name, tuple(types.split(",")), tuple(flags), rest, divergent, operands, span)


def _pieces(text: str, start: int, line: Span) -> Iterator[tuple[int, str]]:
    """What follows the name, and then each operand. Only a space stands before the first operand."""
    in_head = True
    for offset in _word_starts(text, start, line):
        after_comma = text[start:offset].rstrip().endswith(",")
        word = text[offset:].partition(" ")[0].removesuffix(",")
        is_operand = _REFERENCE.fullmatch(word) or (_INLINE.match(word) and not word.startswith("D:"))
        if after_comma or (in_head and is_operand):
            yield start, text[start:offset].rstrip().removesuffix(",")
            if not is_operand and _SOURCE_PLACE.fullmatch(text, offset):
                return
            start, in_head = offset, False
    yield start, text[start:].rstrip()


def _word_starts(text: str, start: int, line: Span) -> Iterator[int]:
    """Outside of brackets and quotes."""
    opened: list[int] = []
    for found in re.compile(r"\"[^\"]*\"|'[^']*'|->|[<(\[\])>]| +(?=\S)").finditer(text, start):
        if found[0] in ("<", "(", "["):
            opened.append(found.start())
        elif found[0] in (">", ")", "]"):
            del opened[-1:]
        elif found[0][0] == " " and not opened:
            yield found.end()
    if opened:
        raise InputError(f"this `{text[opened[0]]}` isn't closed", replace(line, column=opened[0] + 1))
