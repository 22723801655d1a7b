"""Finds the fragments that no rule or other record uses."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from patsel.diagnostics import Span
from patsel.files import DISK
from patsel.frontend.records import fields
from patsel.tablegen import Dag, Record, Records

_USING_FIELDS = {
    "Pattern": ("PatternToMatch", "ResultInstrs"),
    "Instruction": ("Pattern",),
    "PatFrags": ("Fragments",),
    "OperandWithDefaultOps": ("DefaultOps",),
    "Meaning": ("MeaningHead", "MeaningBody"),
    "ComplexAlternative": ("AlternativeSource", "AlternativeOutputs"),
    "GINodeEquiv": ("Node",),
}


def _named(value: object, found: set[Record]) -> None:
    if isinstance(value, Record):
        found.add(value)
    elif isinstance(value, Dag | tuple):
        for each in (value.operator, *value.args) if isinstance(value, Dag) else value:
            _named(each, found)


def unused_fragments(units: Mapping[Path, Records]) -> list[tuple[str, Span]]:
    """Return the unused fragments defined in the units' own directories, as opposed to shared libraries.

    The fragments of one statement count as used if any of them is, in any unit. So does one that an unread
    `.td` file in those directories mentions, since that file may belong to another back end.
    """
    own = {os.path.realpath(path if path.is_dir() else path.parent) for path in units}
    read = {os.path.realpath(name) for records in units.values() for name in records.inputs}
    beside = (path for each in own for path in Path(each).glob("*.td") if path.is_file())
    others = (path for path in beside if os.path.realpath(path) not in read)
    elsewhere = {word.decode() for path in others for word in re.findall(rb"\w+", DISK.read_if_there(path))}
    made: dict[Span, dict[str, bool]] = defaultdict(dict)
    for records in units.values():
        used: set[Record] = set()
        for holder, names in _USING_FIELDS.items():
            for record in records.derived(holder):
                _named(tuple(fields.raw(record, name) for name in names), used)
        for record in records.defs("PatFrags"):
            statement = made[(record.span, *record.instantiated_at)[-1]]
            statement[record.name] = statement.get(record.name, False) or (
                record in used or record.name in elsewhere
            )
    return [
        (
            f"the fragment `{next(iter(names))}`"
            + f", nor the {len(names) - 1} others that this makes" * (len(names) > 1),
            span,
        )
        for span, names in made.items()
        if not any(names.values()) and os.path.dirname(os.path.realpath(span.file)) in own
    ]
