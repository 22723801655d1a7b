"""Solver processes, each with a hard time limit. They start only when something needs solving."""

import contextlib
import gc
import marshal
import os
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, TimeoutError
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from patsel.gc_pause import keep_freed_memory
from patsel.refine.obligation import Answer, Outcome

if TYPE_CHECKING:
    from pebble import ProcessPool

T = TypeVar("T")
Pending: TypeAlias = Future[Outcome]

CAN_SOLVE_HERE = hasattr(signal, "setitimer")
_GRACE_SECONDS = 2  # For imports and samples, which a short time-out doesn't shorten.
_LONGEST = 1e6  # Seconds that any timer takes.
_KEPT: ContextVar["dict[int, Workers] | None"] = ContextVar("kept workers", default=None)


class Workers:
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: ProcessPool | None = None

    def start(self, packed: bytes, work: int, seconds: float) -> Pending:
        return self.call(_solve, packed, work, seconds=_deadline(seconds))

    def call(self, function: Callable[..., T], *arguments: object, seconds: float | None = None) -> Future[T]:
        """The function and its arguments are pickled. Its process is killed after `seconds`."""
        if self._pool is not None and not self._pool.active:  # It breaks if a process can't start.
            self.close()
        if self._pool is None:
            import multiprocessing

            from pebble import CONSTS, ProcessPool

            CONSTS.sleep_unit = 0.02  # Closing a pool waits for its threads to wake.
            # The other methods import the caller's script again, which breaks a script with no main guard.
            context = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
            self._pool = ProcessPool(self._count, initializer=_prepare, context=context)
        pending: Future[T] = self._pool.schedule(function, [*arguments], timeout=seconds)
        return pending

    def close(self) -> None:
        if self._pool is not None:
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()
            self._pool = None


class _ThisProcess(Workers):
    """For a worker that builds obligations too. It ends itself where a pool would kill it."""

    def start(self, packed: bytes, work: int, seconds: float) -> Pending:
        done: Pending = Future()
        # The kernel ends the process, even while a solver holds the interpreter. `faulthandler`'s timer
        # would too, but it deadlocks in a child of a program that had it running.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, min(_deadline(seconds), _LONGEST))
        try:
            done.set_result(_solve(packed, work))
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        return done


class _Pools(dict[int, Workers]):
    def __missing__(self, count: int) -> Workers:
        return self.setdefault(count, Workers(count))


def _deadline(timeout: float) -> float:
    return 2 * timeout + _GRACE_SECONDS


@contextlib.contextmanager
def solving_here() -> Iterator[None]:
    """Within this, a worker solves its own obligations."""
    token = _KEPT.set(defaultdict(lambda: _ThisProcess(1)))
    try:
        yield
    finally:
        _KEPT.reset(token)


@contextlib.contextmanager
def keeping_workers(anew: bool = False) -> Iterator[None]:
    """Within this, one pool serves all runs of tasks. Its processes remember what they have solved.

    An outer use's pool is kept too, unless `anew`.
    """
    if _KEPT.get() is not None and not anew:
        yield
        return
    kept = _Pools()
    token = _KEPT.set(kept)
    try:
        yield
    finally:
        _KEPT.reset(token)
        for pool in kept.values():
            pool.close()


def workers(count: int) -> contextlib.AbstractContextManager[Workers]:
    if (kept := _KEPT.get()) is None:
        return contextlib.closing(Workers(count))
    return contextlib.nullcontext(kept[count])


def finish(pending: Pending) -> Outcome:
    from pebble import ProcessExpired

    try:
        return pending.result()
    except TimeoutError:
        return Outcome(Answer.UNDECIDED, reason="time ran out", was_stopped=True)
    except ProcessExpired:
        return Outcome(Answer.UNDECIDED, reason="the solver's process died", was_stopped=True)


def _prepare() -> None:
    gc.freeze()  # A collection would write to the parent's objects, and so copy their pages.
    gc.set_threshold(5_000, 200, 20)  # Most terms live long.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    keep_freed_memory()


def _exit_with_parent() -> None:
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _solve(packed: bytes, work: int) -> Outcome:
    from patsel.refine.decide import decide

    return decide(marshal.loads(packed), work)
