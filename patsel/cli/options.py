"""The options that several commands share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import click

from patsel import api
from patsel.cli import completion

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]

PATH = click.Path(path_type=Path, readable=False)


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def formats(*names: str) -> Decorator:
    return click.option("--format", type=click.Choice(names), default=names[0], show_default=True)


def mcpu(help: str) -> Decorator:
    return click.option("--mcpu", metavar="CPU", shell_complete=completion.processors, help=help)


def _clamp_timeout(context: click.Context, option: click.Parameter, seconds: float) -> float:
    if math.isnan(seconds):
        raise click.BadParameter("it must be a number")
    return min(seconds, 1e6)


paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)

output = click.option("-o", "output", metavar="FILE", type=PATH, help="Write here, not to standard output.")

reading = together(
    click.option(
        "-I",
        "include_dirs",
        metavar="DIR",
        multiple=True,
        shell_complete=completion.directories,
        help="Look for includes here too.",
    ),
    click.option("-D", "defines", metavar="NAME", multiple=True, help="Define a preprocessor name."),
    click.option(
        "--meanings", metavar="FILE", multiple=True, type=PATH, help="Read more Meaning<> records after PATH."
    ),
    click.option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
)

scope = together(
    click.option(
        "--only", metavar="X", multiple=True, help="Only the rules of this name, file or FILE:LINE."
    ),
    click.option("--changed", metavar="GIT_REF", help="Only the rules that differ from that commit's."),
    click.option(
        "--baseline",
        metavar="REPORT",
        type=PATH,
        help="Count only what is new or worse than in this JSON report.",
    ),
)

solving = together(
    click.option(
        "--timeout",
        metavar="SECONDS",
        type=click.FloatRange(0, min_open=True),
        callback=_clamp_timeout,
        default=api.DEFAULT_TIMEOUT,
        show_default=True,
        help="The time for each case of a rule. It also sets the solver's limit of work.",
    ),
    click.option(
        "-j", "jobs", metavar="N", type=click.IntRange(1, 1024), help="Solver processes [up to one a core]."
    ),
)

checking = together(
    click.option("--drop-refuted", is_flag=True, help="Go on without the rules that would be refused."),
    click.option("--require-proved", is_flag=True, help="Refuse every rule that isn't proved."),
    click.option("--no-verify", is_flag=True, help="Use the rules without checking them."),
    solving,
)
