"""All that one run of `verify` finds."""

from msgspec import Struct

from patsel.cxx.facts import Site
from patsel.refine.verdict import Change, Status, Verdict
from patsel.rules.model import Rule
from patsel.verify.finding import Finding

REPORT_VERSION = 1
UNJUDGED = "patsel can't judge that change"  # Ends the reason of a rule whose C++ was edited.


class PatternSummary(Struct, frozen=True):
    """How the forms of one ComplexPattern's C++ fared."""

    name: str
    function: Site
    proved: int
    refuted: int
    undecided: int
    # Forms that weren't proved: they take the branches of a refuted one, or do what they did at the commit.
    skipped: int
    bound: int | None  # Every DAG up to this size was tried. None if every DAG was.
    untranslated: tuple[str, ...]  # Each path that patsel can't execute.


class Report(Struct, frozen=True):
    rules: list[Verdict]  # In source order.
    models: list[Verdict]  # The alternatives of ComplexPatterns that break their contract, or may.
    unchanged: int = 0  # Rules left out because they are as they were at a commit.
    unfinished: int = 0  # Rules that an interrupted run didn't get to.
    warnings: tuple[str, ...] = ()
    findings: list[Finding] = []  # Rules whose code is illegal, whatever their verdicts.
    complex_patterns: list[PatternSummary] = []
    cxx_combines: list[Rule] = []  # Combines whose rewrite is C++. They are only counted.
    left_out: list[Rule] = []  # Rules on vectors, which the target's meanings don't cover. Likewise.

    @property
    def counted(self) -> list[Verdict]:
        """The verdicts that set the exit code: all but those no worse than in a baseline or at a commit."""
        return [verdict for verdict in self.rules if verdict.change is not Change.KNOWN]

    @property
    def faults(self) -> list[Verdict]:
        """The new faults in `models` that set the exit code: those in the user's files, and refuted ones."""
        return [verdict for verdict in self.models if verdict.is_fault and verdict.change is not Change.KNOWN]

    @property
    def errors(self) -> list[Finding]:
        """The findings that give exit 1: errors that no baseline or commit has."""
        return [finding for finding in self.findings if finding.level == "error" and not finding.known]

    @property
    def doubts(self) -> list[Finding]:
        """The new findings that patsel can neither confirm nor rule out."""
        return [finding for finding in self.findings if finding.undecided and not finding.known]

    @property
    def failed(self) -> bool:
        """Whether the exit code is 1: there is a new error or refutation."""
        return bool(self.errors) or any(v.status is Status.REFUTED for v in (*self.counted, *self.faults))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the verdicts that were finished by then."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report
