"""The C++ files of a back end, and which definitions each of them can see."""

import functools
import os
import re
from collections.abc import Callable, Sequence

from patsel.cxx.definitions import Definition, Sort, SourceFile, scan, words_in
from patsel.diagnostics import InputError
from patsel.files import plain

MAX_INCLUDED = 2000

# Where a definition may have its name.
_HEAD = re.compile(
    rb"""\n(?: (?!//)\S.*  # A line that isn't indented.
    | [ \t]++ (?!(?:return|case|else)\b) (?:(?:\[\[.*?\]\]|/\*.*?\*/)[ \t]*)*
      (?: [\w:<>, \t*&]++ (?<![,:]) (?<!&&) \n[ \t]++ [\w:<>, \t*&]++  # A type, and a name below it.
        | [\w:<>,]++ [ \t*&]++ [\w:<>, \t*&]*+ ))""",
    re.VERBOSE,
)
_PUNCTUATION_TO_SPACE = re.sub(rb"\W", b" ", bytes(range(256)))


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
        self.read = functools.cache(lambda file: plain(file, read(file)))
        self._units = units
        self._target = target
        self.included = functools.cache(self._closure)
        self._tables = functools.cache(
            lambda file: [self.scanned(each).by_name for each in self.included(file)]
        )
        self.resolve = functools.cache(self._resolve)
        self.scanned: Callable[[str], SourceFile] = functools.cache(lambda file: scan(file, self.read(file)))
        self._heads = functools.cache(lambda file: _words_of_heads(self.read(file)))
        self.lookup = functools.cache(self._lookup)
        self.macros = functools.cache(self._macros)

    @staticmethod
    def of_text(code: str) -> "Sources":
        return Sources("", lambda file: b"" if file else code.encode())

    def _resolve(self, name: str, by: str) -> str | None:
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
            for name in self.scanned(each).includes:
                if (path := self.resolve(name, each)) and path not in files:
                    files.append(path)
                if len(files) > MAX_INCLUDED:
                    raise InputError(f"{file} includes more than {MAX_INCLUDED:,} files")
        return files

    def visible(self, name: str, file: str) -> list[Definition]:
        """What `file` and its includes have under this unqualified name."""
        return [each for table in self._tables(file) if name in table for each in table[name]]

    def _macros(self, file: str) -> set[str]:
        """The names of the macros in `file` and its includes. A scan lists a name's macros first."""
        tables = self._tables(file)
        return {name for table in tables for name, found in table.items() if found[0].sort is Sort.MACRO}

    def _lookup(self, name: str, file: str) -> list[Definition]:
        """All that `file` may mean by this unqualified name, with the definitions of declared functions."""
        found = self.visible(name, file)
        if declared := {each.scope for each in found if each.sort is Sort.PROTOTYPE}:
            found += (
                each
                for unit in self._units
                if unit != file and name.encode() in self._heads(unit)
                for each in self.scanned(unit).by_name.get(name, ())
                if each.sort is Sort.FUNCTION
                and "static" not in words_in(each.text.partition("(")[0])
                and any(_ends_with(scope, each.scope) for scope in declared)
            )
        return found


def _ends_with(scope: tuple[str, ...], written: tuple[str, ...]) -> bool:
    """Whether a definition's scope may be the declared one: `using namespace` lets it leave out the start."""
    return scope == written or (bool(written) and scope[-len(written) :] == written)


@functools.lru_cache(maxsize=512)
def _words_of_heads(source: bytes) -> frozenset[bytes]:
    """The words that stand where a definition could have its name. Only for those is the file scanned."""
    return frozenset(b" ".join(_HEAD.findall(b"\n" + source)).translate(_PUNCTUATION_TO_SPACE).split())
