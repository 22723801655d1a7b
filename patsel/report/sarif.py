"""Findings as a SARIF 2.1.0 log, for code-scanning services and editors."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from patsel import __version__
from patsel.diagnostics import Note, Span

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROOT = "SRCROOT"


@dataclass(frozen=True)
class Result:
    rule: str  # The kind of finding, such as "refuted".
    level: Literal["error", "warning", "note"]
    message: str
    span: Span | None = None
    related: Sequence[Note] = ()
    fingerprint: str = ""  # Identifies the result across runs, even when lines move.
    baseline: Literal["new", "updated", "unchanged"] | None = None
    properties: Mapping[str, Any] = field(default_factory=dict)


def log(
    results: Iterable[Result],
    descriptions: Mapping[str, str] | None = None,
    *,
    complete: bool = True,
    properties: Mapping[str, Any] | None = None,
) -> str:
    """The log's text. `descriptions` explains each kind of finding. An interrupted run isn't `complete`."""
    results, descriptions = list(results), descriptions or {}
    kinds = {name: n for n, name in enumerate(dict.fromkeys([*descriptions, *(r.rule for r in results)]))}
    rules = [{"id": name, "shortDescription": _message(descriptions.get(name, name))} for name in kinds]
    run = {
        "tool": {"driver": {"name": "patsel", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": complete}],
        "originalUriBaseIds": {_ROOT: {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(result, kinds[result.rule]) for result in results],
        "properties": properties or {},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _result(result: Result, index: int) -> dict[str, Any]:
    related = [
        {"id": number, "message": _message(note.message), **_location(note.span)}
        for number, note in enumerate(result.related)
    ]
    optional = {
        "locations": [_location(result.span)] if result.span else None,
        "relatedLocations": related,
        "partialFingerprints": {"patsel/v1": result.fingerprint} if result.fingerprint else None,
        "baselineState": result.baseline,
        "properties": result.properties,
    }
    return {
        "ruleId": result.rule,
        "ruleIndex": index,
        "level": result.level,
        "message": _message(result.message),
        **{key: value for key, value in optional.items() if value},
    }


def _message(text: str) -> dict[str, str]:
    # A viewer takes `[text](target)` for a link, even in plain text.
    return {"text": text.replace("](", "] (")}


def _location(span: Span | None) -> dict[str, Any]:
    if span is None:
        return {}
    region = {"startLine": max(1, span.line), "startColumn": max(1, span.column)}
    return {"physicalLocation": {"artifactLocation": _artifact(span.file), "region": region}}


def _artifact(file: str) -> dict[str, str]:
    """The file's URI, relative if possible, since a service looks it up in its own checkout."""
    path = Path(os.path.abspath(file))
    if not path.is_relative_to(Path.cwd()):
        return {"uri": path.as_uri()}
    return {"uri": quote(os.fsencode(path.relative_to(Path.cwd()).as_posix())), "uriBaseId": _ROOT}
