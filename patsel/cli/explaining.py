"""`select --explain`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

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


def dag_among(dag: Path | None, given: dict[str, Any]) -> Path | None:
    """In `select --explain dag.json`, the option has taken the file for its node."""
    if dag is None and given["expression"] is None and given["explain"]:
        dag, given["explain"] = Path(given["explain"]), ""
    return dag


def beside(explanations: Sequence["Explanation"], code: str, format: str) -> str:
    """The output with the explanations in it, where its format has room for them. `code` may be empty."""
    from patsel.report import explanations as spelled

    if format == "json":
        whole = (json.loads(code) if code else {"version": 1}) | {"explain": spelled.as_json(explanations)}
        return json.dumps(whole, indent=1) + "\n"
    if format == "text":
        return "\n".join(filter(None, [spelled.as_text(explanations), code]))
    tell(spelled.as_text(explanations))
    return code
