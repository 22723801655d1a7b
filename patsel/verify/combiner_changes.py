"""Finds the edits to the combiners' C++ on which a combine may rest, judged by names alone."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from patsel.cxx.definitions import Definition, Sort, scan, words_in
from patsel.cxx.dependencies import first_edit
from patsel.files import DISK, Disk
from patsel.rules.model import RuleSet

_GENERIC_RULES = ("include", "llvm", "Target", "GlobalISel", "Combine.td")
_GENERIC_CODE = "lib/CodeGen/GlobalISel"
_BODIES = (Sort.FUNCTION, Sort.VARIABLE, Sort.MACRO)


class CombinerChanges:
    """Compares the `*Combiner*.cpp` files of the back end, and LLVM's `CombinerHelper*.cpp`."""

    def __init__(self, rules: RuleSet, earlier: Disk) -> None:
        self._rules, self._earlier = rules, earlier

    def edited(self, code: Sequence[str]) -> str:
        """The first edited definition that this C++ may use, or ""."""
        if not code or self._sources[0] == self._sources[1]:
            return ""
        words = words_in(" ".join(code))
        return first_edit(*(_reach(index, words) for index in self._indices))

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
                files += sorted(each for each in self._earlier.listing(directory) if each.match(pattern))
        return [{file: disk.read_if_there(file) for file in files} for disk in (DISK, self._earlier)]

    @functools.cached_property
    def _indices(self) -> list[Mapping[str, list[Definition]]]:
        found: list[Mapping[str, list[Definition]]] = []
        for sources in self._sources:
            index: dict[str, list[Definition]] = defaultdict(list)
            for file, content in sources.items():
                for name, definitions in scan(str(file), content).by_name.items():
                    index[name] += (each for each in definitions if each.sort in _BODIES)
            found.append(index)
        return found


def _reach(index: Mapping[str, Sequence[Definition]], words: Sequence[str]) -> list[Definition]:
    """The definitions that these words name, and all that those name. A constructor isn't followed."""
    names, found = list(dict.fromkeys(words)), []
    seen = set(names)
    for name in names:
        for each in index.get(name, ()):
            if each.scope[-1:] != (name,):
                found.append(each)
                names += (word for word in dict.fromkeys(each.words) if word not in seen)
                seen.update(each.words)
    return found
