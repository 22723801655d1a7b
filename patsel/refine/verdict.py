"""The verdict on one rule, and its counterexample."""

from enum import StrEnum

from msgspec import Struct

from patsel.cxx.facts import Site
from patsel.rules.model import Rule

UNREADABLE = "which can't be read"  # In a reason, after the name of a record with opaque C++.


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


class TraceStep(Struct, frozen=True):
    """An intermediate value: `name = op operands`."""

    name: str
    op: str
    operands: tuple[str, ...]
    value: str


class Difference(Struct, frozen=True):
    """What each side does that the other doesn't, in words that follow "the source" and "the result"."""

    source: str
    result: str

    def __str__(self) -> str:
        return f"the source {self.source}, and the result {self.result.removeprefix('gives ')}"


class Counterexample(Struct, frozen=True):
    """Values are in hex at their full width, or "poison"; a vector lists its elements, lowest first."""

    inputs: dict[str, str]
    source: str
    result: str
    state: dict[str, str]  # Other inputs that aren't 0, such as a register's upper bits.
    source_steps: tuple[TraceStep, ...]
    result_steps: tuple[TraceStep, ...]
    source_effects: tuple[str, ...] = ()
    result_effects: tuple[str, ...] = ()
    machine: str = ""  # Set only if the proof depended on the processor.
    difference: Difference | None = None
    # The floats in decimal, by `$` and an input's name, a step's name, "source" or "result".
    decimals: dict[str, str] = {}

    def with_decimal(self, label: str, value: str) -> str:
        return f"{value} ({self.decimals[label]})" if label in self.decimals else value


class Verdict(Struct, frozen=True):
    rule: Rule
    kind: str
    status: Status
    reason: str = ""
    assumptions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    deliberate: bool = False  # The rule is vacuous because its author switched it off.
    missing: str = ""  # What an unsupported rule lacks a meaning for.
    undecided: bool = False  # The solver gave up on a case, so the verdict isn't cached.
    change: Change | None = None
    written: bool = False  # For a ComplexPattern's alternative: the user's files define it, or should.
    hint: str = ""  # For a refuted rule: a change with which it was proved.
    unnamed: bool = False  # For an alternative: `--only` names only rules that use it.
    branches: tuple[Site, ...] = ()  # For a form of a ComplexPattern's C++: those that it takes.
    variants: tuple[str, ...] = ()  # And the ids of the other forms that fail for the same cause.
    stub: str = ""  # For an unsupported rule: the `Meaning<>` records that it lacks, to be filled in.
    selector: str = ""  # "SelectionDAG" or "GlobalISel", unless the verdict holds for all that have the rule.

    @property
    def acceptable(self) -> bool:
        return self.status in (Status.PROVED, Status.TRUSTED) or self.deliberate

    @property
    def is_fault(self) -> bool:
        """For an alternative that isn't proved: whether it affects the exit code, as a rule would."""
        is_new = self.change in (Change.NEW, Change.WORSENED)
        return self.written or ((self.status is Status.REFUTED or is_new) and not self.unnamed)
