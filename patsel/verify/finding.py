"""What `lint` finds, and what `verify` finds beside its verdicts."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from patsel.diagnostics import Note, Span
from patsel.rules.model import Rule

Level = Literal["error", "warning", "note"]
RESTORED_FLAG = "restored-flag"  # The one finding about a combine.
UNTESTED_SIZE = "untested-size"  # The one about GlobalISel's order of rules.


class WitnessDag(NamedTuple):
    dag: dict[str, Any]  # In JSON form. The finding is about the node with the id `root`.
    mcpu: str


class Cause(Struct, frozen=True):
    """One reason why a rule's code is illegal. A finding is new if it has a cause that it hadn't before."""

    subject: str  # An instruction, or an operand of one.
    level: Level
    processors: tuple[str, ...]
    undecided: bool = False  # An error, unless C++ that patsel can't read rules it out.

    @property
    def severity(self) -> tuple[bool, bool]:
        return self.level == "error", self.undecided


class Finding(Struct, frozen=True):
    lint: str
    level: Level
    message: str
    span: Span
    rule: Rule | None
    notes: tuple[Note, ...] = ()
    witness: WitnessDag | None = None
    causes: tuple[Cause, ...] = ()  # `message` describes the first.
    reason: str = ""  # Reports group the findings of a file by this text.
    known: bool | None = None  # Whether a baseline or a commit has it too. None if neither was given.

    @property
    def undecided(self) -> bool:
        return bool(self.causes) and self.causes[0].undecided


def named(rule: Rule) -> str:
    """A rule's name for a message. Anonymous rules from one line are told apart by their instruction."""
    if not (rule.name.endswith(f":{rule.span.line}") and rule.instantiated_at and rule.result):
        return f"`{rule.name}`"
    opcode = rule.result.split()[0].strip("(,)")
    return f"`{rule.name}` (for {opcode}, from line {rule.instantiated_at[-1].line})"
