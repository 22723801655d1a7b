"""Findings as text, JSON and SARIF: for `lint`, and as parts of the reports of `verify`."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from patsel.dag.vocabulary import counted
from patsel.diagnostics import Note, Span, render
from patsel.report import causes, sarif
from patsel.verify.finding import Finding


def _notes(finding: Finding) -> list[Note]:
    chain = finding.rule.instantiated_at if finding.rule else ()
    return [*(Note("instantiated from here", span) for span in chain), *finding.notes]


def describe(group: Sequence[Finding]) -> str:
    first = group[0]
    lines = [render(first.level, f"{first.message} [{first.lint}]", first.span)]
    for note in _notes(first):  # Without their source lines.
        lines.append(render("note", note.message, note.span and replace(note.span, text="")))
    if witness := first.witness:
        lines.append(f"  witness{f', on {witness.mcpu}' if witness.mcpu else ''}: {json.dumps(witness.dag)}")
    lines += [f"  {causes.other_findings(group)}"] * (len(group) > 1)
    return "\n".join(lines)


def as_text(every: Sequence[Finding]) -> str:
    findings = [each for each in every if not each.known]
    counts = Counter(each.lint for each in findings)
    listed = ", ".join(f"{count} {name}" for name, count in counts.most_common())
    total = f"{counted(len(findings), 'finding')}: {listed}" if findings else "no findings"
    if known := len(every) - len(findings):
        total += f"; {known} known, and not shown"
    return "\n\n".join([*map(describe, causes.of_findings(findings)), total + "\n"])


def _place(span: Span | None) -> dict[str, Any]:
    return {"file": span.file, "line": span.line} if span else {}


def _witness(finding: Finding) -> dict[str, Any]:
    return {"witness": finding.witness.dag, "mcpu": finding.witness.mcpu or None} if finding.witness else {}


def json_entry(finding: Finding) -> dict[str, Any]:
    return {
        "lint": finding.lint,
        "level": finding.level,
        **({"undecided": True} if finding.undecided else {}),
        "message": finding.message,
        **_place(finding.span),
        "rule": finding.rule and finding.rule.name,
        "id": finding.rule and finding.rule.id,
        **({} if finding.known is None else {"change": "known" if finding.known else "new"}),
        "notes": [{"message": note.message, **_place(note.span)} for note in _notes(finding)],
        "causes": msgspec.to_builtins(finding.causes),
        "witness": None,
        "mcpu": None,
        **_witness(finding),
    }


def as_json(findings: Sequence[Finding]) -> str:
    from patsel.lint import LINTS  # Imported late, so that `verify` doesn't load the matcher.

    summary = dict.fromkeys(LINTS, 0) | Counter(each.lint for each in findings)
    whole = {"version": 1, "summary": summary, "findings": [*map(json_entry, findings)]}
    return json.dumps(whole, indent=1) + "\n"


def sarif_result(finding: Finding) -> sarif.Result:
    return sarif.Result(
        finding.lint,
        finding.level,
        finding.message,
        finding.span,
        _notes(finding),
        finding.rule.id if finding.rule else "",
        None if finding.known is None else "unchanged" if finding.known else "new",
        _witness(finding),
    )


def as_sarif(findings: Sequence[Finding]) -> str:
    from patsel.lint import LINTS

    return sarif.log(map(sarif_result, findings), LINTS)
