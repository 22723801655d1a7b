"""The library's instructions as `AsmString`s. Its records have none, since each processor has its own."""

import re
from collections.abc import Mapping

from patsel.frontend.records import fields
from patsel.tablegen import Record, Records

_NAME = re.compile(r"\$(\w+)")
_CARRIES = {"vcc_out": "Defs", "vcc_in": "Uses"}


def _items(real: Record, field: str, spelled: Mapping[str | None, str]) -> list[str]:
    """An item is left out if it names an operand that the instruction lacks."""
    items = fields.many(real, field, str, "strings")
    usable = (item for item in items if all(name in spelled for name in _NAME.findall(item)))
    return [_NAME.sub(lambda match: spelled[match[1]], item) for item in usable]


def read_strings(records: Records) -> dict[str, dict[str, str]]:
    """By instruction and processor."""
    found: dict[str, dict[str, str]] = {}
    for real in records.defs("Real"):
        for pseudo in filter(None, map(records.get, fields.many(real, "Pseudos", str, "names"))):
            lists = (fields.dag(pseudo, field).names for field in ("OutOperandList", "InOperandList"))
            spelled = {name: f"${name}" for names in lists for name in names}
            for name, field in _CARRIES.items():
                if any(each.name == "VCC" for each in fields.records(pseudo, field)):
                    spelled[name] = "vcc"
            operands, modifiers = (_items(real, field, spelled) for field in ("Operands", "Modifiers"))
            text = " ".join(filter(None, [fields.text(real, "Mnemonic"), ", ".join(operands), *modifiers]))
            found.setdefault(pseudo.name, {})[fields.one(real, "Processor", "Chip").name] = text
    return found
