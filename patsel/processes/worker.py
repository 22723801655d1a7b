"""One worker process, which runs one call at a time and is replaced if it dies."""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from patsel.diagnostics import WorkerError, describe
from patsel.processes.serve import receive, send

# It takes patsel from where this process did, even if the directory or `sys.path` has changed since.
# Ctrl-C is the parent's to handle. On Windows, a parent that waits notices it only once a worker has ended.
_PROGRAM = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL if os.name == "nt" else signal.SIG_IGN)
mark, home, *path = sys.argv[1:]
usual, sys.path = sys.path, [home]
import patsel
sys.path = usual
from patsel.processes.serve import serve
sys.path = path
serve(mark.encode())
"""
_HOME = Path(__file__).absolute().parents[2]
_START_SECONDS = 45


class Died(WorkerError):
    """The process ended during a call. `printed` is what it wrote meanwhile."""

    def __init__(self, code: int, printed: str) -> None:
        how = f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
        super().__init__(": ".join([f"a worker process {how}", *printed.strip().splitlines()[-1:]]))
        self.printed = printed
        self.add_note(printed)


class TimedOut(Died):
    """The call reached its time limit, which ends the process."""


class Call:
    """The function is pickled by name, so it can't be a lambda or be in `__main__`."""

    def __init__(
        self, function: Callable[..., object], *arguments: object, seconds: float | None = None
    ) -> None:
        self.message = pickle.dumps((function, arguments, seconds))
        self.seconds = seconds


class Worker:
    """For one thread, except that any may `kill` it."""

    def __init__(self, prepare: Callable[[], object]) -> None:
        """Each new process first runs `prepare`."""
        self._prepare = prepare
        self._mark = os.urandom(16).hex()  # It tells a reply from what a library prints.
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._is_killed = False
        self._failure: WorkerError | None = None

    def start(self) -> None:
        """Starts a process unless one is running. Raises `WorkerError`, then and ever after, if it can't."""
        if self._failure:
            raise self._failure
        if self._process and self._process.poll() is None:
            return
        self.close()
        # The worker's own timer isn't enough, since it may hang before it reads a call.
        timer = threading.Timer(_START_SECONDS, self.kill)
        timer.daemon = True
        try:
            timer.start()
            self._launch()
            self._exchange(Call(self._prepare))
        except Exception as error:
            self.close()
            self._failure = WorkerError(f"can't start a worker: {describe(error)}")
            raise self._failure from error
        finally:
            timer.cancel()

    def _launch(self) -> None:
        flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
        path = [each for each in sys.path if isinstance(each, str)]
        with self._lock:
            if self._is_killed:
                raise WorkerError("its pool is closed")
            self._process = subprocess.Popen(
                [sys.executable, *flags, "-P", "-c", _PROGRAM, self._mark, _HOME, *path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )

    def run(self, call: Call) -> Any:
        """Returns or raises what the function does, or raises a `WorkerError`."""
        self.start()
        return self._exchange(call)

    def _exchange(self, call: Call) -> Any:
        process, started = self._process, time.monotonic()
        assert process and process.stdin and process.stdout
        try:
            with contextlib.suppress(OSError):  # It has died, and its output says why.
                send(process.stdin, self._mark.encode(), call.message)
            reply, printed = receive(process.stdout, self._mark.encode())
            if reply is None:
                # The worker's timer may run on a coarser clock.
                is_late = call.seconds is not None and time.monotonic() - started > 0.95 * call.seconds
                raise (TimedOut if is_late else Died)(process.wait(), printed.decode(errors="replace"))
        except BaseException:  # After Ctrl-C too, or the next call would get this one's reply.
            self.close()
            raise
        value, trace = pickle.loads(reply)
        if trace:
            value.add_note(f"In a worker process:\n{trace}")
            raise value
        return value

    def kill(self) -> None:
        """Ends the running call, and fails every later one."""
        with self._lock:
            self._is_killed = True
            if self._process:
                self._process.kill()

    def close(self) -> None:
        """Ends the process. The next call starts another."""
        with self._lock:
            process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()
