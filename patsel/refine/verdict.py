"""The verdict on one rule, and its counterexample."""

from enum import StrEnum

from msgspec import Struct

from patsel.rules.model import Rule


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


class Counterexample(Struct, frozen=True):
    """Values are in hex at their full width, or "poison"; a vector lists its elements, lowest first."""

    inputs: dict[str, str]
    source: str
    result: str
    state: dict[str, str]  # What else matters, such as a register's upper bits. The rest is 0.
    source_steps: tuple[TraceStep, ...]
    result_steps: tuple[TraceStep, ...]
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
