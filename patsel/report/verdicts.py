"""Verdicts as text and as JSON."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from patsel.cxx.facts import UNCHECKED
from patsel.dag.vocabulary import counted
from patsel.diagnostics import Span, render
from patsel.refine.verdict import Change, Counterexample, Status, TraceStep, Verdict
from patsel.report import lint, tallies
from patsel.verify.finding import Finding
from patsel.verify.report import REPORT_VERSION, PatternSummary, Report

_SHOWN_LAST = (Status.TRUSTED, Status.VACUOUS, Status.UNSUPPORTED, Status.UNKNOWN, Status.REFUTED)
_LISTED = 5
_IN_FULL = 12  # With more groups of one verdict than this, each is shown as one line.


def as_json(report: Report) -> str:
    left_out = {"unchanged": report.unchanged, "unfinished": report.unfinished}
    listed = {"rules": [*map(_entry, report.rules)], "models": [*map(_entry, report.models)]}
    listed["findings"] = [*map(lint.json_entry, report.findings)]
    listed["complex_patterns"] = [*map(_pattern_entry, report.complex_patterns)]
    whole = {"version": REPORT_VERSION, **tallies.as_json(report.rules), **left_out, **listed}
    return json.dumps(whole, indent=1) + "\n"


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
        **({"change": verdict.change.value} if verdict.change else {}),
        "reason": verdict.reason,
        "assumptions": verdict.assumptions,
        "counterexample": msgspec.to_builtins(verdict.counterexample),
        "hint": verdict.hint,
        "selector": verdict.selector,
        **({"branches": [site._asdict() for site in verdict.branches]} if verdict.branches else {}),
        **({"variants": verdict.variants} if verdict.variants else {}),
    }


def _pattern_entry(summary: PatternSummary) -> dict[str, Any]:
    file, line, function = summary.function
    return {**msgspec.structs.asdict(summary), "function": function, "file": file, "line": line}


def as_text(report: Report) -> str:
    """Each finding, and each rule that isn't proved. The worst come last, where they stay on screen."""
    verdicts, blocks = report.rules, []
    assumed = Counter(text for v in report.counted if v.status is Status.PROVED for text in v.assumptions)
    if assumed:
        lines = (f"  {text} ({counted(count, 'rule')})" for text, count in assumed.most_common())
        blocks.append("\n".join(["The proofs assume:", *lines]))
    models = [each for each in report.models if each.change is not Change.KNOWN]
    if undecided := [each for each in models if each.status is not Status.REFUTED]:
        blocks.append(
            "These forms of a ComplexPattern may break its contract; no matcher of patsel's uses them."
        )
        blocks += _blocks(_by_line(undecided))
    blocks += _findings([each for each in report.findings if each.level != "error" and not each.known])
    nothing_else = all(verdict.deliberate for verdict in report.counted)
    for status in _SHOWN_LAST:
        shown = (v for v in report.counted if v.status is status and (nothing_else or not v.deliberate))
        groups = _by_line(shown)
        if status is Status.REFUTED:
            blocks += [*map(lint.describe, lint.by_cause(report.errors)), *map(describe, groups)]
            if refuted := _by_line(each for each in models if each.status is Status.REFUTED):
                title = (
                    "These forms of a ComplexPattern break its contract; no matcher of patsel's uses them."
                )
                blocks += [title, *map(describe, refuted)]
        else:
            blocks += _blocks(groups)
    return "\n\n".join(
        [
            *blocks,
            *tallies.as_text(verdicts),
            *tallies.of_patterns(report.complex_patterns),
            _last_line(report) + "\n",
        ]
    )


def _by_line(verdicts: Iterable[Verdict]) -> list[list[Verdict]]:
    groups = defaultdict(list)
    for verdict in verdicts:
        groups[verdict.rule.span.file, verdict.rule.span.line, verdict.status].append(verdict)
    return [*groups.values()]


def _last_line(report: Report) -> str:
    wiring = tallies.wiring_only(report.rules)
    counts = [
        f"{count} {status}{f' ({wiring} wiring only)' if status == Status.PROVED and wiring else ''}"
        for status, count in tallies.summary(report.rules).items()
        if count
    ]
    known = sum(
        each.change is Change.KNOWN and not each.acceptable for each in (*report.rules, *report.models)
    )
    rest = {
        f"proved with something {UNCHECKED}": tallies.unchecked(report.rules),
        "no worse than before, and not shown": known,
        "unchanged": report.unchanged,
        "not reached": report.unfinished,
        "not proved among the ComplexPatterns' alternatives": len(report.faults),
    }
    line = ": ".join(filter(None, [counted(len(report.rules), "rule"), ", ".join(counts)]))
    parts = [line, *(f"{count} {text}" for text, count in rest.items() if count)]
    levels = Counter(
        "known finding" if each.known else "undecided finding" if each.undecided else each.level
        for each in report.findings
    )
    illegal = ", ".join(counted(count, level) for level, count in sorted(levels.items()))
    return "; ".join([*parts, f"illegal code: {illegal}"] if illegal else parts)


