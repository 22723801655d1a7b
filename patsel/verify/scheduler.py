"""Runs many proof tasks at once. Each distinct obligation is solved once, and its outcome is cached."""

import time
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from patsel.cache import Cache, digest
from patsel.refine.obligation import Answer, Obligation, Outcome
from patsel.smt.version import solver_version
from patsel.terms import FALSE, TRUE
from patsel.verify.workers import Pending, Workers, finish

_SAVE_SECONDS = 5


Key = TypeVar("Key")
End = TypeVar("End")


@dataclass
class _Running:
    key: Any
    task: Generator[Obligation, Outcome, Any]
    seconds: float  # What is left of the rule's time.
    asked: Obligation | None = None


def run_tasks(
    tasks: Iterable[tuple[Key, Generator[Obligation, Outcome, End]]],
    *,
    cache: Cache,
    timeout: float,
    jobs: int,
) -> Iterator[tuple[Key, End]]:
    """Yields each task's key and return value, in the order in which they finish."""
    queue = _Queue(cache, Workers(jobs))
    try:
        for key, task in tasks:
            yield from queue.advance(_Running(key, task, timeout))
            # Queue enough to keep the workers busy, without holding every rule's terms at once.
            while queue.size > 16 * jobs:
                yield from queue.collect()
        while queue.size:
            yield from queue.collect()
    finally:
        queue.close()


class _Queue:
    def __init__(self, cache: Cache, workers: Workers) -> None:
        self._cache = cache
        self._workers = workers
        self._known: dict[str, Outcome] = {}
        self._budgets: dict[str, float] = {}  # By key, the time limit of the last attempt.
        self._unsaved: dict[str, bytes] = {}
        self._saved_at = time.monotonic()
        self._keys: dict[Pending, str] = {}
        self._waiting: dict[str, list[_Running]] = {}

    @property
    def size(self) -> int:
        return len(self._keys)

    def advance(self, running: _Running, outcome: Outcome | None = None) -> Iterator[tuple[Any, Any]]:
        """Resume a task until it ends or has to wait for a worker. With no outcome, retry."""
        try:
            if outcome is not None:
                running.asked = running.task.send(outcome)
            elif running.asked is None:
                running.asked = next(running.task)
            while (outcome := self._answer(running.asked, running)) is not None:
                running.asked = running.task.send(outcome)
        except StopIteration as end:
            yield running.key, end.value

    def _answer(self, obligation: Obligation, running: _Running) -> Outcome | None:
        if obligation.wrong is FALSE and obligation.allowed is obligation.defined is TRUE:
            return Outcome(Answer.HOLDS)
        packed = obligation.pack()
        key = digest("outcome", solver_version(), repr(packed))
        if key not in self._known and key not in self._waiting and (stored := self._cache.get(key)):
            self._known[key] = msgspec.json.decode(stored, type=Outcome)
        if key in self._known and self._is_final(key, running):
            return self._known[key]
        if key not in self._waiting:
            if running.seconds <= 0:
                return Outcome(Answer.UNDECIDED, reason="time ran out")
            self._keys[self._workers.start(packed, running.seconds)] = key
            self._budgets[key] = running.seconds
        self._waiting.setdefault(key, []).append(running)
        return None

    def _is_final(self, key: str, running: _Running) -> bool:
        """Retry a timed-out query if this rule has over twice that attempt's budget."""
        return self._known[key].answer is not Answer.UNDECIDED or running.seconds <= 2 * self._budgets[key]

    def collect(self) -> Iterator[tuple[Any, Any]]:
        for pending in wait(self._keys, return_when=FIRST_COMPLETED).done:
            key = self._keys.pop(pending)
            waiting = self._waiting.pop(key)
            outcome, seconds = finish(pending, self._budgets[key])
            self._known[key] = outcome
            if outcome.answer is not Answer.UNDECIDED:
                self._unsaved[key] = msgspec.json.encode(outcome)
            final = [self._is_final(key, running) for running in waiting]
            for running, is_final in zip(waiting, final, strict=True):
                running.seconds -= seconds
                yield from self.advance(running, outcome if is_final else None)
        if time.monotonic() > self._saved_at + _SAVE_SECONDS:
            self._save()

    def _save(self) -> None:
        self._cache.put_many(self._unsaved)
        self._unsaved, self._saved_at = {}, time.monotonic()

    def close(self) -> None:
        self._save()
        self._workers.close()
