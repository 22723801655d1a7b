"""The findings of a report or of a commit, which `lint` doesn't count again."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from patsel.verify.baseline import Baseline, StoredFinding, Versioned, decode
from patsel.verify.finding import Finding

# These are about an operation or a fragment, and not about a rule. Their messages name it.
_BY_MESSAGE = ("coverage-gap", "unused-fragment")


class _StoredReport(Versioned):
    findings: list[StoredFinding]


@dataclass
class KnownFindings:
    _of_rules: Baseline = field(default_factory=Baseline)
    _messages: set[str] = field(default_factory=set)

    def add(self, findings: Iterable[Finding]) -> None:
        for each in findings:
            if each.lint in _BY_MESSAGE:
                self._messages.add(each.message)
            else:
                self._of_rules.add([each])

    def excuses(self, finding: Finding) -> bool:
        is_of_rule = finding.lint not in _BY_MESSAGE
        return self._of_rules.excuses(finding) if is_of_rule else finding.message in self._messages


def read(path: Path) -> KnownFindings:
    """Reads a report that `lint --format json` wrote. One of `verify` excuses the illegal code."""
    stored = decode(path, _StoredReport, "lint").findings
    of_rules = Baseline(findings={(each.id, each.lint): each for each in stored if each.id})
    return KnownFindings(of_rules, {each.message for each in stored if each.lint in _BY_MESSAGE})
