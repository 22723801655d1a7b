"""Runs a command line, and turns each expected error into a message and an exit code."""

import contextlib
import os

import click

from patsel.cli import completion
from patsel.cli.commands import patsel
from patsel.cli.exits import BAD_INPUT, FAILED, PIPE_CLOSED
from patsel.cli.terminal import tell
from patsel.diagnostics import InputError, InternalError, PatselError


def dispatch(arguments: list[str]) -> int:
    """Whatever this raises, other than for Ctrl-C, is a fault of patsel's own."""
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
    except InternalError:
        raise
    except PatselError as error:
        tell(str(error))
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except MemoryError:
        tell("error: out of memory; is an input too large?")
        return BAD_INPUT
    except BrokenPipeError:
        return PIPE_CLOSED
    except OSError as error:
        if error.errno is None:  # No system call failed: a shared library or a template didn't load.
            raise
        tell(f"error: {error}")
        return BAD_INPUT
