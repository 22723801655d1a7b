"""Finds rules that are dead, shadowed or ambiguous, and gaps in what they cover."""

from collections.abc import Collection, Iterable

from patsel.dag.vocabulary import unknown
from patsel.diagnostics import InputError, Note
from patsel.legality import CHECKS
from patsel.legality.checker import Checker
from patsel.lint import ambiguity, dead, gaps, priority
from patsel.lint.context import Lint, LintContext
from patsel.rules.model import Rule
from patsel.verify.finding import Finding

# To add a lint, write a function from a `LintContext` to its `Problem`s and list it here.
_LINTS = {
    "shadowed": Lint("error", "Earlier rules match all that this one does", priority.shadowed),
    "ambiguous": Lint("warning", "Two rules of equal priority give different results", ambiguity.ambiguous),
    "dropped-variant": Lint(
        "warning", "LLVM drops a variant whose source another rule has", priority.dropped
    ),
    "unmatchable-literal": Lint("error", "A literal can never match", dead.literals),
    "unmatchable-rule": Lint("error", "A rule has no form that can match", dead.unmatchable),
    "unused-fragment": Lint("warning", "Nothing uses a fragment", dead.fragments),
    "coverage-gap": Lint("note", "Only guarded rules cover an operation on this processor", gaps.gaps),
}
# The description of everything that `patsel lint` runs, which includes the checks of legal code.
LINTS = {name: each.description for name, each in _LINTS.items()}
LINTS |= {name: check.description for name, check in CHECKS.items()}


def lint(context: LintContext, disabled: Collection[str] = ()) -> list[Finding]:
    for name in disabled:
        if name not in LINTS:
            note = Note(f"the lints are {', '.join(LINTS)}")
            raise InputError(unknown("lint", name, [*LINTS]), notes=[note])
    findings = []
    for name, (level, _, run) in _LINTS.items():
        for message, about, notes, witness in () if name in disabled else run(context):
            rule, span = (about, about.span) if isinstance(about, Rule) else (None, about)
            findings.append(Finding(name, level, message, span, rule, tuple(notes), witness))
    if wanted := CHECKS.keys() - disabled:
        search = context.search
        checker = Checker(context.target, search.machines, wanted, witnesses=True, matcher=search.matcher)
        for index in sorted(context.indices):
            findings += (each for each in checker.findings(index) if not each.undecided)
    return in_order(findings)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """By place, and then by lint. Those of illegal code on one line stay in the order of their rules."""
    ranks = {name: rank for rank, name in enumerate(_LINTS)}
    return sorted(
        findings, key=lambda each: (each.span.file, each.span.line, ranks.get(each.lint, len(ranks)))
    )
