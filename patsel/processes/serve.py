"""The worker's side: reads calls from standard input, and writes their outcomes to standard output."""

import contextlib
import faulthandler
import os
import pickle
import threading
import time
from collections.abc import Iterator
from queue import SimpleQueue
from typing import IO, NoReturn

_LONGEST = 1e6  # Seconds that a timer takes on every system.
_deadlines: list[float] = []


def send(stream: IO[bytes], mark: bytes, message: bytes) -> None:
    stream.write(b"%b%d\n" % (mark, len(message)))
    stream.write(message)
    stream.flush()


def receive(stream: IO[bytes], mark: bytes) -> tuple[bytes | None, bytes]:
    """The next message, or None if the stream ends first; and whatever else was printed before it."""
    printed = bytearray()
    for line in stream:
        before, found, size = line.partition(mark)
        printed += before
        if found and size.endswith(b"\n"):
            message = stream.read(int(size))
            return message if len(message) == int(size) else None, bytes(printed)
    return None, bytes(printed)


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Ends this process after `seconds`, even while a solver holds the interpreter. Limits may nest."""
    _deadlines.append(time.monotonic() + seconds)
    try:
        _set_timer()
        yield
    finally:
        _deadlines.pop()
        _set_timer()


def _set_timer() -> None:
    if _deadlines:
        left = min(max(min(_deadlines) - time.monotonic(), 0.001), _LONGEST)
        faulthandler.dump_traceback_later(left, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def serve(mark: bytes) -> NoReturn:
    requests: SimpleQueue[bytes] = SimpleQueue()
    # On Windows, loading a library would hang while a thread waits on the standard input.
    given, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_listen, args=(given, mark, requests), daemon=True).start()
    while True:
        send(replies, mark, _answer(requests.get()))


def _listen(given: IO[bytes], mark: bytes, requests: SimpleQueue[bytes]) -> NoReturn:
    """The input ends when the parent does, however it ends."""
    try:
        while (request := receive(given, mark)[0]) is not None:
            requests.put(request)
    finally:
        os._exit(0)


def _answer(request: bytes) -> bytes:
    """A value and no trace, or an exception and its trace."""
    try:
        function, arguments, seconds = pickle.loads(request)
        with contextlib.nullcontext() if seconds is None else time_limit(seconds):
            value = function(*arguments)
        return pickle.dumps((value, ""))
    except Exception as error:
        import traceback

        trace = traceback.format_exc()
        try:
            pickle.loads(reply := pickle.dumps((error, trace)))
        except Exception:  # It doesn't survive pickling.
            reply = pickle.dumps((RuntimeError(repr(error)), trace))
        return reply
