"""Finds the statements that an edit touches, and checks that it can change no record but their patterns."""

import functools
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from patsel.diagnostics import Span
from patsel.files import Disk
from patsel.frontend.reuse.snapshot import IdleInclude, Outline, Snapshot
from patsel.tablegen import Records
from patsel.tablegen.outline import SEPARATOR, TopStatement
from patsel.tablegen.source import SourceFile


class Edit(NamedTuple):
    removed: set[int]  # The numbers of the commit's statements that are gone, or may now mean something else.
    added: set[int]  # The indices of the records that today's such statements made.


class EditableStatements:
    """A statement is editable if other records can see it only by spelling one of its names."""

    def __init__(self, records: Records, listed: Collection[str]) -> None:
        session = records.session
        self._records = session.records
        listed = {*listed, *session.listed}
        self._closed_to_defs = (listed - {"Pattern"}) | session.looked_up
        # A `Class<args>` value is shared, and sees the records that came before its first use.
        self._closed_to_values = listed | {
            name for name, cls in session.classes.items() if cls.queries_records
        }

    def names(self, statement: TopStatement) -> list[str] | None:
        """The names that the statement defines, or None if it isn't editable."""
        names = [statement.declared] if statement.declared else []
        for index in statement.records:
            record = self._records[index]
            classes = record.shape.type.ancestors
            if record.instance_depth:
                if not classes.isdisjoint(self._closed_to_values):
                    return None
            elif "Pattern" not in classes or not classes.isdisjoint(self._closed_to_defs):
                return None
            elif not record.anonymous:
                names.append(record.name)
        are_open = (
            cls.body.type.ancestors.isdisjoint(self._closed_to_values) for cls in statement.instantiates
        )
        return names if statement.keyword != "defset" and all(are_open) else None


def find_edit(
    outline: Outline, records: Records, statements: Sequence[TopStatement], skipped: Sequence[IdleInclude]
) -> Edit | None:
    """None unless the statements that differ, and all that name them, are editable."""
    editable, numbers = EditableStatements(records, outline.listed), [*range(len(outline.statements))]
    for each in reversed(skipped):
        del numbers[slice(*each.statements)]
    matched = _matched([outline.statements[number] for number in numbers], [each.text for each in statements])
    pairs: dict[int, int] = {}
    for old, new in sorted(matched.items()):
        # Under another `let`, even one that reads the same, it may see other variables and values.
        head = outline.heads[numbers[old]]
        if statements[new].head == (None if head is None else pairs.get(head, -1)):
            pairs[numbers[old]] = new
    removed = {*numbers} - pairs.keys()
    added = {*range(len(statements))} - {*pairs.values()}
    edit = Edit(set(), set())
    while removed or added:
        names: set[str] = set()
        for defined in (*map(outline.editable.get, removed), *(editable.names(statements[n]) for n in added)):
            if defined is None:
                return None
            names.update(defined)
        edit.removed.update(removed)
        edit.added.update(*(statements[number].records for number in added))
        removed = {old for old in (pairs if names else ()) if _mentions(outline.statements[old], names)}
        added = {pairs.pop(old) for old in removed}
    return edit


def _mentions(text: str, names: set[str]) -> bool:
    if len(names) > 8:
        return not names.isdisjoint(text.split(SEPARATOR))
    return any(f"{SEPARATOR}{name}{SEPARATOR}" in text for name in names)


def _matched(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Where each item of `old` that `new` keeps is now."""

    def alike(first: Sequence[str], second: Sequence[str]) -> int:
        differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
        return next(differing, min(len(first), len(second)))

    head = alike(old, new)
    tail = alike(old[head:][::-1], new[head:][::-1])
    middle = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    blocks = [(0, 0, head), (len(old) - tail, len(new) - tail, tail)]
    blocks += ((head + a, head + b, size) for a, b, size in middle.get_matching_blocks())
    found: dict[int, int] = {}
    for a, b, size in blocks:
        found.update(zip(range(a, a + size), range(b, b + size), strict=True))
    return found


class MovedLines:
    """Where the commit's lines are today."""

    def __init__(self, snapshot: Snapshot, records: Records, disk: Disk) -> None:
        self.files = {
            file for file, content in snapshot.inputs.items() if records.inputs.get(file) != content
        }
        self._disks = snapshot.disk, disk
        self._lines = functools.cache(self._compare)

    def _compare(self, file: str) -> dict[int, int]:
        texts = (SourceFile(file, disk.read_if_there(Path(file))).text for disk in self._disks)
        return _matched(*(text.split("\n") for text in texts))

    def span(self, span: Span) -> Span | None:
        """None if its line was edited."""
        if span.file not in self.files:
            return span
        index = self._lines(span.file).get(span.line - 1)
        return None if index is None else replace(span, line=index + 1)
