"""The interface of a lint: its input, and the problems that it yields."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from patsel.diagnostics import Note, Span
from patsel.rules.model import Rule
from patsel.search.dag_search import DagSearch
from patsel.semantics.target import Target
from patsel.verify.finding import Level, WitnessDag


class Problem(NamedTuple):
    message: str
    about: Rule | Span
    notes: Sequence[Note] = ()
    witness: WitnessDag | None = None


@dataclass(frozen=True)
class LintContext:
    target: Target
    search: DagSearch
    mcpu: str | None
    unused_fragments: Callable[[], Iterable[tuple[str, Span]]]


class Lint(NamedTuple):
    level: Level
    description: str
    run: Callable[[LintContext], Iterable[Problem]]
