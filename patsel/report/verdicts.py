"""Verdicts as text and as JSON."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from patsel.diagnostics import render
from patsel.verify.verdict import Counterexample, Report, Status, Step, Verdict

_SHOWN_LAST = (Status.TRUSTED, Status.VACUOUS, Status.UNSUPPORTED, Status.UNKNOWN, Status.REFUTED)
_LISTED = 5


def summary(verdicts: Sequence[Verdict]) -> dict[str, int]:
    counts = Counter(verdict.status for verdict in verdicts)
    return {status.value: counts[status] for status in Status}


def as_json(report: Report) -> str:
    listed = {"rules": [*map(_entry, report.rules)], "models": [*map(_entry, report.models)]}
    return json.dumps({"version": 1, "summary": summary(report.rules), **listed}, indent=1) + "\n"


def _entry(verdict: Verdict) -> dict[str, Any]:
    rule = verdict.rule
    return {
        "id": rule.id,
        "name": rule.name,
        "kind": verdict.kind,
        "file": rule.span.file,
        "line": rule.span.line,
        "instantiated_at": [{"file": span.file, "line": span.line} for span in rule.instantiated_at],
        "source": rule.source,
        "result": rule.result,
        "verdict": verdict.status.value,
        "reason": verdict.reason,
        "assumptions": verdict.assumptions,
        "counterexample": msgspec.to_builtins(verdict.counterexample),
    }


def as_text(report: Report) -> str:
    """Every rule that isn't proved, with refutations last, where a terminal leaves them in view."""
    verdicts = report.rules
    groups: dict[tuple[Status, str, int], list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.status is not Status.PROVED and not verdict.deliberate:
            groups[verdict.status, verdict.rule.span.file, verdict.rule.span.line].append(verdict)
    blocks = [describe(groups[key]) for key in sorted(groups, key=lambda key: _SHOWN_LAST.index(key[0]))]
    if report.models:
        faults = (describe([fault]) for fault in report.models)
        blocks[:0] = [
            "These forms of a ComplexPattern break its contract; no matcher of patsel's uses them.",
            *faults,
        ]
    assumed = Counter(text for v in verdicts if v.status is Status.PROVED for text in v.assumptions)
    if assumed:
        lines = (f"  {text} ({_count(count, 'rule')})" for text, count in assumed.most_common())
        blocks.append("\n".join(["The proofs assume:", *lines]))
    counts = ", ".join(f"{count} {status}" for status, count in summary(verdicts).items() if count)
    return "\n\n".join([*blocks, f"{_count(len(verdicts), 'rule')}: {counts}\n"])


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def describe(group: Sequence[Verdict]) -> str:
    """Rules of one verdict from one line: the first in full, and the others by name."""
    first, rule = group[0], group[0].rule
    lines = [render(first.status.value, f"{rule.name}: {first.reason}", rule.span)]
    lines += [f"  instantiated at {span}" for span in rule.instantiated_at]
    lines += [f"     {rule.source}", f"  => {rule.result}"]
    if first.counterexample and first.status is Status.REFUTED:
        lines += _counterexample(first.counterexample)
    lines += [f"  assuming: {assumption}" for assumption in first.assumptions]
    for other in group[1 : _LISTED + 1]:
        where = f" (from {other.rule.instantiated_at[-1]})" if other.rule.instantiated_at else ""
        lines.append(f"  also {other.status}: {other.rule.name}{where}: {other.reason}")
    if len(group) > _LISTED + 1:
        lines.append(f"  and {len(group) - _LISTED - 1} more from this line")
    return "\n".join(lines)


def _counterexample(found: Counterexample) -> Iterator[str]:
    def rows(steps: Sequence[Step]) -> list[tuple[str, str]]:
        return [(f"{s.name} = {s.op} {', '.join(s.operands)}".rstrip(), s.value) for s in steps]

    inputs = [*((f"${name}", value) for name, value in found.inputs.items()), *found.state.items()]
    sections = {
        f"inputs, on {found.machine}" if found.machine else "inputs": (inputs, ()),
        "source": (rows(found.source_steps), found.source_effects),
        "result": (rows(found.result_steps), found.result_effects),
    }
    width = max((len(left) for values, _ in sections.values() for left, _ in values), default=0)
    for title, (values, effects) in sections.items():
        if values:
            yield f"  {title}:"
            yield from (f"    {left:{width}}  {value}".rstrip() for left, value in values)
            yield from (f"    {effect}" for effect in effects)
    if found.source or found.result:
        yield f"  the source gives {found.source or 'no value'}, and the result {found.result or 'no value'}"
