"""Solver processes, each with a hard time limit. They start only when something needs solving."""

import contextlib
import gc
import importlib
import marshal
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from patsel.diagnostics import InternalError, WorkerError, describe
from patsel.malloc import keep_freed_memory
from patsel.refine.obligation import Answer, Outcome, PackedObligation

if TYPE_CHECKING:
    from patsel.processes.pool import Pool

T = TypeVar("T")
Pending: TypeAlias = Future[Outcome]
Decide: TypeAlias = Callable[[PackedObligation, int], Outcome]

_GRACE_SECONDS = 2  # For imports and samples, which a short time-out doesn't shorten.
_KEPT: ContextVar["dict[int, Workers] | None"] = ContextVar("kept workers", default=None)
_DECIDE: ContextVar[Decide | None] = ContextVar("decide", default=None)
_SURVIVES_CRASHES = ContextVar("survives crashes", default=False)


class Workers:
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: Pool | None = None

    def start(self, packed: bytes, work: int, seconds: float) -> Pending:
        return self.call(_solve, packed, work, _DECIDE.get(), seconds=_deadline(seconds))

    def call(self, function: Callable[..., T], *arguments: object, seconds: float | None = None) -> Future[T]:
        """The function and its arguments are pickled. Its process ends after `seconds`."""
        if self._pool is None:
            from patsel.processes.pool import Pool

            self._pool = Pool(self._count, _prepare)
        return self._pool.call(function, *arguments, seconds=seconds)

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.close()


class _ThisProcess(Workers):
    """For a worker that builds obligations too."""

    def start(self, packed: bytes, work: int, seconds: float) -> Pending:
        from patsel.processes.serve import time_limit

        done: Pending = Future()
        with time_limit(_deadline(seconds)):
            done.set_result(_solve(packed, work, _DECIDE.get()))
        return done


class _Pools(dict[int, Workers]):
    def __missing__(self, count: int) -> Workers:
        return self.setdefault(count, Workers(count))


def _deadline(timeout: float) -> float:
    return 2 * timeout + _GRACE_SECONDS


@contextlib.contextmanager
def _setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def solving_here() -> contextlib.AbstractContextManager[None]:
    """Within this, a worker solves its own obligations."""
    here: dict[int, Workers] = defaultdict(lambda: _ThisProcess(1))
    return _setting(_KEPT, here)


def deciding_with(decide: Decide) -> contextlib.AbstractContextManager[None]:
    """For experiments: within this, solver processes call this picklable function. The cache can't tell."""
    return _setting(_DECIDE, decide)


def surviving_crashes() -> contextlib.AbstractContextManager[None]:
    """Within this, a query that kills its solver is undecided. For a run that only reports its verdicts."""
    return _setting(_SURVIVES_CRASHES, True)


@contextlib.contextmanager
def keeping_workers() -> Iterator[None]:
    """Within this, one pool serves all runs of tasks. Its processes remember what they have solved."""
    if _KEPT.get() is not None:
        yield
        return
    kept = _Pools()
    try:
        with _setting(_KEPT, kept):
            yield
    finally:
        for pool in kept.values():
            pool.close()


def workers(count: int) -> contextlib.AbstractContextManager[Workers]:
    if (kept := _KEPT.get()) is None:
        return contextlib.closing(Workers(count))
    return contextlib.nullcontext(kept[count])


def has_crashed(pending: Pending) -> bool:
    from patsel.processes.worker import Died

    return type(pending.exception()) is Died


def finish(pending: Pending) -> Outcome:
    """Raises `InternalError` if no worker can start, or if solving crashed or raised an exception."""
    from patsel.processes.worker import Died, TimedOut

    try:
        return pending.result()
    except TimedOut:
        return Outcome(Answer.UNDECIDED, reason="time ran out", was_stopped=True)
    except Died:
        if not _SURVIVES_CRASHES.get():
            raise
        return Outcome(Answer.UNDECIDED, reason="the solver's process died", was_stopped=True)
    except (WorkerError, MemoryError):
        raise
    except Exception as error:
        raise InternalError(f"a solver's process failed: {describe(error)}") from error


def _prepare() -> None:
    gc.set_threshold(5_000, 200, 20)  # Most terms live long.
    keep_freed_memory()
    importlib.import_module("patsel.refine.decide")  # A solver that can't load is no rule's fault.


def _solve(packed: bytes, work: int, other: Decide | None) -> Outcome:
    from patsel.refine.decide import decide

    return (other or decide)(marshal.loads(packed), work)
