"""Counts of verdicts: in all, by file and by kind; and the meanings that are missing."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from patsel.cxx.facts import UNCHECKED
from patsel.dag.vocabulary import counted
from patsel.refine.verdict import Status, Verdict
from patsel.semantics.context import WIRING_ONLY
from patsel.verify.report import PatternSummary

_MISSING_LISTED = 15


def summary(verdicts: Sequence[Verdict]) -> dict[str, int]:
    counts = Counter(verdict.status for verdict in verdicts)
    return {status.value: counts[status] for status in Status}


def wiring_only(verdicts: Sequence[Verdict]) -> int:
    return sum(v.status is Status.PROVED and WIRING_ONLY in v.assumptions for v in verdicts)


def unchecked(verdicts: Sequence[Verdict]) -> int:
    """How many proofs rest on a contract or a model that wasn't checked against the back end's C++."""
    proved = (verdict for verdict in verdicts if verdict.status is Status.PROVED)
    return sum(any(UNCHECKED in each for each in verdict.assumptions) for verdict in proved)


def of_patterns(patterns: Sequence[PatternSummary]) -> Iterator[str]:
    if patterns:
        counts = {
            name: sum(getattr(each, name) for each in patterns)
            for name in ("proved", "refuted", "undecided", "skipped")
        }
        whole, bounded = (
            sum(not each.untranslated for each in patterns),
            sum(each.bound is not None for each in patterns),
        )
        forms = ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "none"
        yield (
            f"The C++ of {counted(len(patterns), 'ComplexPattern')}: {whole} with every path translated,"
            f" {bounded} searched up to a bound; forms: {forms}"
        )


def missing(verdicts: Sequence[Verdict]) -> list[tuple[str, int]]:
    """Each missing meaning and how many rules it blocks, most first. A rule counts only for its first."""
    return Counter(v.missing for v in verdicts if v.status is Status.UNSUPPORTED and v.missing).most_common()


def _by(key: Callable[[Verdict], str], verdicts: Sequence[Verdict]) -> dict[str, dict[str, int]]:
    groups: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        groups[key(verdict)].append(verdict)
    return {name: summary(groups[name]) | {WIRING_ONLY: wiring_only(groups[name])} for name in sorted(groups)}


def as_json(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    return {
        "summary": summary(verdicts),
        "wiring_only": wiring_only(verdicts),
        "unchecked": unchecked(verdicts),
        "by_file": _by(lambda verdict: verdict.rule.span.file, verdicts),
        "by_kind": _by(lambda verdict: verdict.kind, verdicts),
        "missing": [{"name": name, "rules": count} for name, count in missing(verdicts)],
    }


def as_text(verdicts: Sequence[Verdict]) -> Iterator[str]:
    """The tables of a text report. One with a single row is left out, since the totals say the same."""
    if len(lacking := missing(verdicts)) > 1:
        lines = [f"  {count:5}  {name}" for name, count in lacking[:_MISSING_LISTED]]
        more = [f"  and {len(lacking) - _MISSING_LISTED} more"] * (len(lacking) > _MISSING_LISTED)
        yield "\n".join(["Missing meanings, by the rules that wait for each:", *lines, *more])
    files = _by(lambda verdict: os.path.basename(verdict.rule.span.file), verdicts)
    for title, rows in (("file", files), ("kind", _by(lambda verdict: verdict.kind, verdicts))):
        if len(rows) > 1:
            yield "\n".join(_table(title, rows))


def _table(title: str, rows: dict[str, dict[str, int]]) -> Iterator[str]:
    order = Status.PROVED, WIRING_ONLY, *[*Status][1:]
    columns = [name for name in order if any(row[name] for row in rows.values())]
    width = max(map(len, [title, *rows]))
    headings = [f"({name})" if name == WIRING_ONLY else name for name in columns]
    yield "  ".join([f"{title:{width}}", *headings])
    for name, row in rows.items():
        cells = (f"{row[key] or '.':>{len(heading)}}" for key, heading in zip(columns, headings, strict=True))
        yield "  ".join([f"{name:{width}}", *cells])
