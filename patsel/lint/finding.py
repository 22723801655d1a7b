"""What each lint is given, and what it gives."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from patsel.diagnostics import Note, Span
from patsel.rules.model import Rule
from patsel.search.search import Search
from patsel.semantics.target import Target
from patsel.verify.finding import Level, Witness


class Found(NamedTuple):
    message: str
    subject: Rule | Span
    notes: Sequence[Note] = ()
    witness: Witness | None = None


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
