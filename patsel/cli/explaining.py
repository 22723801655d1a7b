"""The option `select --explain`: its argument, and where its output goes."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from patsel.cli.terminal import tell

if TYPE_CHECKING:
    from patsel.matcher.explanation import Explanation

option = click.option(
    "--explain",
    metavar="[NODE]",
    is_flag=False,
    flag_value="",
    help="Say why each node, or this one, gets its rule or none.",
)


def dag_path(dag: Path | None, given: dict[str, Any]) -> Path | None:
    """The DAG's path. In `select --explain dag.json`, click takes the file for the option's NODE."""
    if dag is None and given["expression"] is None and given["explain"]:
        dag, given["explain"] = Path(given["explain"]), ""
    return dag


def _indented(value: object) -> str:
    """With an indent, `json` falls back on an encoder in Python, which takes ten times as long."""
    try:
        return msgspec.json.format(json.dumps(value), indent=1)
    except msgspec.DecodeError:  # A file's name isn't valid UTF-8.
        return json.dumps(value, indent=1)


def with_explanations(explanations: Sequence["Explanation"], code: str, format: str) -> str:
    """`code`, which may be empty, with the explanations. Formats but text and JSON put them on stderr."""
    from patsel.report.explanations import as_json, as_text

    if format == "json":
        whole = (json.loads(code) if code else {"version": 1}) | {"explain": as_json(explanations)}
        return _indented(whole) + "\n"
    if format == "text":
        return "\n".join(filter(None, [as_text(explanations), code]))
    tell(as_text(explanations))
    return code
