"""Which functions of a few C++ files a piece of code may reach, judged by unqualified names alone."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from patsel.cxx.definitions import Definition, Sort, scan
from patsel.diagnostics import InputError
from patsel.files import plain

_BODIES = (Sort.FUNCTION, Sort.VARIABLE, Sort.MACRO)


class CallGraph:
    def __init__(self, sources: Mapping[Path, bytes]) -> None:
        self._by_name: dict[str, list[Definition]] = defaultdict(list)
        for file, content in sources.items():
            for name, definitions in scan(str(file), plain(file, content)).by_name.items():
                self._by_name[name] += (each for each in definitions if each.sort in _BODIES)

    def named(self, name: str) -> Sequence[Definition]:
        return self._by_name.get(name, ())

    def reach(self, words: Sequence[str], stops: Collection[str] = ()) -> list[Definition]:
        """The definitions that these words name, and all that those name, but constructors and `stops`."""
        names, found = list(dict.fromkeys(words)), []
        seen = {*names, *stops}
        for name in names:
            for each in self.named(name):
                if each.scope[-1:] != (name,):
                    found.append(each)
                    names += (word for word in dict.fromkeys(each.words) if word not in seen)
                    seen.update(each.words)
        return found


def call_graphs(now: Mapping[Path, bytes], then: Mapping[Path, bytes]) -> tuple[CallGraph, CallGraph]:
    """If a file was damaged at the commit, every definition counts as edited."""
    current = CallGraph(now)
    try:
        return current, CallGraph(then)
    except InputError:
        return current, CallGraph({})
