"""The ways to give `select` its DAG."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from patsel import api, files
from patsel.cli import options
from patsel.cli.terminal import tell
from patsel.dag.inputs import RULES_OPTION, check_size
from patsel.diagnostics import render
from patsel.malloc import keep_freed_memory

_LARGE = 1 << 20


def _mode(context: click.Context, option: click.Parameter, settings: Sequence[str]) -> dict[str, bool]:
    pairs = [setting.partition("=")[::2] for setting in settings]
    if any(value not in ("", "true", "false") for _, value in pairs):
        raise click.BadParameter("write KEY, KEY=true or KEY=false")
    mode = {key: value != "false" for key, value in pairs}
    for key, value in pairs:
        if mode[key] != (value != "false"):
            raise click.BadParameter(f"`{key}` is given as both true and false")
    return mode


dag = options.together(
    click.argument("dag", type=options.PATH, required=False),
    click.option("-e", "expression", metavar="TEXT", help="The DAG as a TableGen dag, in place of a file."),
    click.option("--uniform", metavar="NAME", multiple=True, help="This input of a TableGen dag is uniform."),
    click.option(
        "--mode",
        metavar="KEY[=false]",
        multiple=True,
        callback=_mode,
        help="Set flush_f32, flush_f64_f16, ieee or dx10_clamp in the DAG's float mode.",
    ),
    click.option(
        "--block",
        "--function",
        "block",
        metavar="FUNCTION[:N]",
        help="The function of LLVM IR, or the block of a log.",
    ),
    click.option(
        "--unknown-as-input",
        is_flag=True,
        help="In LLVM's text, take a node that can't be read for an input.",
    ),
)


def files_of(dag: Path | None, given: dict[str, Any]) -> list[Path]:
    if (dag is None) == (given["expression"] is None):
        advice = f"; {RULES_OPTION}" if dag and (dag.suffix == ".td" or os.path.isdir(dag)) else ""
        raise click.UsageError(f"give a DAG's file or -e{', but not both' * (dag is not None)}{advice}")
    return [] if dag is None else [dag]


def read(patterns: api.Patterns, dag: Path | None, given: dict[str, Any]) -> api.Input:
    if dag is not None and dag != files.STDIN and os.path.isfile(dag):
        check_size(size := os.path.getsize(dag), str(dag))
        if size > _LARGE:
            keep_freed_memory()
    source = api.Expression(given["expression"]) if dag is None else dag
    passed = {name: given[name] for name in ("uniform", "block", "unknown_as_input", "mode")}
    found = patterns.read_dag(source, **passed)
    tell(*(render("warning", note.message, note.span) for note in found.warnings))
    if found.mcpu and not click.get_current_context().params["mcpu"]:
        source_of_mcpu = "function" if found.function else "stack dump"
        tell(render("note", f"selecting for {found.mcpu}, which the {source_of_mcpu} names", None))
    return found
