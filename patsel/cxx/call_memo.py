"""Remembers the calls of a search, whose runs repeat most of each other's.

What a function's body does depends only on the state in `_key`, and on the answers to the questions that it
asks of the DAG. So a later call with the same key asks the same questions, in order. If it gets the answers
of an earlier call, it takes that call's effects, its steps included, and the body isn't executed. A search
finds the same with or without this.
"""

import functools
from collections.abc import Callable, Hashable
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from patsel.cxx.definitions import Definition
from patsel.cxx.facts import Site
from patsel.cxx.questions import Question, QuestionLog
from patsel.cxx.run import MAX_STEPS, Run
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import CxxType, CxxValue, Lambda, SDValue, Variable
from patsel.terms import Term


class _Effects(Struct):
    """All that a call changes. A variable is given by its number among those that the body can name."""

    result: CxxValue
    steps: int
    defined: Term
    written: tuple[tuple[int, CxxValue | None, Term, Any], ...]  # With its `value`, `assigned` and `latest`.
    accesses: tuple[tuple[int, bool], ...]
    made: tuple[SDValue, ...]
    branches: list[tuple[Site, Term]]
    assumptions: tuple[str, ...]
    unread: tuple[str, ...]
    entered: dict[Definition, Syntax]
    executed: tuple[object, ...]


class _Call(Struct):
    questions: list[Question]
    effects: _Effects
    # The calls that got the same answers up to the question with some number, by that and their answer.
    others: dict[Hashable, "_Call"] = {}


class CallMemo:
    """For runs in one `SnippetContext`, which ask all their questions through `log`."""

    def __init__(self, log: QuestionLog) -> None:
        self._log = log
        self.size = 0  # How many calls it holds.
        self._first: dict[Hashable, _Call] = {}
        self._longest: dict[Hashable, int] = {}  # The most steps that a call with the key took.

    def call(
        self, run: Run, body: Syntax, type: CxxType, execute: Callable[[Syntax, CxxType], CxxValue]
    ) -> CxxValue:
        """`execute(body, type)`, in a frame that has its parameters and captures."""
        key, variables = _key(run, body, type)
        table, slot, start = self._first, key, self._log.position
        if (known := table.get(key)) is None:
            if not _is_data(key):
                return execute(body, type)
        elif run.steps + self._longest[key] > MAX_STEPS:  # The limit may fall between two questions.
            return execute(body, type)
        number = 0
        while known:
            if (other := self._log.repeat(known.questions, number)) is None:
                return _apply(known.effects, run, variables)
            table, slot, number = known.others, other, other[0] + 1
            known = table.get(slot)
        self._log.position = start
        sources = [each.sources for each in variables]
        effects = _recorded(run, variables, lambda: execute(body, type))
        is_whole = run.search and run.steps <= MAX_STEPS and sources == [each.sources for each in variables]
        if is_whole and _is_data((effects.result, effects.written, effects.made)):
            table.setdefault(slot, _Call(self._log.since(start), effects))
            self.size += 1
            self._longest[key] = max(self._longest.get(key, 0), effects.steps)
        return effects.result


def _key(run: Run, body: Syntax, type: CxxType) -> tuple[Hashable, list[Variable]]:
    """The state that a body can see, and the variables that it can name."""
    frame, words = run.frame, _words(body)
    # Branches in code that has no file are placed at a caller.
    site = None if frame.definition and frame.definition.file else run.site()
    key: list[object] = [body, type, frame.definition, frame.scope, frame.this, frame.depth, site]
    key += run.live, run.defined, run.asserting, tuple(run.made)
    variables: list[Variable] = []
    for name, place in frame.variables[-1].items():
        if name in words:
            if (each := place.variable) not in variables:
                variables.append(each)
            key += name, variables.index(each), place.indices, each.region is run.region
            key += each.type, each.value, each.assigned, each.latest, each.is_copy
    for number, each in enumerate(variables):
        # A source that the body can't name keeps its value.
        for source, then in each.sources:
            key += (
                (number, variables.index(source), then)
                if source in variables
                else (number, source.value == then)
            )
    return tuple(key), variables


@functools.lru_cache(maxsize=1 << 12)
def _words(body: Syntax) -> frozenset[str]:
    return frozenset(body.words)


@functools.lru_cache(maxsize=1 << 14)
def _is_data(value: Hashable) -> bool:
    """False if it holds a pointer, a lambda or the like, whose variables belong to one run."""
    if isinstance(value, (Variable, Lambda)):
        return False
    parts = astuple(value) if isinstance(value, Struct) and not isinstance(value, Syntax) else value
    return not isinstance(parts, tuple) or all(map(_is_data, parts))


def _recorded(run: Run, variables: list[Variable], execute: Callable[[], CxxValue]) -> _Effects:
    """Executes with empty notes, to learn those of this call alone, and then adds them to the run's."""
    steps, made, branches, watched = run.steps, len(run.made), len(run.branches), run.accesses
    outer = run.assumptions, run.unread, run.entered, run.executed
    run.assumptions, run.unread, run.entered, run.executed = set(), set(), {}, set()
    before = [(each.value, each.assigned, each.latest) for each in variables]
    log = run.accesses = []
    try:
        result = execute()
    finally:
        assumptions, unread, entered, executed = run.assumptions, run.unread, run.entered, run.executed
        run.assumptions, run.unread, run.entered, run.executed = outer
        run.note(assumptions, unread, entered, executed)
        run.accesses, seen = watched, set(log)
        accesses = tuple(
            (number, wrote)
            for number, each in enumerate(variables)
            for wrote in (False, True)
            if (each, wrote) in seen
        )
        if watched is not None:
            watched += [(variables[number], wrote) for number, wrote in accesses]
    after = [(each.value, each.assigned, each.latest) for each in variables]
    return _Effects(
        result,
        run.steps - steps,
        run.defined,
        tuple((number, *state) for number, state in enumerate(after) if state != before[number]),
        accesses,
        tuple(run.made[made:]),
        run.branches[branches:],
        tuple(assumptions),
        tuple(unread),
        entered,
        tuple(executed),
    )


def _apply(effects: _Effects, run: Run, variables: list[Variable]) -> CxxValue:
    run.steps += effects.steps
    run.defined = effects.defined
    for number, value, assigned, latest in effects.written:
        variable = variables[number]
        variable.value, variable.assigned, variable.latest = value, assigned, latest
    if run.accesses is not None:
        run.accesses += [(variables[number], wrote) for number, wrote in effects.accesses]
    run.made += effects.made
    run.branches += effects.branches
    run.note(effects.assumptions, effects.unread, effects.entered, effects.executed)
    return effects.result
