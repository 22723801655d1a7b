"""The meanings that come with patsel for LLVM's targets, picked by the name of the `Target` record."""

from pathlib import Path

from patsel.diagnostics import Span
from patsel.files import LIBRARY

_DIRECTORY = LIBRARY / "meanings"


def for_target(tokens: list[str]) -> list[Path]:
    """The file for the `def NAME : Target` in these tokens. It must be known before they are parsed."""
    files, at = {file.stem: file for file in _DIRECTORY.glob("*.td")}, 0
    try:
        while True:
            at = tokens.index("Target", at + 1)
            match tokens[at - 3 : at]:
                case ["def", name, ":"]:
                    return [files[name]] if name in files else []
    except ValueError:
        return []


def is_packaged(span: Span | None) -> bool:
    return span is not None and Path(span.file).is_relative_to(_DIRECTORY)
