"""Stable names for anonymous records, since the number in `anonymous_N` shifts with every edit."""

import os
import re
from functools import lru_cache

from patsel.cache import digest
from patsel.tablegen import Bits, Dag, Record

_NUMBERED = re.compile(r"anonymous_\d+")
_DIGITS = re.compile(r"(\d+)")
_MAX_ARGUMENT_TEXT = 64

file_name = lru_cache(os.path.basename)


def is_anonymous(record: Record) -> bool:
    """Whether a record is anonymous, or takes part of its name from an anonymous `defm`."""
    return record.anonymous or ("anonymous_" in record.name and _NUMBERED.search(record.name) is not None)


def title(record: Record) -> str:
    """Return a rule's name for reports: the record's name, or FILE:LINE if it is anonymous."""
    if not is_anonymous(record):
        return record.name
    span = record.span
    return f"{file_name(span.file)}:{span.line}"


def name_order(record: Record) -> str:
    """Sorts records as LLVM lists them: by name, with numbers by their value."""
    parts = _DIGITS.split(record.name)
    parts[1::2] = [digits.zfill(20) for digits in parts[1::2]]
    return "".join(parts)


def describe(record: Record) -> str:
    """Return a record's name, or `Class<args>` if it is anonymous. Long arguments are cut and hashed."""
    if not is_anonymous(record):
        return record.name
    class_name = record.classes[-1] if record.classes else "def"
    if record.arguments is None:
        return _NUMBERED.sub(f"{class_name}<>", record.name)
    text = ", ".join(map(_spell, record.arguments))
    if len(text) > _MAX_ARGUMENT_TEXT or "\n" in text:
        text = f"{' '.join(text.split())[: _MAX_ARGUMENT_TEXT // 2]}...{digest(text)[:6]}"
    return f"{class_name}<{text}>"


def _spell(value: object) -> str:
    if isinstance(value, Record):
        return describe(value)
    if isinstance(value, tuple):
        return f"[{', '.join(map(_spell, value))}]"
    if isinstance(value, Dag):
        named = zip(value.args, value.names, strict=True)
        args = ", ".join(_spell(arg) + (f":${name}" if name else "") for arg, name in named)
        return f"({_spell(value.operator)}{' ' if args else ''}{args})"
    if isinstance(value, Bits):
        return _spell(value.to_int())
    return "?" if value is None else f'"{value}"' if isinstance(value, str) else str(value)


class Names:
    """Like `describe`, but no two records get one name."""

    def __init__(self) -> None:
        self._given: dict[Record, str] = {}
        self._uses: dict[str, int] = {}

    @property
    def have_clashed(self) -> bool:
        """Whether some name depends on which records were named before."""
        return len(self._uses) < len(self._given)

    def of(self, record: Record) -> str:
        if not is_anonymous(record):
            return record.name
        if record not in self._given:
            name = describe(record)
            uses = self._uses[name] = self._uses.get(name, 0) + 1
            self._given[record] = name if uses == 1 else f"{name}#{uses}"
        return self._given[record]
