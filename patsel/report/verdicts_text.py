"""The text report of `verify`: what sets the exit code, the worst first, and then a summary."""

from collections import Counter
from collections.abc import Iterator, Sequence

from patsel.cxx.facts import UNCHECKED
from patsel.dag.vocabulary import counted
from patsel.refine.verdict import UNREADABLE, Change, Status, Verdict
from patsel.report import causes, lint, tallies
from patsel.report.verdicts import describe, headline
from patsel.verify.finding import Finding
from patsel.verify.report import UNJUDGED, Report

_IN_FULL = 12  # With more groups than this, each is shown in brief.
_WIDTH = 120  # Of a pattern, or a list of inputs, in brief.
_UNDECIDED = (Status.UNKNOWN, Status.UNSUPPORTED, Status.VACUOUS)
_TRUST = 'mark the rule `Trusted<"why">`'
_ADVICE = {
    "edit": "unknown: patsel can't prove this edit, so review and test it by other means.",
    "time": f"unknown: the solver gave up. Give it a larger `--timeout`, or {_TRUST}.",
    "cxx": f"unknown: patsel can't read some C++. Mend it, write it more plainly, or {_TRUST}.",
    Status.UNKNOWN: f"unknown: add a guard that rules out what the rule depends on, or {_TRUST}.",
    "stub": f"unsupported: write a `Meaning<>` from the rule's stub, or {_TRUST}.",
    Status.UNSUPPORTED: f"unsupported: mend what the reason names, write a `Meaning<>` for it, or {_TRUST}.",
    Status.VACUOUS: "vacuous: the rule can't match. Mend its guards, predicates or types, or delete it.",
    "form": "A ComplexPattern isn't proved: check that path by other means, or write it more plainly.",
    "finding": "A finding is undecided: give the rule a predicate or a guard that patsel can read.",
}
_ACCEPT = "To accept these as they are, run with `--format json -o FILE`, and then with `--baseline FILE`."


def as_text(report: Report, verbose: bool = False) -> str:
    """`verbose` has every refuted line in full, and adds all that doesn't set the exit code."""
    undecided = _undecided(report, verbose)
    # Behind a refutation or an error, a long list of undecided rules would only be in the way.
    is_postponed = report.failed and not verbose and len(undecided) + len(report.doubts) > _IN_FULL
    blocks = [*_failures(report, verbose)]
    if not is_postponed:
        blocks += [*_verdicts(undecided), *_findings(report.doubts, False)]
        blocks += _advice(report, len(undecided) > _IN_FULL)
    if verbose:
        blocks += _rest(report)
    summary = [*_what_verbose_adds(report, is_postponed)] * (not verbose)
    summary += [*tallies.of_patterns(report.complex_patterns), *_why_skipped(report), _totals(report)]
    return "\n\n".join([*blocks, "\n".join(summary)]) + "\n"


def _failures(report: Report, verbose: bool) -> Iterator[str]:
    rules, forms = (_with(Status.REFUTED, each) for each in (report.counted, report.faults))
    groups = [*causes.of_rules(rules), *causes.of_forms(forms)]
    if verbose:
        yield from map(describe, causes.by_line([*rules, *forms]))
    elif len(groups) > _IN_FULL:
        yield "\n".join(map(_refutation_in_brief, groups))
    else:
        yield from map(describe, groups)
    yield from _findings(report.errors, verbose)
    if len(groups) > _IN_FULL and not verbose:
        yield f"The refutations have about {len(groups)} causes. `--only FILE:LINE` shows one in full."


def _with(status: Status, verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [each for each in verdicts if each.status is status]


def _refutation_in_brief(group: Sequence[Verdict]) -> str:
    first, found = group[0], group[0].counterexample
    lines = [_clipped(f"{first.rule.source} => {first.rule.result}")]
    if found:
        inputs = {f"${name}": value for name, value in found.inputs.items() if value.strip("<0x, >")}
        given = [f"{name} = {found.with_decimal(name, value)}" for name, value in inputs.items()]
        given += (f"{name} = {value}" for name, value in found.state.items())
        given += [f"{'other' if inputs else 'all'} inputs 0"] * (len(inputs) < len(found.inputs))
        setting = [f"on {found.machine}"] * bool(found.machine) + [f"with {', '.join(given)}"] * bool(given)
        lines += [_clipped(", ".join(setting)), str(found.difference)]
    lines += [first.hint and f"hint: {first.hint.partition(': ')[0]}", causes.other_verdicts(group)]
    return "\n  ".join([f"{first.rule.span}: {first.status}: {headline(first)}", *filter(None, lines)])


def _clipped(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 3]}..."


def _is_all_off(report: Report) -> bool:
    return bool(report.counted) and all(verdict.deliberate for verdict in report.counted)


