"""Makes sure that Ctrl-C ends the command, wherever it lands."""

import _thread
import os
import signal
import sys

_seen = False


def watch() -> None:
    sys.unraisablehook = _repeat_if_lost
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A background job ignores it.
        signal.signal(signal.SIGINT, _interrupt)


def was_seen() -> bool:
    """An extension module that is interrupted as it loads may raise another exception instead."""
    return _seen


def ignore() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _interrupt(*_: object) -> None:
    global _seen
    _seen = True
    raise KeyboardInterrupt


def _repeat_if_lost(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a callback of the collector or of a weak reference."""
    # It is sent from another thread, or this hook would get the signal and drop it too.
    if lost.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(lost)
    elif os.name == "nt":  # There, `os.kill` ends the process at once.
        _thread.start_new_thread(signal.raise_signal, (signal.SIGINT,))
    else:
        _thread.start_new_thread(os.kill, (os.getpid(), signal.SIGINT))
