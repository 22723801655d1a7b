"""Finds rules that are dead, shadowed or ambiguous, and gaps in what they cover."""

from collections.abc import Collection

from patsel.analysis.lint import gaps, machine, operands, priority, written
from patsel.analysis.lint.finding import Finding, Lint, Subject
from patsel.dag.vocabulary import unknown
from patsel.diagnostics import InputError, Note
from patsel.rules.model import Rule

LINTS = {
    "shadowed": Lint("error", "Earlier rules match all that this one does", priority.shadowed),
    "ambiguous": Lint("warning", "Two rules of equal priority give different results", priority.ambiguous),
    "dropped-variant": Lint(
        "warning", "LLVM drops a variant whose source another rule has", priority.dropped
    ),
    "unmatchable-literal": Lint("error", "A literal can never match", written.literals),
    "unmatchable-rule": Lint("error", "A rule has no form that can match", written.unmatchable),
    "divergent-scalar": Lint("error", "A scalar instruction may get a divergent value", machine.scalar),
    "missing-instruction": Lint(
        "error", "A rule is enabled where its instruction is absent", machine.lacking
    ),
    "operand-range": Lint("error", "An immediate may not fit its operand", operands.breaches),
    "unused-fragment": Lint("warning", "Nothing uses a fragment", written.fragments),
    "coverage-gap": Lint("note", "Only guarded rules cover an operation on this processor", gaps.gaps),
}


def lint(subject: Subject, disabled: Collection[str] = ()) -> list[Finding]:
    for name in disabled:
        if name not in LINTS:
            raise InputError(
                unknown("lint", name, [*LINTS]), notes=[Note(f"the lints are {', '.join(LINTS)}")]
            )
    findings = []
    for name, (level, _, run) in LINTS.items():
        for message, about, notes, witness in () if name in disabled else run(subject):
            rule, span = (about, about.span) if isinstance(about, Rule) else (None, about)
            findings.append(Finding(name, level, message, span, rule, notes, witness))
    return sorted(findings, key=lambda finding: (finding.span.file, finding.span.line))