def _undecided(report: Report, verbose: bool) -> list[list[Verdict]]:
    """The verdicts that give exit 3. Rules that are switched off are listed only if there are no others."""
    is_all_off = _is_all_off(report)
    every = [each for each in (*report.counted, *report.faults) if is_all_off or not each.deliberate]
    listed = [each for status in _UNDECIDED for each in _with(status, every)]
    groups = causes.by_line(listed)
    return groups if verbose or len(groups) <= _IN_FULL else causes.by_reason(listed)


def _verdicts(groups: Sequence[Sequence[Verdict]]) -> list[str]:
    if len(groups) <= _IN_FULL:
        return [*map(describe, groups)]
    firsts = ((group[0], causes.other_verdicts(group)) for group in groups)
    return ["\n".join(f"{v.rule.span}: {v.status}: {headline(v)}{_aside(more)}" for v, more in firsts)]


def _findings(findings: Sequence[Finding], in_full: bool) -> list[str]:
    groups = causes.of_findings(findings)
    if in_full or len(groups) <= _IN_FULL:
        return [*map(lint.describe, groups)]
    firsts = ((group[0], causes.other_findings(group)) for group in groups)
    return ["\n".join(f"{f.span}: {f.level}: {f.message} [{f.lint}]{_aside(more)}" for f, more in firsts)]


def _aside(text: str) -> str:
    return text and f" ({text})"


def _advice(report: Report, is_brief: bool) -> Iterator[str]:
    """What to do about each kind of thing that is undecided."""
    rules = (each for each in report.counted if each.status in _UNDECIDED and not each.deliberate)
    kinds = {*map(_obstacle, rules)}
    kinds |= {"form" for each in report.faults if each.status in _UNDECIDED}
    kinds |= {"finding" for _ in report.doubts}
    if kinds:
        lines = [text for kind, text in _ADVICE.items() if kind in kinds]
        lines += ["`--only FILE:LINE` shows a rule's stub."] * (is_brief and "stub" in kinds)
        lines.append(_ACCEPT)
        yield "\n  ".join(["What is undecided doesn't pass. To settle it:", *lines])
    elif _is_all_off(report):
        yield "Nothing was proved: each rule is switched off, or isn't for the `--mcpu` given."


def _obstacle(verdict: Verdict) -> str:
    if verdict.status is Status.UNKNOWN and verdict.undecided:
        return "time"
    if verdict.status is Status.UNSUPPORTED and verdict.stub:
        return "stub"
    if verdict.reason.endswith(UNJUDGED):
        return "edit"
    is_unread = verdict.status is Status.UNKNOWN and UNREADABLE in verdict.reason
    return "cxx" if is_unread else verdict.status


def _other_forms(report: Report) -> list[Verdict]:
    return [each for each in report.models if not each.is_fault and each.change is not Change.KNOWN]


def _warnings(report: Report) -> list[Finding]:
    return [each for each in report.findings if each.level != "error" and not (each.known or each.undecided)]


def _assumptions(report: Report) -> Counter[str]:
    return Counter(text for each in _with(Status.PROVED, report.counted) for text in each.assumptions)


def _rest(report: Report) -> Iterator[str]:
    if forms := _other_forms(report):
        yield "These forms of a ComplexPattern break its contract, or may; no matcher of patsel's uses them."
        yield from _verdicts(causes.by_line(forms))
    yield from _findings(_warnings(report), False)
    yield from _verdicts(causes.by_line(_with(Status.TRUSTED, report.counted)))
    if assumed := _assumptions(report):
        lines = (f"  {text} ({counted(count, 'rule')})" for text, count in assumed.most_common())
        yield "\n".join(["The proofs assume:", *lines])
    yield from tallies.as_text(report.rules)


def _what_verbose_adds(report: Report, is_postponed: bool) -> Iterator[str]:
    counts = {
        "trusted rule": len(_with(Status.TRUSTED, report.counted)),
        "unproved form": len(_other_forms(report)),
        "warning": len(_warnings(report)),
        "assumption": len(_assumptions(report)),
    }
    listed = ["what is undecided"] * is_postponed + [counted(n, noun) for noun, n in counts.items() if n]
    if listed:
        yield f"`-v` lists {' and '.join(filter(None, [', '.join(listed[:-1]), listed[-1]]))}."


def _why_skipped(report: Report) -> Iterator[str]:
    """With no fault to explain them, skipped forms would read as unchecked ones."""
    if report.unchanged and not report.models and any(each.skipped for each in report.complex_patterns):
        yield "A form is skipped if it does nothing that it didn't do at that commit."


def _totals(report: Report) -> str:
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
        "on vectors, and left out": len(report.left_out),
        "in C++ among the combines, and not read": len(report.cxx_combines),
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
