"""The exit codes, and the message for a fault of patsel's own. It must work when no dependency loads."""

import contextlib
import os
import sys

DONE, FAILED, BAD_INPUT, UNDECIDED, INTERNAL_ERROR = range(5)
# The exit codes that a shell reports for SIGINT and SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141

_TRACEBACK = "PATSEL_TRACEBACK"
_LONGEST = 500


def report_fault(error: BaseException) -> int:
    with contextlib.suppress(Exception):  # A failed write mustn't change the exit code.
        what = str(getattr(error, "message", "") or f"{type(error).__name__}: {error}")
        text = f"internal error: {' '.join(what.split()).removesuffix(':')[:_LONGEST]}\n"
        if os.environ.get(_TRACEBACK):
            import traceback

            text = "".join(traceback.format_exception(error)) + text
        else:
            text += f"note: this says nothing of your rules. For a trace to report, set {_TRACEBACK}=1\n"
        sys.stderr.write(text)
    return INTERNAL_ERROR


def drop_unwritten() -> None:
    """Discards output that can't be flushed. Python would retry it at exit, and then exit with 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
