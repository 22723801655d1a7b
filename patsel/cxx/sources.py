"""The C++ files of a back end, and which definitions each of them can see."""

import functools
import os
import re
from collections.abc import Callable, Sequence

from patsel.cxx.definitions import Definition, Sort, SourceFile, scan, words_in

_RESULT_TYPE = re.compile(rb"\s*+(?!return|case|else)(?:[\w:<>,]+[\s*&]+)+[\w:]*")


def backend_directory(selector: str) -> str:
    directory = os.path.dirname(selector)
    return os.path.dirname(directory) if os.path.basename(directory) == "GISel" else directory


class Sources:
    def __init__(
        self,
        home: str,
        read: Callable[[str], bytes],
        units: Sequence[str] = (),
        target: str = "",
        scan: Callable[[str, bytes], SourceFile] = scan,
    ) -> None:
        """Snippets are compiled in the file `home`. `read` gives b"" for a missing file.

        `units` lists the `.cpp` files in which a declared function may be defined.
        """
        self.home = home
        self.read = functools.cache(read)
        self._units = units
        self._target = target
        self.included = functools.cache(self._closure)
        self.scanned: Callable[[str], SourceFile] = functools.cache(lambda file: scan(file, self.read(file)))
        self.lookup = functools.cache(self._lookup)

    @staticmethod
    def of_text(code: str) -> "Sources":
        return Sources("", lambda file: b"" if file else code.encode())

    def resolve(self, name: str, by: str) -> str | None:
        """Of LLVM's own headers, only the target's are read: patsel has models of the others."""
        directory = backend_directory(self.home)
        places = [os.path.dirname(by), directory]
        if name.startswith("llvm/"):
            if not self._target or self._target not in name or "Intrinsics" in name:
                return None
            places = [os.path.join(directory, "..", "..", "..", "include")]
        paths = (os.path.normpath(os.path.join(place, name)) for place in places)
        return next(filter(self.read, paths), None)

    def _closure(self, file: str) -> list[str]:
        """The file, and all that it includes."""
        files = [file]
        for each in files:
            found = (self.resolve(name, each) for name in self.scanned(each).includes)
            files += [path for path in dict.fromkeys(found) if path and path not in files]
        return files

    def visible(self, name: str, file: str) -> list[Definition]:
        """What `file` and its includes have under this unqualified name."""
        return [each for source in self.included(file) for each in self.scanned(source).by_name.get(name, ())]

    def _lookup(self, name: str, file: str) -> list[Definition]:
        """All that `file` may mean by this unqualified name, with the definitions of declared functions."""
        found = self.visible(name, file)
        if declared := {each.scope for each in found if each.sort is Sort.PROTOTYPE}:
            found += (
                each
                for unit in self._units
                if unit != file and _may_define(self.read(unit), name)
                for each in self.scanned(unit).by_name.get(name, ())
                if each.sort is Sort.FUNCTION
                and "static" not in words_in(each.text.partition("(")[0])
                and any(_ends_with(scope, each.scope) for scope in declared)
            )
        return found


def _ends_with(scope: tuple[str, ...], written: tuple[str, ...]) -> bool:
    """Whether a definition's scope may be the declared one: `using namespace` lets it leave out the start."""
    return scope == written or (bool(written) and scope[-len(written) :] == written)


def _may_define(source: bytes, name: str) -> bool:
    """Whether the name stands where a definition could have it. Only then is the file worth scanning."""
    word, at = name.encode(), 0
    while (at := source.find(word, at + 1)) > 0:
        before = source[source.rfind(b"\n", 0, at) + 1 : at]
        if not before[:1].isspace() or _RESULT_TYPE.fullmatch(before):
            return True
    return False
