"""Verdicts as JSON, and each of them as text."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from patsel.dag.vocabulary import counted
from patsel.diagnostics import Span, render
from patsel.refine.verdict import Counterexample, Status, TraceStep, Verdict
from patsel.report import causes, lint, tallies
from patsel.verify.report import REPORT_VERSION, PatternSummary, Report

_LISTED = 5


def as_json(report: Report) -> str:
    left_out = {"unchanged": report.unchanged, "unfinished": report.unfinished}
    listed = {"rules": [*map(_entry, report.rules)], "models": [*map(_entry, report.models)]}
    listed["findings"] = [*map(lint.json_entry, report.findings)]
    listed["complex_patterns"] = [*map(_pattern_entry, report.complex_patterns)]
    listed["cxx_combines"] = [
        {"id": each.id, "name": each.name, "file": each.span.file, "line": each.span.line}
        for each in report.cxx_combines
    ]
    whole = {"version": REPORT_VERSION, **tallies.as_json(report.rules), **left_out, **listed}
    if report.left_out:
        whole["left_out"] = [each.id for each in report.left_out]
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
        **({"stub": verdict.stub} if verdict.stub else {}),
        "selector": verdict.selector,
        **({"branches": [site._asdict() for site in verdict.branches]} if verdict.branches else {}),
        **({"variants": verdict.variants} if verdict.variants else {}),
    }


def _pattern_entry(summary: PatternSummary) -> dict[str, Any]:
    file, line, function = summary.function
    return {**msgspec.structs.asdict(summary), "function": function, "file": file, "line": line}


def headline(verdict: Verdict) -> str:
    """The rule's name and the reason. A selector is named if the verdict is for that one alone."""
    selector = f", under {verdict.selector}" * (verdict.selector not in verdict.reason)
    return f"{verdict.rule.name}: {verdict.reason}{selector}"


def describe(group: Sequence[Verdict]) -> str:
    """Describes rules with one verdict and cause: the first in full, the others by name."""
    first, rule = group[0], group[0].rule
    lines = [render(first.status.value, headline(first), rule.span)]
    lines += [f"  instantiated at {span}" for span in rule.instantiated_at]
    lines += [f"     {rule.source}", f"  => {rule.result}"] if rule.source else ()
    if first.branches:
        lines += [
            "  branches taken:",
            *(f"    {Span(file, line)}: {text}" for file, line, text in first.branches),
        ]
    if first.counterexample and first.status is Status.REFUTED:
        lines += _counterexample(first.counterexample)
    lines += [f"  hint: {first.hint}"] if first.hint else ()
    if stubs := "\n".join(dict.fromkeys(each.stub for each in group if each.stub)):
        lines += [
            "  fill this in, and put it with the rules, or in a file for --meanings:",
            textwrap.indent(stubs, "    "),
        ]
    lines += [f"  assuming: {assumption}" for assumption in first.assumptions]
    lines += [f"  and {counted(len(first.variants), 'more form')} for this cause"] if first.variants else ()
    for other in group[1 : _LISTED + 1]:
        where = f" at {other.rule.span}" * (other.rule.span != rule.span)
        where += f" (from {other.rule.instantiated_at[-1]})" if other.rule.instantiated_at else ""
        lines.append(f"  also {other.status}: {other.rule.name}{where}: {other.reason}")
    lines += [f"  {causes.other_verdicts([first, *group[_LISTED + 1 :]])}"] * (len(group) > _LISTED + 1)
    return "\n".join(lines)


def of_refusal(refused: Sequence[Verdict]) -> str:
    """The rules that `select` or `gen` won't use, as text."""
    return "".join(f"{describe(group)}\n\n" for group in causes.by_line(refused)).removesuffix("\n")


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
