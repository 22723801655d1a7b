"""The output formats of each command. To add one, write its function and list it here.

A function is named as "module:function" within this package, and imported only when it is used.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import cast

from patsel.dag.vocabulary import unknown
from patsel.diagnostics import InputError

# Each takes a `Report`, and "text" also whether to be verbose.
VERIFY = {
    "text": "verdicts_text:as_text",
    "json": "verdicts:as_json",
    "sarif": "verdicts_sarif:as_sarif",
    "junit": "junit:as_junit",
    "html": "page:as_html",
}
# Each takes a `Dag` and its `Code`, except that "asm" takes an `Assembly`, and "mir" a `MachineFunction`.
SELECT = {
    "text": "selection:as_text",
    "json": "selection:as_json",
    "asm": "selection:as_assembly",
    "mir": "selection:as_machine_ir",
    "dot": "selection:as_dot",
    "dag": "selection:as_dag",
}
# Each takes a list of `Finding`s.
LINT = {"text": "lint:as_text", "json": "lint:as_json", "sarif": "lint:as_sarif"}


def writer(formats: Mapping[str, str], format: str) -> Callable[..., str]:
    if format not in formats:
        raise InputError(unknown("format", format, list(formats)))
    module, function = formats[format].split(":")
    return cast(Callable[..., str], getattr(import_module(f"patsel.report.{module}"), function))
