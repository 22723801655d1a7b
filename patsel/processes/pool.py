"""A pool of workers that grows with the work. A thread for each passes it calls from one queue."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from patsel.diagnostics import WorkerError
from patsel.processes.worker import Call, Worker

T = TypeVar("T")


class Pool:
    def __init__(self, most: int, prepare: Callable[[], object]) -> None:
        self._most, self._prepare = most, prepare
        self._queue: SimpleQueue[tuple[Call, Future[Any]] | None] = SimpleQueue()
        self._threads: dict[Worker, threading.Thread] = {}
        self._lock = threading.Lock()
        self._unfinished = self._started = 0

    def call(self, function: Callable[..., T], *arguments: object, seconds: float | None = None) -> Future[T]:
        """The future always ends: as the function does, or with a `WorkerError`."""
        call, future = Call(function, *arguments, seconds=seconds), Future[T]()
        self._count(calls=1)
        self._queue.put((call, future))
        return future

    def _count(self, calls: int = 0, started: int = 0) -> None:
        """Grows the pool by doubling, so that a short run on many cores doesn't start a process for each."""
        with self._lock:
            self._unfinished += calls
            self._started += started
            while len(self._threads) < min(self._most, self._unfinished, 2 + 2 * self._started):
                worker = Worker(self._prepare)
                thread = threading.Thread(target=self._feed, args=(worker, not self._threads), daemon=True)
                self._threads[worker] = thread  # First, so that `close` finds it after Ctrl-C in `start`.
                try:
                    thread.start()
                except RuntimeError as error:
                    del self._threads[worker]
                    if not self._threads:
                        raise WorkerError(f"can't start a worker: {error}") from error
                    return

    def _feed(self, worker: Worker, is_first: bool) -> None:
        """A worker that can't start leaves the calls to the others. If it is the first, it fails them."""
        with contextlib.closing(worker):
            try:
                worker.start()
                self._count(started=1)
            except WorkerError:
                if not is_first:
                    return
            for call, future in iter(self._queue.get, None):
                try:
                    value = self._run(worker, call)
                except BaseException as error:
                    future.set_exception(error)
                else:
                    future.set_result(value)
            self._queue.put(None)  # For the next thread.

    def _run(self, worker: Worker, call: Call) -> Any:
        try:
            return worker.run(call)
        finally:
            self._count(calls=-1)  # Before the future ends, or the next call would start another worker.

    def close(self) -> None:
        """Kills the workers. Unfinished calls fail."""
        with self._lock:
            self._most = 0
        for worker in self._threads:
            worker.kill()
        self._queue.put(None)
        for thread in filter(threading.Thread.is_alive, self._threads.values()):
            thread.join()
