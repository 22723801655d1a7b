"""The report of `verify` as SARIF. A rule that is proved, or switched off, gives no result."""

from typing import Literal

import msgspec

from patsel.diagnostics import Note, Span
from patsel.legality import CHECKS
from patsel.refine.verdict import Change, Status, Verdict
from patsel.report import lint, sarif, tallies
from patsel.verify.finding import RESTORED_FLAG, UNTESTED_SIZE
from patsel.verify.report import Report

_MODEL = "faulty-model"
_DESCRIPTIONS = {
    Status.REFUTED.value: "For some input, the rule's result differs from its source.",
    Status.UNKNOWN.value: "The rule was neither proved nor refuted.",
    Status.UNSUPPORTED.value: "A node or an instruction of the rule has no meaning.",
    Status.VACUOUS.value: "Nothing satisfies the rule's guards.",
    Status.TRUSTED.value: "The rule is taken on trust, or holds up to an approximation.",
    _MODEL: "A form of a ComplexPattern breaks its contract, or may.",
    RESTORED_FLAG: "A combine clears a flag that LLVM then gives back.",
    UNTESTED_SIZE: "GlobalISel may pick the rule for a narrower access.",
    **{name: f"{check.description}." for name, check in CHECKS.items()},
}
_LEVELS: dict[Status, Literal["error", "note"]] = {Status.REFUTED: "error", Status.TRUSTED: "note"}
_BASELINE: dict[Change | None, Literal["new", "updated", "unchanged"]] = {
    Change.NEW: "new",
    Change.WORSENED: "updated",
    Change.KNOWN: "unchanged",
}


def as_sarif(report: Report) -> str:
    found = [v for v in report.rules if v.status is not Status.PROVED and not v.deliberate]
    # SARIF wants a baseline state on every result or on none.
    compared = any(verdict.change for verdict in (*report.rules, *report.models)) or report.unchanged > 0
    results = [_result(verdict, verdict.status.value, True, compared) for verdict in found]
    results += [_result(verdict, _MODEL, verdict.is_fault, compared) for verdict in report.models]
    results += map(lint.sarif_result, report.findings)
    summary = {"summary": tallies.summary(report.rules)}
    return sarif.log(results, _DESCRIPTIONS, complete=not report.unfinished, properties=summary)


def _result(verdict: Verdict, kind: str, counts: bool, compared: bool) -> sarif.Result:
    rule = verdict.rule
    details = {
        "name": rule.name,
        "kind": verdict.kind,
        "source": rule.source,
        "result": rule.result,
        "assumptions": verdict.assumptions,
        "counterexample": msgspec.to_builtins(verdict.counterexample),
        "hint": verdict.hint,
    }
    return sarif.Result(
        kind,
        _LEVELS.get(verdict.status, "warning") if counts else "note",
        _message(verdict),
        rule.span,
        [
            *(Note("instantiated here", span) for span in rule.instantiated_at),
            *(Note(f"branch taken: {text}", Span(file, line)) for file, line, text in verdict.branches),
        ],
        rule.id,
        _BASELINE.get(verdict.change, "unchanged") if compared else None,
        {key: value for key, value in details.items() if value},
    )


def _message(verdict: Verdict) -> str:
    sentences = [": ".join(filter(None, [f"{verdict.rule.name} is {verdict.status}", verdict.reason]))]
    if (found := verdict.counterexample) and verdict.status is Status.REFUTED:
        given = [f"${name} = {found.with_decimal(f'${name}', value)}" for name, value in found.inputs.items()]
        given += [f"{name} = {value}" for name, value in found.state.items()]
        setting = [f"on {found.machine}"] * bool(found.machine) + [f"with {', '.join(given)}"] * bool(given)
        text = ", ".join([*setting, str(found.difference)])
        sentences.append(text[0].upper() + text[1:])
    if verdict.hint:
        sentences.append(f"Hint: {verdict.hint}")
    return " ".join(f"{sentence.removesuffix('.')}." for sentence in sentences)
