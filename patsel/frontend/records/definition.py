"""What makes a record the instruction that a meaning describes, apart from its name."""

import re
from collections.abc import Iterator

from patsel.frontend.records import fields
from patsel.tablegen import Bits, Dag, Record

_TEXTS = {"Inst": "encoding", "AsmString": "syntax", "ResultInst": "expansion"}
# A name in `$rd`, `${rd}`, or the `rd{3}` of an encoding.
_NAME = re.compile(r"\$\{?(\w+)\}?")
_BIT = re.compile(r"\b([A-Za-z_]\w*)")


def definition_of(record: Record, by_name: bool) -> tuple[tuple[str, str], ...]:
    """Pairs of a property's name and its text. An operand stands as its place, unless `by_name`."""
    lists = (fields.raw(record, each) for each in ("OutOperandList", "InOperandList"))
    names = [name for each in lists if isinstance(each, Dag) for name in each.names]
    places = {} if by_name else {name: str(place) for place, name in enumerate(names)}

    def text(value: object) -> str:
        pattern = _BIT if isinstance(value, Bits) else _NAME
        return "".join(pattern.sub(lambda found: f"${places.get(found[1], found[1])}", str(value)).split())

    def properties() -> Iterator[tuple[str, str]]:
        yield from ((what, text(value)) for key, what in _TEXTS.items() if (value := fields.raw(record, key)))
        for field in ("Defs", "Uses"):
            yield from ((f"`{field}`", each.name) for each in fields.records(record, field))
        for constraint in filter(None, text(fields.text(record, "Constraints", "")).split(",")):
            yield "`Constraints`", "=".join(sorted(constraint.split("=")))

    return tuple(properties())
