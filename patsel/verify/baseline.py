"""Compares verdicts and findings with earlier ones, so that only what is new or worse counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from patsel import files
from patsel.dag.limits import check_marks
from patsel.dag.read import parse_json
from patsel.dag.text import decode_json
from patsel.dag.vocabulary import Mistake
from patsel.diagnostics import InputError, Span
from patsel.refine.verdict import Change, Status, Verdict
from patsel.rules.model import RuleSet
from patsel.verify.finding import Cause, Finding, Level
from patsel.verify.report import REPORT_VERSION, Report

_SEVERITY = {Status.PROVED: 0, Status.TRUSTED: 1, Status.REFUTED: 3}


def _severity(status: Status) -> int:
    return _SEVERITY.get(status, 2)


class _StoredVerdict(Struct):
    id: str
    verdict: Status
    variants: tuple[str, ...] = ()


class StoredFinding(Struct):
    id: str | None
    lint: str
    level: Level
    causes: tuple[Cause, ...] = ()
    message: str = ""


class _StoredCombine(Struct):
    id: str


class Versioned(Struct):
    version: int


_Stored = TypeVar("_Stored", bound=Versioned)


class _StoredReport(Versioned):
    rules: list[_StoredVerdict]
    models: list[_StoredVerdict] = []
    findings: list[StoredFinding] | None = None
    complex_patterns: list[object] | None = None
    cxx_combines: list[_StoredCombine] | None = None
    left_out: list[str] = []


@dataclass
class Baseline:
    verdicts: dict[str, Status] = field(default_factory=dict)  # By rule id.
    findings: dict[tuple[str, str], StoredFinding] = field(default_factory=dict)  # By rule id and lint.
    # The ids of the rules in a report with no `findings` key. Any finding of theirs is excused.
    unchecked: frozenset[str] = frozenset()
    # Several PATHs may have one rule, each with a verdict of its own. These are in the order of the PATHs.
    shared: Mapping[str, Sequence[Status]] = field(default_factory=dict)
    # How many more findings each stored one may excuse: one for each PATH that had it.
    spare: Counter[tuple[str, str]] = field(default_factory=Counter)
    lacks_forms: bool = False  # It is from a patsel that didn't execute C++. Every form's fault is excused.
    file: str = ""
    cxx_combines: frozenset[str] | None = None  # The ids of those that it counts, if it counts them.
    left_out: frozenset[str] = frozenset()  # The ids of the rules on vectors that it only counts.

    def lists(self, id: str) -> bool:
        return id in self.left_out or id in self.verdicts

    def for_units(self, units: Sequence[RuleSet]) -> list["Baseline"]:
        """A copy for each unit. If the PATHs have changed, a shared rule has its best verdict."""
        pasts = [
            Baseline(
                {**self.verdicts},
                {**self.findings},
                self.unchecked,
                spare=self.spare,
                lacks_forms=self.lacks_forms,
            )
            for _ in units
        ]
        ids = [{rule.id for rule in unit.rules} for unit in units] if self.shared else []
        for id, statuses in self.shared.items():
            owners = [past for past, own in zip(pasts, ids, strict=True) if id in own]
            if len(owners) != len(statuses):
                statuses = [min(statuses, key=_severity)] * len(owners)
            for past, status in zip(owners, statuses, strict=True):
                past.verdicts[id] = status
        return pasts

    def add(self, findings: Iterable[Finding]) -> None:
        for each in findings:
            assert each.rule
            self.findings[each.rule.id, each.lint] = StoredFinding(
                each.rule.id, each.lint, each.level, each.causes
            )
            self.spare.pop((each.rule.id, each.lint), None)

    def excuses(self, finding: Finding) -> bool:
        assert finding.rule
        before = self.findings.get(key := (finding.rule.id, finding.lint))
        if before is None:
            return finding.rule.id in self.unchecked
        if key in self.spare:
            self.spare[key] -= 1
            if self.spare[key] < 0:
                return False
        if not before.causes:
            return before.level in ("error", finding.level)
        counted = (each for each in finding.causes if any(each.severity) or each.level == finding.level)
        return all(_is_among(each, before.causes) for each in counted)


def _is_among(cause: Cause, earlier: Iterable[Cause]) -> bool:
    alike = (each for each in earlier if each.subject == cause.subject and each.severity >= cause.severity)
    return set(cause.processors) <= {processor for each in alike for processor in each.processors}


def decode(path: Path, shape: type[_Stored], command: str) -> _Stored:
    try:
        check_marks(data := files.read(path), "it")
        stored = msgspec.convert(parse_json(decode_json(data)), shape)
    except Mistake as mistake:
        span = None if mistake.offset is None else Span(str(path), mistake.line)
        advice = ", or write it with -o" * str(mistake).endswith("UTF-8")
        raise InputError(f"can't read the baseline {path}: {mistake}{advice}", span) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"the baseline {path} is not a report of `{command} --format json`: {error}"
        ) from None
    if stored.version > REPORT_VERSION:
        raise InputError(f"the baseline {path} has version {stored.version}, and needs a later patsel")
    return stored


def read(path: Path) -> Baseline:
    """Reads a report that `verify --format json` wrote."""
    stored = decode(path, _StoredReport, "verify")
    verdicts = {
        id: each.verdict for each in (*stored.rules, *stored.models) for id in (each.id, *each.variants)
    }
    lacks_forms = stored.complex_patterns is None
    statuses = defaultdict(list)
    for entry in stored.rules:
        statuses[entry.id].append(entry.verdict)
    shared = {id: each for id, each in statuses.items() if len(set(each)) > 1}
    if stored.findings is None:
        return Baseline(
            verdicts, unchecked=frozenset(verdicts), shared=shared, lacks_forms=lacks_forms, file=str(path)
        )
    findings = {(each.id, each.lint): each for each in stored.findings if each.id}
    spare = Counter((each.id, each.lint) for each in stored.findings if each.id)
    known = Baseline(verdicts, findings, shared=shared, spare=spare, lacks_forms=lacks_forms, file=str(path))
    known.left_out = frozenset(stored.left_out)
    if stored.cxx_combines is not None:
        known.cxx_combines = frozenset(each.id for each in stored.cxx_combines)
    return known


def with_warnings(report: Report, known: Baseline) -> Report:
    """Says where a baseline from an older patsel excuses more than it lists."""
    causes = []
    if any(each.known and each.rule and each.rule.id in known.unchecked for each in report.findings):
        causes.append("lists no findings, so those of its rules count as known")
    if known.lacks_forms and any(each.refuted for each in report.complex_patterns):
        causes.append("lists no forms of the C++, so their faults count as known")
    warnings = (f"{known.file} {cause}; write it anew" for cause in causes)
    return replace(report, warnings=(*warnings, *report.warnings))


def compared(verdict: Verdict, before: Mapping[str, Status]) -> Verdict:
    if verdict.rule.id not in before:
        return replace(verdict, change=Change.NEW)
    now, then = _severity(verdict.status), _severity(before[verdict.rule.id])
    return replace(verdict, change=Change.WORSENED if now > then and not verdict.deliberate else Change.KNOWN)
