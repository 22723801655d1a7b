"""The library's instructions as `AsmString`s. Its records have none, since each processor has its own."""

import re
from functools import cache

from patsel.frontend.records import fields
from patsel.tablegen import Record, Records

_NAME = re.compile(r"\$(\w+)")
_CARRIES = {"vcc_out": "Defs", "vcc_in": "Uses"}


def _names(pseudo: Record) -> frozenset[str | None]:
    """Its operands, and the carries that it has."""
    names = {*fields.dag(pseudo, "OutOperandList").names, *fields.dag(pseudo, "InOperandList").names}
    for name, field in _CARRIES.items():
        if any(each.name == "VCC" for each in fields.records(pseudo, field)):
            names.add(name)
    return frozenset(names)


@cache
def _items(items: tuple[str, ...], names: frozenset[str | None]) -> list[str]:
    """An item is left out if it names an operand that the instruction lacks."""
    usable = (item for item in items if names.issuperset(_NAME.findall(item)))
    return [_NAME.sub(lambda match: "vcc" if match[1] in _CARRIES else match[0], item) for item in usable]


def read_strings(records: Records) -> dict[str, dict[str, str]]:
    """By instruction and processor."""
    found: dict[str, dict[str, str]] = {}
    names_of = cache(_names)
    for real in records.defs("Real"):
        for pseudo in filter(None, map(records.get, fields.many(real, "Pseudos", str, "names"))):
            operands = _items(fields.many(real, "Operands", str, "strings"), names_of(pseudo))
            modifiers = _items(fields.many(real, "Modifiers", str, "strings"), names_of(pseudo))
            text = " ".join(filter(None, [fields.text(real, "Mnemonic"), ", ".join(operands), *modifiers]))
            found.setdefault(pseudo.name, {})[fields.one(real, "Processor", "Chip").name] = text
    return found
