"""Selects the rules that `--only` names."""

import difflib
import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from patsel.diagnostics import InputError, Note, Span
from patsel.rules.model import Rule, RuleSet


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


def named_patterns(rules: RuleSet, text: str) -> list[str]:
    """The ComplexPatterns with C++ that `text` names: by their record, their function, or its file."""
    if not rules.selector:
        return []
    if _test(text)(Rule("", "", Span(rules.selector, 0), (), "", "")):
        return [*rules.complex_patterns]
    return [name for name, each in rules.complex_patterns.items() if text in (name, each.function_name)]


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
