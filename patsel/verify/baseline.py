"""Compares verdicts with earlier ones, so that only what is new or worse counts."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from patsel import files
from patsel.dag.text import decode_json
from patsel.dag.vocabulary import Mistake
from patsel.diagnostics import InputError
from patsel.verify.verdict import REPORT_VERSION, Change, Status, Verdict

_SEVERITY = {Status.PROVED: 0, Status.TRUSTED: 1, Status.REFUTED: 3}
_UNDECIDED = 2


class _Entry(Struct):
    id: str
    verdict: Status


class _Stored(Struct):
    version: int
    rules: list[_Entry]
    models: list[_Entry] = []


def read(path: Path) -> dict[str, Status]:
    """The verdicts of a JSON report, by rule id."""
    try:
        stored = msgspec.json.decode(decode_json(files.read(path)), type=_Stored)
    except Mistake as mistake:
        raise InputError(f"can't read the baseline {path}: {mistake}, or write it with -o") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"the baseline {path} is not a report of `verify --format json`: {error}") from None
    if stored.version > REPORT_VERSION:
        raise InputError(f"the baseline {path} has version {stored.version}, and needs a later patsel")
    return {entry.id: entry.verdict for entry in (*stored.rules, *stored.models)}


def compared(verdict: Verdict, before: Mapping[str, Status]) -> Verdict:
    if verdict.rule.id not in before:
        return replace(verdict, change=Change.NEW)
    now, then = (_SEVERITY.get(status, _UNDECIDED) for status in (verdict.status, before[verdict.rule.id]))
    return replace(verdict, change=Change.WORSENED if now > then and not verdict.deliberate else Change.KNOWN)
