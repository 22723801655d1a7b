"""The user's files as they were at a git commit.

A path is resolved through the commit's own trees, links and submodules. The index and `git status` are
never used, since flags such as assume-unchanged would hide an edit.
"""

import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from patsel.diagnostics import InputError
from patsel.files import LIBRARY, STDIN, Disk
from patsel.git import DIRECTORY, LINK, SUBMODULE, GitError, Repository, TreeEntry

_MOST_LINKS = 40


class _GitPath(NamedTuple):
    path: Path  # Absolute, with symbolic links resolved as they were at the commit.
    repository: Repository | None = None  # None for a path outside the repository.
    entry: TreeEntry | None = None  # None if the commit has nothing there.


class Commit(Disk):
    """Reads files at a commit. An ignored or outside file is read from disk, if it is older than the commit.

    A method raises `InputError` if it can't tell what the file was at the commit.
    """

    def __init__(self, inside: Path, ref: str) -> None:
        if inside == STDIN:
            raise InputError("--changed needs files in a git checkout, not standard input")
        self._repository, self.version = _locate(inside, ref)
        self._submodules: dict[Path, Repository] = {}
        self._step = functools.cache(self._enter)

    def is_file(self, path: Path) -> bool:
        place = self._resolve(path)
        if place.entry:
            return place.entry.mode not in (DIRECTORY, SUBMODULE)
        if os.path.isfile(place.path):
            return self._unchanged_on_disk(place)
        # A file deleted since may have shadowed another of its name, so its directory must be unchanged.
        nearest = next(filter(os.path.isdir, place.path.parents), None)
        if nearest is None:
            raise InputError(f"{path} is on a drive that isn't there now, and may have been at that commit")
        folder = self._resolve(nearest)
        if not folder.entry and not self._repository.root.is_relative_to(folder.path):
            self._unchanged_on_disk(folder)
        return False

    def is_dir(self, path: Path) -> bool:
        place = self._resolve(path)
        return place.entry.mode == DIRECTORY if place.entry else os.path.isdir(place.path)

    def real(self, path: Path) -> Path:
        return self._resolve(path).path

    def read(self, path: Path) -> bytes:
        place = self._resolve(path)
        if place.repository and place.entry and place.entry.mode != DIRECTORY:
            return place.repository.content(place.entry, place.path)
        if place.entry or not self._unchanged_on_disk(place):
            raise FileNotFoundError(2, "the commit has no such file")
        return super().read(place.path)

    def listing(self, directory: Path) -> set[Path]:
        place = self._resolve(directory)
        names = set(os.listdir(place.path) if os.path.isdir(place.path) else ())
        if place.repository and place.entry:
            names |= place.repository.tree(place.entry).keys()
        return {directory / name for name in names}

    def _resolve(self, path: Path) -> _GitPath:
        waiting = list(reversed(path.absolute().parts))
        trail: list[_GitPath] = []
        links = 0
        while waiting:
            part = waiting.pop()
            if os.path.isabs(part):
                trail = [self._enter_repository(_GitPath(Path(part)))]
            elif part == "..":
                trail = trail[:-1] or trail
            elif (target := self._link(place := self._step(trail[-1], part))) is None:
                trail.append(place)
            elif (links := links + 1) > _MOST_LINKS:
                raise InputError(f"{path} leads through too many symbolic links")
            else:
                waiting += reversed(Path(target).parts)
        return trail[-1]

    def _enter_repository(self, place: _GitPath) -> _GitPath:
        if place.path == self._repository.root:
            return _GitPath(place.path, self._repository, TreeEntry(DIRECTORY, self.version))
        return place

    def _enter(self, parent: _GitPath, name: str) -> _GitPath:
        path, repository = parent.path / name, parent.repository
        if not (repository and parent.entry and parent.entry.mode == DIRECTORY):
            return self._enter_repository(_GitPath(path, repository))
        entry = repository.tree(parent.entry).get(name)
        if entry and entry.mode == SUBMODULE:
            return _GitPath(path, self._submodule(path, entry), TreeEntry(DIRECTORY, entry.id))
        return _GitPath(path, repository, entry)

    def _submodule(self, path: Path, entry: TreeEntry) -> Repository:
        if path not in self._submodules:
            found = Repository.around(path)
            if not found or found.root != path or not found.commit(entry.id):
                raise InputError(f"the submodule {path} lacks its commit {entry.id[:12]}")
            self._submodules[path] = found
        return self._submodules[path]

    def _link(self, place: _GitPath) -> str | None:
        """The target that the path had as a symbolic link, or None if it wasn't one."""
        if place.repository and place.entry:
            return place.repository.link(place.entry) if place.entry.mode == LINK else None
        if not os.path.islink(place.path):
            return None
        leads_here = self._repository.root.is_relative_to(os.path.realpath(place.path))
        return os.readlink(place.path) if leads_here or self._unchanged_on_disk(place) else None

    def _unchanged_on_disk(self, place: _GitPath) -> bool:
        """Whether a path that the commit lacks was on disk, as it is now. Not if git would track it."""
        path, repository = place.path, place.repository
        if repository and repository.would_track(path):
            return False
        if path.is_relative_to(os.path.realpath(LIBRARY)):  # patsel's own library is never the user's edit.
            return True
        made = self._repository.fork_time(self.version)
        # Renaming a directory updates its ctime, but not its mtime or the times of the files in it.
        folders = [each.stat() for each in path.parents if not self._repository.root.is_relative_to(each)]
        moved = any(made <= folder.st_ctime != folder.st_mtime for folder in folders)
        if moved or made <= _last_change(path.lstat()):
            raise InputError(f"{path} isn't in that commit, and may have changed since")
        return True


def _last_change(status: os.stat_result) -> float:
    """On Windows, `st_ctime` is when the file was created."""
    return max(status.st_ctime, status.st_mtime) if sys.platform == "win32" else status.st_ctime


def _locate(inside: Path, ref: str) -> tuple[Repository, str]:
    """The repository that `ref` is meant for, and the commit that it names there."""
    inside = inside.absolute()
    # As git does, prefer the current directory's repository, even if a link or a submodule leads out of it.
    links = [each.parent for each in (*reversed(inside.parents), inside) if each.is_symlink()]
    for outer in filter(None, map(Repository.around, [Path.cwd(), *links])):
        commit = outer.commit(ref)
        if commit and any(entry.mode in (LINK, SUBMODULE) for entry in _entries(outer, commit, inside)):
            return outer, commit
    real = Path(os.path.realpath(inside))
    directory = real if real.is_dir() else real.parent
    try:
        own = Repository.holding(directory)
    except GitError as error:
        raise InputError(f"--changed: {error.message}") from None
    if commit := own.commit(ref):
        return own, commit
    raise InputError(f"--changed: `{ref}` is no commit of {own.root}")


def _entries(repository: Repository, commit: str, path: Path) -> Iterator[TreeEntry]:
    """The commit's entry for each component of a path, up to the first that isn't a directory."""
    path = Path(os.path.normpath(path))
    root = next((each for each in path.parents if Path(os.path.realpath(each)) == repository.root), None)
    entry: TreeEntry | None = TreeEntry(DIRECTORY, commit)
    for name in path.relative_to(root).parts if root else ():
        if entry and (entry := repository.tree(entry).get(name) if entry.mode == DIRECTORY else None):
            yield entry
