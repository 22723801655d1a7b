"""Finds rules that are dead, shadowed or ambiguous, and gaps in what they cover."""

from collections.abc import Collection

from patsel.dag.vocabulary import unknown
from patsel.diagnostics import InputError, Note
from patsel.legality.checker import Checker
from patsel.lint import gaps, priority, written
from patsel.lint.finding import Lint, Subject
from patsel.rules.model import Rule
from patsel.verify.finding import LEGALITY, Finding

_OWN = {
    "shadowed": Lint("error", "Earlier rules match all that this one does", priority.shadowed),
    "ambiguous": Lint("warning", "Two rules of equal priority give different results", priority.ambiguous),
    "dropped-variant": Lint(
        "warning", "LLVM drops a variant whose source another rule has", priority.dropped
    ),
    "unmatchable-literal": Lint("error", "A literal can never match", written.literals),
    "unmatchable-rule": Lint("error", "A rule has no form that can match", written.unmatchable),
    "unused-fragment": Lint("warning", "Nothing uses a fragment", written.fragments),
    "coverage-gap": Lint("note", "Only guarded rules cover an operation on this processor", gaps.gaps),
}
LINTS = {name: each.description for name, each in _OWN.items()} | LEGALITY


def lint(subject: Subject, disabled: Collection[str] = ()) -> list[Finding]:
    for name in disabled:
        if name not in LINTS:
            raise InputError(
                unknown("lint", name, [*LINTS]), notes=[Note(f"the lints are {', '.join(LINTS)}")]
            )
    findings = []
    for name, (level, _, run) in _OWN.items():
        for message, about, notes, witness in () if name in disabled else run(subject):
            rule, span = (about, about.span) if isinstance(about, Rule) else (None, about)
            findings.append(Finding(name, level, message, span, rule, tuple(notes), witness))
    if wanted := LEGALITY.keys() - disabled:
        checker = Checker(subject.target, subject.search.machines, wanted, witnesses=True)
        for index in range(len(subject.target.rules.rules)):
            findings += (each for each in checker.findings(index) if not each.undecided)
    return sorted(findings, key=lambda finding: (finding.span.file, finding.span.line))
