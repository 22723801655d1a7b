"""Loads a unit as it was at a commit, which may lack its root file or its files of meanings."""

import contextlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from patsel.cache import Cache
from patsel.diagnostics import InputError
from patsel.files import DISK, Disk
from patsel.frontend.load import load_records, load_rules
from patsel.rules.model import RuleSet

if TYPE_CHECKING:
    from patsel.tablegen import Records

_COMMENT = re.compile(rb"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DIRECTIVE = re.compile(rb'^[ \t]*(?:include\s*"[^"\n]*"|#(?:ifn?def|else|endif|define)\b.*)', re.MULTILINE)


class EarlierUnit(NamedTuple):
    rules: RuleSet
    lacked: frozenset[Path]  # The files of meanings that it was read without.
    disk: Disk
    records: Callable[[], "Records"]


class _NewRoot(Disk):
    """A commit in which each new file has only its includes, so that what it includes isn't new too."""

    def __init__(self, commit: Disk) -> None:
        self._commit = commit
        self.version = f"{commit.version}, with a new root"

    def is_file(self, path: Path) -> bool:
        return self._commit.is_file(path) or DISK.is_file(path)

    def is_dir(self, path: Path) -> bool:
        return self._commit.is_dir(path)

    def real(self, path: Path) -> Path:
        return self._commit.real(path)

    def listing(self, directory: Path) -> set[Path]:
        return self._commit.listing(directory)

    def read(self, path: Path) -> bytes:
        if self._commit.is_file(path):
            return self._commit.read(path)
        return b"\n".join([*_DIRECTIVE.findall(_COMMENT.sub(b"", DISK.read(path))), b""])


def load_earlier(path: Path, commit: Disk, cache: Cache, search: Mapping[str, Any]) -> EarlierUnit | None:
    """`search` has the arguments of `load_rules`. None for a new file whose includes don't load alone."""
    is_new = path.is_file() and not commit.is_file(path)
    disk, meanings = _NewRoot(commit) if is_new else commit, search["meanings"]

    def load(kept: list[Path]) -> EarlierUnit:
        options = {**search, "meanings": kept, "disk": disk}
        rules, lacked = load_rules(path, cache=cache, **options), frozenset(meanings) - {*kept}
        return EarlierUnit(rules, lacked, commit, lambda: load_records(path, **options))

    if kept := [each for each in meanings if _was_there(each, commit)]:
        with contextlib.suppress(InputError):  # It may name an instruction that the commit lacks.
            return load(kept)
    with contextlib.suppress(InputError) if is_new else contextlib.nullcontext():
        return load([])
    return None


def _was_there(file: Path, commit: Disk) -> bool:
    with contextlib.suppress(InputError):  # Its earlier state isn't known, so all of it is new.
        return commit.is_file(file)
    return False