def _findings(findings: Sequence[Finding]) -> list[str]:
    groups = lint.by_cause(findings)
    if len(groups) <= _IN_FULL:
        return [*map(lint.describe, groups)]
    firsts = ((group[0], f" ({lint.others(group)})" * (len(group) > 1)) for group in groups)
    return ["\n".join(f"{f.span}: {f.level}: {f.message} [{f.lint}]{more}" for f, more in firsts)]


def _blocks(groups: Sequence[Sequence[Verdict]]) -> list[str]:
    return ["\n".join(map(_briefly, groups))] if len(groups) > _IN_FULL else [*map(describe, groups)]


def _briefly(group: Sequence[Verdict]) -> str:
    first, more = group[0], f" (and {len(group) - 1} more from this line)" * (len(group) > 1)
    return f"{first.rule.span}: {first.status}: {first.rule.name}: {first.reason}{more}"


def describe(group: Sequence[Verdict]) -> str:
    """Describes rules with the same verdict and source line: the first in full, the others by name."""
    first, rule = group[0], group[0].rule
    lines = [render(first.status.value, f"{rule.name}: {first.reason}", rule.span)]
    lines += [f"  instantiated at {span}" for span in rule.instantiated_at]
    lines += [f"     {rule.source}", f"  => {rule.result}"]
    if first.branches:
        lines += [
            "  branches taken:",
            *(f"    {Span(file, line)}: {text}" for file, line, text in first.branches),
        ]
    if first.counterexample and first.status is Status.REFUTED:
        lines += _counterexample(first.counterexample)
    lines += [f"  hint: {first.hint}"] if first.hint else ()
    lines += [f"  assuming: {assumption}" for assumption in first.assumptions]
    lines += [f"  and {counted(len(first.variants), 'more form')} for this cause"] if first.variants else ()
    for other in group[1 : _LISTED + 1]:
        where = f" (from {other.rule.instantiated_at[-1]})" if other.rule.instantiated_at else ""
        lines.append(f"  also {other.status}: {other.rule.name}{where}: {other.reason}")
    if len(group) > _LISTED + 1:
        lines.append(f"  and {len(group) - _LISTED - 1} more from this line")
    return "\n".join(lines)


def of_selection(verdict: Verdict) -> str:
    """The verdict of `select --check`, as text."""
    headline = {
        Status.PROVED: "proved: the selected code refines the DAG",
        Status.TRUSTED: "trusted: the selected code refines the DAG, up to an approximation",
        Status.REFUTED: "error: the selected code doesn't refine the DAG",
    }.get(verdict.status, "error: couldn't prove that the selected code refines the DAG")
    lines = [": ".join(filter(None, [headline, verdict.reason]))]
    lines += _counterexample(verdict.counterexample) if verdict.counterexample else ()
    return "\n".join([*lines, *(f"  assuming: {assumption}" for assumption in verdict.assumptions)])


def _counterexample(found: Counterexample) -> Iterator[str]:
    def rows(steps: Sequence[TraceStep]) -> list[tuple[str, str]]:
        return [
            (f"{s.name} = {s.op} {', '.join(s.operands)}".rstrip(), found.with_decimal(s.name, s.value))
            for s in steps
        ]

    inputs = [(f"${name}", found.with_decimal(f"${name}", value)) for name, value in found.inputs.items()]
    inputs += found.state.items()
    sections = {
        f"inputs, on {found.machine}" if found.machine else "inputs": (inputs, ()),
        "source": (rows(found.source_steps), found.source_effects),
        "result": (rows(found.result_steps), found.result_effects),
    }
    width = max((len(left) for values, _ in sections.values() for left, _ in values), default=0)
    for title, (values, effects) in sections.items():
        if values or effects:
            yield f"  {title}:"
            yield from (f"    {left:{width}}  {value}".rstrip() for left, value in values)
            yield from (f"    {effect}" for effect in effects)
    if found.difference:
        yield f"  {found.difference}"
