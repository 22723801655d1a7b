"""The formats of a report, each imported when it is asked for."""

from pkgutil import resolve_name

from patsel.dag.vocabulary import unknown
from patsel.diagnostics import InputError
from patsel.verify.report import Report

_WRITERS = {
    "text": "verdicts:as_text",
    "json": "verdicts:as_json",
    "sarif": "findings:as_sarif",
    "junit": "junit:as_junit",
    "html": "page:as_html",
}


def spell(report: Report, format: str) -> str:
    if format not in _WRITERS:
        raise InputError(unknown("format", format, list(_WRITERS)))
    return str(resolve_name(f"patsel.report.{_WRITERS[format]}")(report))
