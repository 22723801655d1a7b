"""Verdicts as one HTML page that needs no other file.

The rules are embedded as JSON, and the page's script makes elements only for the visible ones.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import Any

from patsel import __version__
from patsel.refine.verdict import Status, Verdict
from patsel.report import causes, markup, tallies
from patsel.report.escape import printable
from patsel.verify.finding import Finding
from patsel.verify.report import Report

_WORST_FIRST = (
    *(Status.REFUTED, Status.UNKNOWN, Status.UNSUPPORTED),
    *(Status.VACUOUS, Status.TRUSTED, Status.PROVED),
)


def as_html(report: Report) -> str:
    every = [*report.rules, *report.models]
    spans = [span for v in every for span in (v.rule.span, *v.rule.instantiated_at)]
    spans += (finding.span for finding in report.findings)
    root, short = _shortener({span.file for span in spans})

    def entries(verdicts: Iterable[Verdict]) -> list[dict[str, Any]]:
        ordered = sorted(verdicts, key=lambda each: (_WORST_FIRST.index(each.status), each.deliberate))
        return [_entry(verdict, short) for verdict in ordered]

    findings = sorted(report.findings, key=lambda finding: (bool(finding.known), finding.level))
    counts = tallies.summary(report.rules)
    return markup.render(
        "page.html.jinja",
        report=report,
        root=root,
        version=__version__,
        counts={status.value: counts[status] for status in _WORST_FIRST},
        wiring_only=tallies.wiring_only(report.rules),
        switched_off=sum(verdict.deliberate for verdict in report.rules),
        missing=tallies.missing(report.rules),
        findings=[_cause(group, short) for group in causes.of_findings(findings)],
        data={"rules": entries(report.rules), "models": entries(report.models)},
    )


def _shortener(files: set[str]) -> tuple[str, Callable[[str], str]]:
    """The common directory of the files, and a function that makes a path relative to it."""
    directories = zip(*(file.split(os.sep)[:-1] for file in files), strict=False)
    root = os.sep.join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, directories))
    return root, lambda file: printable(file.removeprefix(root + os.sep) if root else file)


def _cause(group: Sequence[Finding], short: Callable[[str], str]) -> dict[str, Any]:
    first = group[0]
    return {
        "level": first.level + " (no worse than before)" * bool(first.known),
        "place": f"{short(first.span.file)}:{first.span.line}",
        "message": printable(f"{first.message} [{first.lint}]"),
        "others": printable(causes.other_findings(group)),
    }


def _entry(verdict: Verdict, short: Callable[[str], str]) -> dict[str, Any]:
    rule = verdict.rule
    found = verdict.counterexample if verdict.status is Status.REFUTED else None
    texts = {
        "id": rule.id,
        "name": rule.name,
        "verdict": verdict.status.value,
        "kind": verdict.kind,
        "source": rule.source,
        "result": rule.result,
        "reason": verdict.reason,
        "hint": verdict.hint,
        "change": verdict.change or "",
    }
    rest = {
        "file": short(rule.span.file),
        "line": rule.span.line,
        "from": [f"{short(span.file)}:{span.line}" for span in rule.instantiated_at],
        "branches": [f"{short(file)}:{line}: {printable(text)}" for file, line, text in verdict.branches],
        "assumptions": [*map(printable, verdict.assumptions)],
        "markup": found and markup.part("counterexample", found),
    }
    entry = {key: printable(text) for key, text in texts.items()} | rest
    return {key: value for key, value in entry.items() if value}
