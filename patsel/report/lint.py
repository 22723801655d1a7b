"""Lint findings as text, JSON and SARIF."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from patsel.analysis.lint import LINTS
from patsel.analysis.lint.finding import Finding
from patsel.dag.vocabulary import counted
from patsel.diagnostics import Note, Span, render
from patsel.report import sarif


def _notes(finding: Finding) -> list[Note]:
    chain = finding.rule.instantiated_at if finding.rule else ()
    return [*(Note("instantiated from here", span) for span in chain), *finding.notes]


def as_text(findings: Sequence[Finding]) -> str:
    """Findings of one lint at one line are shown once."""
    groups: dict[tuple[str, Span], list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[finding.lint, finding.span].append(finding)
    blocks = []
    for first, *others in groups.values():
        lines = [render(first.level, f"{first.message} [{first.lint}]", first.span)]
        lines += (
            render("note", n.message, n.span and Span(n.span.file, n.span.line, n.span.column))
            for n in _notes(first)
        )
        if witness := first.witness:
            lines.append(
                f"  witness{f', on {witness.mcpu}' if witness.mcpu else ''}: {json.dumps(witness.dag)}"
            )
        lines += [f"  and {len(others)} more from this line"] * bool(others)
        blocks.append("\n".join(lines))
    counts = ", ".join(
        f"{count} {name}" for name, count in Counter(each.lint for each in findings).most_common()
    )
    total = f"{counted(len(findings), 'finding')}: {counts}" if findings else "no findings"
    return "\n\n".join([*blocks, total + "\n"])


def _place(span: Span | None) -> dict[str, Any]:
    return {"file": span.file, "line": span.line} if span else {}


def _witness(finding: Finding) -> dict[str, Any]:
    return {"witness": finding.witness.dag, "mcpu": finding.witness.mcpu or None} if finding.witness else {}


def as_json(findings: Sequence[Finding]) -> str:
    listed = [
        {
            "lint": each.lint,
            "level": each.level,
            "message": each.message,
            **_place(each.span),
            "rule": each.rule and each.rule.name,
            "id": each.rule and each.rule.id,
            "notes": [{"message": note.message, **_place(note.span)} for note in _notes(each)],
            "witness": None,
            "mcpu": None,
            **_witness(each),
        }
        for each in findings
    ]
    summary = dict.fromkeys(LINTS, 0) | Counter(each.lint for each in findings)
    return json.dumps({"version": 1, "summary": summary, "findings": listed}, indent=1) + "\n"


def as_sarif(findings: Sequence[Finding]) -> str:
    results = (
        sarif.Result(
            f.lint, f.level, f.message, f.span, _notes(f), f.rule.id if f.rule else "", None, _witness(f)
        )
        for f in findings
    )
    return sarif.log(results, {name: each.description for name, each in LINTS.items()})
