"""Where output goes: results to standard output, and all else to standard error."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click

from patsel import files
from patsel.api import Progress
from patsel.cli import colour
from patsel.diagnostics import InputError


def check_output(output: Path | None, *inputs: Path) -> None:
    """Refuses an output path that would overwrite a .td file or an input."""
    if output is None or not os.path.isfile(output):
        return
    is_rules = ".td" in (output.suffix, output.resolve().suffix)
    if is_rules or any(os.path.exists(each) and output.samefile(each) for each in inputs):
        raise InputError(f"-o {output} would replace an input file")


def emit(text: str, output: Path | None = None) -> None:
    if output is not None and output != files.STDIN:
        files.write({output: text})
        return
    if sys.stdout is None:
        raise InputError("can't write to standard output: it is closed")
    command = click.get_current_context(silent=True)
    if command and command.params.get("format") == "text" and colour.wanted(sys.stdout):
        text = colour.paint(text)
    rest = memoryview(files.encode(text))
    try:
        while rest:  # With PYTHONUNBUFFERED, a write may stop short without an error.
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"can't write to standard output: {error.strerror}") from error


def tell(*lines: str) -> None:
    """Prints to standard error. A failed write is ignored, so that it doesn't change the exit code."""
    with contextlib.suppress(OSError):
        for line in lines if sys.stderr else ():
            print(colour.paint(line) if colour.wanted(sys.stderr) else line, file=sys.stderr)


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """A callback that draws a bar, or None if stderr is no terminal. The bar appears only after 0.3 s."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    with contextlib.ExitStack() as stack:
        due = time.monotonic() + 0.3
        bar = None

        def update(done: int, total: int) -> None:
            nonlocal bar, due
            if time.monotonic() < due:
                return
            if bar is None:
                from rich import progress
                from rich.console import Console

                columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
                console = Console(stderr=True)
                bar = progress.Progress(*columns, console=console, transient=True, auto_refresh=False)
                stack.enter_context(bar).add_task("Proving")
            bar.update(bar.task_ids[0], completed=done, total=total, refresh=True)
            due = time.monotonic() + 0.1

        yield update
