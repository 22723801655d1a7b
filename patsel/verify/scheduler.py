"""Runs many proof tasks at once. Each distinct obligation is solved once, and its outcome is cached.

An outcome depends only on the obligation and its limit of work, so the order of the tasks changes nothing.
"""

import functools
import marshal
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, TypeVar

import msgspec

from patsel.cache import Cache, digest
from patsel.refine.obligation import Answer, Obligation, Outcome
from patsel.smt.limits import work_for
from patsel.smt.version import solver_version
from patsel.terms import FALSE, TRUE
from patsel.verify.workers import Pending, Workers, finish, has_crashed, workers

_SAVE_SECONDS = 5
_QUEUED = 128  # For each job: enough to keep it busy, without holding every rule's terms at once.
_AFTER_GIVING_UP = 10  # Once a task is undecided, its other obligations get this many times less work.

Key = TypeVar("Key")
End = TypeVar("End")


@dataclass
class _Running:
    key: Any
    task: Generator[Obligation, Outcome, Any]
    work: int
    stop: Outcome | None = None  # If the clock stopped one of its obligations, no other is tried.


def run_tasks(
    tasks: Iterable[tuple[Key, Generator[Obligation, Outcome, End]]],
    *,
    cache: Cache,
    timeout: float,
    jobs: int,
    share: float = 1,
) -> Iterator[tuple[Key, End]]:
    """Yields each task's key and return value, in the order in which they finish.

    A query gets this share of the work that `timeout` allows.
    """
    work = work_for(timeout * share)
    with workers(jobs) as pool, cache.held_open() as held:
        queue = _Queue(held, pool, timeout, work)
        try:
            for key, task in tasks:
                yield from queue.advance(_Running(key, task, work))
                while queue.size > _QUEUED * jobs or queue.has_answer:
                    yield from queue.collect()
            while queue.size:
                yield from queue.collect()
        finally:
            queue.save()
            if queue.size:  # A kept pool mustn't go on with what nobody waits for.
                pool.close()


class _Queue:
    def __init__(self, cache: Cache, pool: Workers, timeout: float, work: int) -> None:
        self._cache, self._pool = cache, pool
        self._timeout, self._reduced_work = timeout, max(work // _AFTER_GIVING_UP, 1)
        self._known: dict[str, Outcome] = {}
        self._unsaved: dict[str, bytes] = {}
        self._saved_at = time.monotonic()
        self._done: SimpleQueue[tuple[str, Pending]] = SimpleQueue()
        self._waiting: dict[str, list[_Running]] = {}
        self._retries: dict[str, Callable[[], Pending]] = {}
        self._packed = functools.lru_cache(maxsize=1 << 11)(_pack)

    @property
    def size(self) -> int:
        return len(self._waiting)

    @property
    def has_answer(self) -> bool:
        return not self._done.empty()

    def advance(self, running: _Running, outcome: Outcome | None = None) -> Iterator[tuple[Any, Any]]:
        """Starts a task, or resumes it with an outcome, until it ends or has to wait for a worker."""
        try:
            if outcome is None:
                outcome = self._answer(next(running.task), running)
            while outcome is not None:
                if outcome.answer is Answer.UNDECIDED:
                    running.work, running.stop = self._reduced_work, outcome if outcome.was_stopped else None
                outcome = self._answer(running.task.send(outcome), running)
        except StopIteration as end:
            yield running.key, end.value

    def _answer(self, obligation: Obligation, running: _Running) -> Outcome | None:
        if obligation.wrong is FALSE and obligation.allowed is obligation.defined is TRUE:
            return Outcome(Answer.HOLDS)
        key, packed = self._packed(obligation, running.work)
        if key not in self._known and key not in self._waiting and (stored := self._cache.get(key)):
            self._known[key] = msgspec.json.decode(stored, type=Outcome)
        if known := self._known.get(key, running.stop):
            return known
        if key not in self._waiting:
            self._retries[key] = functools.partial(self._pool.start, packed, running.work, self._timeout)
            self._await(key, self._retries[key]())
        self._waiting.setdefault(key, []).append(running)
        return None

    def _await(self, key: str, pending: Pending) -> None:
        pending.add_done_callback(lambda done: self._done.put((key, done)))

    def collect(self) -> Iterator[tuple[Any, Any]]:
        key, pending = self._done.get()
        # A process may be killed from outside, so a query gets a second one.
        if (retry := self._retries.pop(key, None)) and has_crashed(pending):
            self._await(key, retry())
            return
        outcome = self._known[key] = finish(pending)
        if not outcome.was_stopped:
            self._unsaved[key] = msgspec.json.encode(outcome)
        for running in self._waiting.pop(key):
            yield from self.advance(running, outcome)
        if time.monotonic() > self._saved_at + _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        self._cache.put_many(self._unsaved)
        self._unsaved, self._saved_at = {}, time.monotonic()


def _pack(obligation: Obligation, work: int) -> tuple[str, bytes]:
    packed = marshal.dumps(obligation.pack(), 2)  # Later versions also record which objects are shared.
    return digest("outcome", solver_version(), str(work), packed), packed
