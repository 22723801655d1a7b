"""Finds the edits to the combiners' C++ on which a combine may rest, judged by names alone."""

import contextlib
import functools
from collections.abc import Iterable, Sequence
from pathlib import Path

from patsel.cxx.definitions import words_in
from patsel.cxx.dependencies import first_edit
from patsel.files import DISK, Disk
from patsel.rules.model import RuleSet
from patsel.verify.call_graph import CallGraph, call_graphs

_GENERIC_RULES = ("include", "llvm", "Target", "GlobalISel", "Combine.td")
_GENERIC_CODE = "lib/CodeGen/GlobalISel"


class CombinerChanges:
    """Compares the `*Combiner*.cpp` files of the back end, and LLVM's `CombinerHelper*.cpp`."""

    def __init__(self, rules: RuleSet, earlier: Disk) -> None:
        self._rules, self._earlier = rules, earlier

    def edited(self, code: Sequence[str]) -> str:
        """The first edited definition that this C++ may use, or ""."""
        if not code or self._sources[0] == self._sources[1]:
            return ""
        words = words_in(" ".join(code))
        return first_edit(*(graph.reach(words) for graph in self._graphs))

    def _directories(self) -> Iterable[tuple[Path, str]]:
        if self._rules.selector:
            home = Path(self._rules.selector).parent
            yield from ((each, "*Combiner*.cpp") for each in (home, home / "GISel"))
        for file in sorted({Path(each.rule.span.file) for each in self._rules.mir_rules}):
            if file.parts[-len(_GENERIC_RULES) :] == _GENERIC_RULES:
                yield file.parents[len(_GENERIC_RULES) - 1] / _GENERIC_CODE, "CombinerHelper*.cpp"

    @functools.cached_property
    def _sources(self) -> list[dict[Path, bytes]]:
        """Each file's content now, and at the commit."""
        files: list[Path] = []
        for directory, pattern in self._directories():
            with contextlib.suppress(OSError):
                listed = (each for each in self._earlier.listing(directory) if not each.name.startswith("."))
                files += sorted(each for each in listed if each.match(pattern))
        return [{file: disk.read_if_there(file) for file in files} for disk in (DISK, self._earlier)]

    @functools.cached_property
    def _graphs(self) -> tuple[CallGraph, CallGraph]:
        return call_graphs(*self._sources)
