"""Solver processes, each with a hard time limit. They start only when something needs solving."""

import contextlib
import gc
import os
import signal
import threading
import time
from concurrent.futures import Future, TimeoutError
from typing import TYPE_CHECKING, TypeAlias

from patsel.refine.obligation import Answer, Outcome, PackedObligation

if TYPE_CHECKING:
    from pebble import ProcessPool

Pending: TypeAlias = Future[tuple[Outcome, float]]

# Z3 usually honours its own limit; a worker is killed this long after.
_GRACE_SECONDS = 2
_MEMORY_MEGABYTES = 4096


class Workers:
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: ProcessPool | None = None

    def start(self, packed: PackedObligation, seconds: float) -> Pending:
        if self._pool is None:
            import multiprocessing

            from pebble import ProcessPool

            # The other methods import the caller's script again, which breaks a script with no main guard.
            context = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
            self._pool = ProcessPool(self._count, initializer=_prepare, context=context)
        pending: Pending = self._pool.schedule(_solve, [packed, seconds], timeout=seconds + _GRACE_SECONDS)
        return pending

    def close(self) -> None:
        if self._pool is not None:
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()


def finish(pending: Pending, allowed: float) -> tuple[Outcome, float]:
    """The outcome, and the seconds that it took."""
    from pebble import ProcessExpired

    try:
        return pending.result()
    except TimeoutError:
        return Outcome(Answer.UNDECIDED, reason="time ran out"), allowed
    except ProcessExpired:
        return Outcome(Answer.UNDECIDED, reason="the solver's process died"), 0


def _prepare() -> None:
    from patsel.smt.solver import limit_memory

    gc.freeze()  # A collection would write to the parent's objects, and so copy their pages.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    limit_memory(_MEMORY_MEGABYTES)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    """Stops glibc from returning freed pages, which the next query's Z3 context would fault in again."""
    import ctypes

    trim_threshold, mmap_threshold = -1, -3
    with contextlib.suppress(OSError, AttributeError):
        libc = ctypes.CDLL("libc.so.6")
        libc.mallopt(trim_threshold, 256 << 20)
        libc.mallopt(mmap_threshold, 32 << 20)


def _exit_with_parent() -> None:
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _solve(packed: PackedObligation, seconds: float) -> tuple[Outcome, float]:
    from patsel.refine.decide import decide

    start = time.monotonic()
    return decide(packed, seconds), time.monotonic() - start
