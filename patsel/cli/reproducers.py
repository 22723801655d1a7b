"""The option `verify --reproducers`: checks its arguments, and writes the files."""

import os
from pathlib import Path
from typing import Any

import click

from patsel import api
from patsel.cli.terminal import tell
from patsel.diagnostics import InputError


def check(directory: Path | None, llc: str | None) -> None:
    """Rejects bad arguments early, since the proofs that come first may take minutes."""
    if directory == Path("-"):
        raise click.UsageError("--reproducers writes a directory, so it can't be standard output")
    if directory and os.path.exists(directory) and not os.path.isdir(directory):
        raise InputError(f"--reproducers {directory} is not a directory")
    if llc is not None:
        from patsel.reproduce.llc import find

        if directory is None:
            raise click.UsageError("--llc needs --reproducers")
        find(llc)


def write(patterns: api.Patterns, report: api.Report, given: dict[str, Any]) -> None:
    from patsel.report.reproducer import summary

    passed = {name: given[name] for name in ("llc", "mcpu", "timeout", "jobs")}
    written = patterns.reproducers(report, given["reproducers"], **passed)
    for path, reproducer in written.items():
        tell(": ".join(filter(None, [f"wrote {path}", summary(reproducer)])))
    if written and given["llc"] and given["changed"]:
        tell("note: only an llc that was built with your patch has the faults that it adds")
