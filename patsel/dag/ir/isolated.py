"""Runs a call in a process of its own, since LLVM aborts on some bad input."""

import faulthandler
import os
import pickle
import signal
import tempfile
from collections.abc import Callable
from typing import TypeVar, cast

_Result = TypeVar("_Result")


class Aborted(Exception):
    """The process died. The message is what it wrote to standard error."""


def isolated(call: Callable[[], _Result]) -> _Result:
    """`multiprocessing` isn't used, since a worker of a pool may not start a process with it."""
    if not hasattr(os, "fork"):
        return call()
    with tempfile.TemporaryFile() as result, tempfile.TemporaryFile() as errors:
        if not (child := os.fork()):
            status = 1
            try:
                _quieten(errors.fileno())
                try:
                    outcome: tuple[object, Exception | None] = call(), None
                except Exception as error:
                    outcome = None, error
                pickle.dump(outcome, result)
                result.flush()
                status = 0
            finally:
                os._exit(status)
        try:
            status = os.waitpid(child, 0)[1]
        except KeyboardInterrupt:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            raise
        result.seek(0)
        errors.seek(0)
        if status:
            raise Aborted(errors.read(10_000).decode(errors="replace"))
        value, failure = pickle.load(result)
    if failure:
        raise failure
    return cast(_Result, value)


def _quieten(errors: int) -> None:
    import resource  # Only systems with `fork` have it.

    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.dup2(errors, 2)
