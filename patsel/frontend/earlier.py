"""Loads a unit as it was at a commit, which may lack its root file or its files of meanings."""

import contextlib
import functools
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from patsel.cache import Cache
from patsel.diagnostics import InputError
from patsel.files import DISK, Disk
from patsel.frontend.load import Search, load_records, load_rules, load_snapshot
from patsel.frontend.reuse.snapshot import Snapshot
from patsel.history import Commit
from patsel.rules.model import RuleSet

if TYPE_CHECKING:
    from patsel.tablegen import Records

_COMMENT = re.compile(rb"/\*.*?(?:\*/|\Z)|//[^\n]*", re.DOTALL)
_DIRECTIVE = re.compile(rb'^[ \t]*(?:include\s*"[^"\n]*"|#(?:ifn?def|else|endif|define)\b.*)', re.MULTILINE)


class EarlierUnit(NamedTuple):
    rules: RuleSet
    lacked: frozenset[Path]  # The files of meanings that it was read without.
    disk: Disk
    records: Callable[[], "Records"]
    snapshot: Snapshot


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


class Versions:
    """Loads the units of one command, as they are and as they were at a commit."""

    def __init__(self, searches: Mapping[Path, Search], cache: Cache) -> None:
        self._searches = searches
        self._cache = cache
        self._read_ahead: dict[tuple[Path, str], EarlierUnit | None] = {}

    def current(self, path: Path, ref: str) -> RuleSet:
        """Today's rules, built from the commit's where that gives the same."""

        def snapshot() -> Snapshot | None:
            with contextlib.suppress(InputError):  # It is reported when the rules are compared.
                commit = Commit(path, ref)
                found = self._read_ahead[path, commit.version] = self.earlier(path, commit)
                return found.snapshot if found else None
            return None

        return load_rules(path, cache=self._cache, earlier=snapshot, **self._searches[path])

    def earlier(self, path: Path, commit: Disk) -> EarlierUnit | None:
        if (path, commit.version) in self._read_ahead:
            return self._read_ahead.pop((path, commit.version))
        return _load_earlier(path, commit, self._cache, self._searches[path])


def _load_earlier(path: Path, commit: Disk, cache: Cache, search: Search) -> EarlierUnit | None:
    """None for a new file whose includes don't load alone."""
    is_new = path.is_file() and not commit.is_file(path)
    disk, meanings = _NewRoot(commit) if is_new else commit, search["meanings"]

    def load(kept: list[Path]) -> EarlierUnit:
        then: Search = {**search, "meanings": kept}
        snapshot = load_snapshot(path, cache=cache, disk=disk, **then)
        records = functools.partial(load_records, path, disk=disk, **then)
        return EarlierUnit(snapshot.rules, frozenset(meanings) - {*kept}, commit, records, snapshot)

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
