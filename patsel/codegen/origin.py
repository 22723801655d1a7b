"""What a generated matcher's header says of where it came from. None of it depends on the machine."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from patsel import __version__
from patsel.files import LIBRARY, STDIN, read
from patsel.frontend.load import Search
from patsel.frontend.paths import resolve
from patsel.refine.verdict import Verdict
from patsel.semantics.target import Target


class Verdicts(NamedTuple):
    counts: Counter[str]  # Of the rules that aren't dropped, by status.
    unproved: Sequence[Verdict]
    dropped: Sequence[Verdict]


def _hash(data: bytes | None) -> str:
    return "unknown" if data is None else hashlib.sha256(data).hexdigest()


class Origin(NamedTuple):
    files: Mapping[str, bytes | None] = {}  # The content of each input, by its path.
    directories: Sequence[Path] = ()  # An input is named from the first of these that holds it.
    defines: Sequence[str] = ()
    backend: str = ""  # A hash of the back end's C++, if patsel read any.
    verdicts: Verdicts | None = None

    def lines(self) -> Iterator[str]:
        yield f"Version: patsel {__version__}"
        if self.verdicts is None:
            yield "Verdicts: none, since the rules weren't verified"
        else:
            counts, unproved, dropped = self.verdicts
            totals = sorted((counts + Counter(dropped=len(dropped))).items())
            yield f"Verdicts: {', '.join(f'{count} {status}' for status, count in totals)}"
            yield from sorted(f"Verdict: {each.rule.name} is {each.status}" for each in unproved)
            yield from sorted(f"Verdict: {each.rule.name} is {each.status}, and dropped" for each in dropped)
        yield from (f"Define: {name}" for name in sorted(set(self.defines)))
        hashes = {(self._name(path), _hash(data)) for path, data in self.files.items()}
        yield from (f"Input: {sha256} {name}" for name, sha256 in sorted(hashes))
        if self.backend:
            yield f"Input: {self.backend} (the back end's C++)"

    def _name(self, path: str) -> str:
        real = Path(os.path.realpath(path))
        for directory in (Path(os.path.realpath(each)) for each in (LIBRARY, *self.directories)):
            if real.is_relative_to(directory) and path != "<stdin>":
                prefix = "patsel:" if directory == LIBRARY.resolve() else ""
                return prefix + real.relative_to(directory).as_posix()
        return real.name


def origin_of(target: Target, searches: Mapping[Path, Search], verdicts: Verdicts | None) -> Origin:
    # A pipe can't be read again.
    contents = {path: read(Path(path)) if Path(path).is_file() else None for path in target.rules.files}
    if STDIN in searches:
        contents["<stdin>"] = searches[STDIN]["stdin"]
    directories = [path if path.is_dir() else path.parent for path in searches if path != STDIN]
    for path, each in searches.items():
        directories += resolve(path, each["include_dirs"], ()).include_dirs
    defines = [name for each in searches.values() for name in each["defines"]]
    return Origin(
        contents, directories, defines, target.backend.digest if target.rules.selector else "", verdicts
    )
