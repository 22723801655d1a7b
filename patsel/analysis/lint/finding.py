"""What `lint` finds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from patsel.analysis.search import Search, Witness
from patsel.diagnostics import Note, Span
from patsel.rules.model import Rule
from patsel.semantics.target import Target

Level = Literal["error", "warning", "note"]


def named(rule: Rule) -> str:
    """Many anonymous rules may come from one line, so those are told apart by what they select."""
    if not (rule.name.endswith(f":{rule.span.line}") and rule.instantiated_at and rule.result):
        return f"`{rule.name}`"
    opcode = rule.result.split()[0].strip("(,)")
    return f"`{rule.name}` (for {opcode}, from line {rule.instantiated_at[-1].line})"


class Found(NamedTuple):
    message: str
    subject: Rule | Span
    notes: Sequence[Note] = ()
    witness: Witness | None = None


@dataclass(frozen=True)
class Finding:
    lint: str
    level: Level
    message: str
    span: Span
    rule: Rule | None
    notes: Sequence[Note]
    witness: Witness | None


@dataclass(frozen=True)
class Subject:
    """What is being linted."""

    target: Target
    search: Search
    mcpu: str | None
    unused_fragments: Callable[[], Iterable[tuple[str, Span]]]


class Lint(NamedTuple):
    level: Level
    description: str
    run: Callable[[Subject], Iterable[Found]]
