"""The interface of a lint: its input, and the problems that it yields."""

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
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
    indices: Collection[int]  # The rules to report on. All rules still compete with them.
    unused_fragments: Callable[[], Iterable[tuple[str, Span]]]

    @property
    def rules(self) -> list[Rule]:
        return [self.target.rules.rules[index] for index in sorted(self.indices)]

    @functools.cached_property
    def opcodes(self) -> list[str]:
        """Those that the rules to report on may match at their roots."""
        matcher = self.search.matcher
        sources = {entry.source for entry in self.target.rules.entries if entry.rule in self.indices}
        roots = {opcode for source in sources for opcode in matcher.planner.root_opcodes(source)}
        return [opcode for opcode in matcher.opcodes if opcode in roots]


class Lint(NamedTuple):
    level: Level
    description: str
    run: Callable[[LintContext], Iterable[Problem]]
