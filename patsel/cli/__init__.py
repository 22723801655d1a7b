"""The `patsel` command: arguments and exit codes."""

import _thread
import contextlib
import gc
import os
import signal
import sys
from typing import NoReturn

import click

from patsel.cli import completion
from patsel.cli.commands import patsel
from patsel.cli.terminal import BAD_INPUT, FAILED, drop_unwritten, tell
from patsel.diagnostics import InputError, PatselError
from patsel.gc_pause import spare_first_loads

# The exit codes that a shell reports for SIGINT and SIGPIPE.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def run(arguments: list[str]) -> int:
    try:
        if instruction := os.environ.get(completion.VARIABLE):
            return completion.answer(patsel, instruction)
        with patsel.make_context("patsel", arguments) as context:
            return patsel.invoke(context) or 0
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        with contextlib.suppress(OSError):
            error.show()
        return BAD_INPUT
    except PatselError as error:
        tell(str(error))
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except MemoryError:
        tell("error: out of memory; is an input too large?")
        return BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except OSError as error:
        tell(f"error: {error}")
        return BAD_INPUT


def _repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a callback of the collector or of a weak reference."""
    if lost.exc_type is KeyboardInterrupt:
        # From another thread, or this hook would get the signal and drop it too.
        _thread.start_new_thread(os.kill, (os.getpid(), signal.SIGINT))
    else:
        sys.__unraisablehook__(lost)


def main() -> NoReturn:
    sys.unraisablehook = _repeat_lost_interrupt
    # Rules, terms and DAG nodes are long-lived, so collecting at the default rate would be wasted work.
    gc.set_threshold(*(5_000_000, 50) if sys.argv[1:2] == ["select"] else (5_000, 200, 20))
    spare_first_loads()
    code = run(sys.argv[1:])
    drop_unwritten()
    gc.freeze()  # Skip the collection at exit.
    sys.exit(code)
