"""Selects the rules that `--only` names."""

import difflib
import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from patsel.diagnostics import InputError, Note
from patsel.rules.model import Rule


def choose(rules: Sequence[Rule], wanted: Sequence[str]) -> set[int]:
    """The indices of the rules that have one of these names, files or `FILE:LINE` places."""
    chosen: set[int] = set()
    for text in wanted:
        matches = _test(text)
        found = {index for index, rule in enumerate(rules) if matches(rule)}
        if not found:
            close = difflib.get_close_matches(text, [rule.name for rule in rules], 3)
            notes = [Note(f"did you mean {' or '.join(close)}?")] if close else []
            raise InputError(f"--only {text} is no rule's name, file or place", notes=notes)
        chosen |= found
    return chosen


def is_named(rule: Rule, wanted: Sequence[str]) -> bool:
    return any(_test(text)(rule) for text in wanted)


def _test(text: str) -> Callable[[Rule], bool]:
    before, _, after = text.rpartition(":")
    file, line = (Path(before), after.lstrip("0")) if before and after.isdecimal() else (Path(text), None)

    @functools.cache
    def is_file(name: str) -> bool:
        resolved = Path(name).resolve()
        return resolved == Path(os.path.realpath(file)) or file.parts in (
            resolved.parts[-len(file.parts) :],
            Path(name).parts[-len(file.parts) :],
        )

    return lambda rule: (
        rule.name == text
        or any(line in (None, str(s.line)) and is_file(s.file) for s in (rule.span, *rule.instantiated_at))
    )
