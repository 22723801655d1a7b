"""What `verify` finds."""

from enum import StrEnum

from msgspec import Struct

from patsel.rules.model import Rule
from patsel.verify.finding import Finding

REPORT_VERSION = 1


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    TRUSTED = "trusted"
    VACUOUS = "vacuous"
    UNKNOWN = "unknown"
    UNSUPPORTED = "unsupported"


class Change(StrEnum):
    """How a verdict compares with a baseline's, or with a commit's."""

    NEW = "new"
    WORSENED = "worsened"
    KNOWN = "known"


class Step(Struct, frozen=True):
    """An intermediate value: `name = op operands`."""

    name: str
    op: str
    operands: tuple[str, ...]
    value: str


class Counterexample(Struct, frozen=True):
    """Values are in hex at their full width, or "poison"; a vector lists its lanes, lowest first."""

    inputs: dict[str, str]
    source: str
    result: str
    state: dict[str, str]  # What else matters, such as a register's upper bits. The rest is 0.
    source_steps: tuple[Step, ...]
    result_steps: tuple[Step, ...]
    source_effects: tuple[str, ...] = ()
    result_effects: tuple[str, ...] = ()
    machine: str = ""  # Named only when it matters.


class Verdict(Struct, frozen=True):
    rule: Rule
    kind: str
    status: Status
    reason: str = ""
    assumptions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    deliberate: bool = False  # Vacuous because its author switched it off.
    missing: str = ""  # What an unsupported rule lacks a meaning for.
    undecided: bool = False  # The solver left a case open, so another try may do better.
    change: Change | None = None
    written: bool = False  # Of an alternative: the files describe it, so a fault in it is theirs.
    hint: str = ""  # Of a refuted rule: a change with which it was proved.
    unnamed: bool = False  # Of an alternative: `--only` names rules that use it, and not the alternative.

    @property
    def acceptable(self) -> bool:
        return self.status in (Status.PROVED, Status.TRUSTED) or self.deliberate

    @property
    def is_fault(self) -> bool:
        """Of an alternative that isn't proved: whether it counts as a rule would."""
        return self.written or (self.status is Status.REFUTED and not self.unnamed)


class Report(Struct, frozen=True):
    rules: list[Verdict]  # In source order.
    models: list[Verdict]  # The alternatives of ComplexPatterns that break their contract, or may.
    unchanged: int = 0  # Rules left out because they are as they were at a commit.
    unfinished: int = 0  # Rules that an interrupted run didn't get to.
    warnings: tuple[str, ...] = ()
    findings: list[Finding] = []  # Rules whose code is illegal, whatever their verdicts.

    @property
    def counted(self) -> list[Verdict]:
        """All but those that are no worse than in a baseline, or at a commit."""
        return [verdict for verdict in self.rules if verdict.change is not Change.KNOWN]

    @property
    def faults(self) -> list[Verdict]:
        """The models that count as the rules do: those that the files describe, and the refuted ones."""
        return [verdict for verdict in self.models if verdict.is_fault and verdict.change is not Change.KNOWN]

    @property
    def errors(self) -> list[Finding]:
        """The findings that count."""
        return [finding for finding in self.findings if finding.level == "error" and not finding.known]

    @property
    def doubts(self) -> list[Finding]:
        """The new findings that patsel can neither confirm nor rule out."""
        return [finding for finding in self.findings if finding.undecided and not finding.known]

    @property
    def failed(self) -> bool:
        """Whether something that counts is known to be wrong."""
        return bool(self.errors) or any(v.status is Status.REFUTED for v in (*self.counted, *self.faults))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the verdicts that were finished by then."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report
