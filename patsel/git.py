"""Reads the objects of one git repository."""

import functools
import hashlib
import os
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from patsel.diagnostics import InputError
from patsel.files import DISK, check_source_size

DIRECTORY, LINK, SUBMODULE = "040000", "120000", "160000"

# Git sets these for a hook. They tie git to one repository, perhaps by relative paths, so `_run` drops them.
_HOOK_VARIABLES = (
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
)


class GitError(InputError):
    """Git exited with an error."""


class TreeEntry(NamedTuple):
    mode: str
    id: str


def _run(directory: Path, environment: dict[str, str], *arguments: str, given: bytes = b"") -> bytes:
    inherited = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    try:
        done = subprocess.run(
            ["git", "-C", directory, *arguments],
            input=given,
            capture_output=True,
            env=inherited | environment,
        )
    except OSError as error:
        raise InputError(f"--changed needs git: {error.strerror}") from error
    if done.returncode:
        raise GitError(f"in {directory}, git says: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def _path(output: bytes) -> Path:
    return Path(os.path.realpath(os.fsdecode(output.removesuffix(b"\n"))))


class Repository:
    def __init__(self, root: Path, environment: dict[str, str] | None = None) -> None:
        self.root = root
        self._git = functools.partial(_run, root, environment or {})
        self._read = functools.partial(self._git, "--no-replace-objects")
        self.tree = functools.cache(self._tree)
        self.link = functools.cache(self._link)
        self.fork_time = functools.cache(self._fork_time)
        self.would_track = functools.cache(self._would_track)

    @classmethod
    def holding(cls, directory: Path) -> "Repository":
        """The innermost repository around the directory. GIT_DIR counts only for a tree with no `.git`."""
        named = cls._from_environment()
        if named and not directory.is_relative_to(named.root):
            named = None
        try:
            found = cls(_path(_run(directory, {}, "rev-parse", "--show-toplevel")))
        except GitError:
            if named:
                return named
            raise
        if named and named.root.parent.is_relative_to(found.root) and named._git_dir != found._git_dir:
            return named
        return found

    @classmethod
    def around(cls, directory: Path) -> "Repository | None":
        """As `holding`, but None outside any repository."""
        try:
            return cls.holding(Path(os.path.realpath(directory)))
        except GitError:
            return None

    @classmethod
    def _from_environment(cls) -> "Repository | None":
        store, root = os.environ.get("GIT_DIR"), Path(os.path.realpath(os.environ.get("GIT_WORK_TREE", ".")))
        if not store or not os.path.exists(store):
            return None
        return cls(root, {"GIT_DIR": os.path.abspath(store), "GIT_WORK_TREE": str(root)})

    @property
    def _git_dir(self) -> Path:
        return _path(self._git("rev-parse", "--absolute-git-dir"))

    def commit(self, ref: str) -> str:
        """The id of the commit that `ref` names, or "" if it names none."""
        try:
            output = self._git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except GitError:
            return ""
        return output.decode().strip()

    def _fork_time(self, commit: str) -> float:
        """The earliest time when local edits may have begun: of `commit`, or of its merge base with HEAD."""
        try:
            forks = self._git("merge-base", commit, "HEAD").decode().split()
        except GitError:  # A shallow clone may lack the merge base.
            forks = [*filter(None, [self.commit("HEAD")])]
        earliest = min(map(self._time, (commit, *forks)))
        # A date in the future comes from a wrong clock. With 0, every file counts as possibly edited.
        return earliest if earliest <= time.time() else 0

    def _time(self, commit: str) -> float:
        """When a commit was made. Git records whole seconds, but a loose object's mtime is more exact."""
        seconds = int(self._git("rev-list", "--timestamp", "--max-count=1", commit, "--").split()[0])
        loose = self._git("rev-parse", "--git-path", f"objects/{commit[:2]}/{commit[2:]}")
        try:
            written = (self.root / os.fsdecode(loose.removesuffix(b"\n"))).stat().st_mtime
        except OSError:
            return seconds
        return written if seconds <= written < seconds + 2 else seconds

    def _tree(self, entry: TreeEntry) -> dict[str, TreeEntry]:
        listed = os.fsdecode(self._read("ls-tree", "-z", "--full-tree", entry.id)).split("\0")[:-1]
        lines = (line.split("\t", 1) for line in listed)
        return {name: TreeEntry(about.split()[0], about.split()[2]) for about, name in lines}

    def _link(self, entry: TreeEntry) -> str:
        return os.fsdecode(self._read("cat-file", "blob", entry.id))

    def content(self, entry: TreeEntry, path: Path) -> bytes:
        """What a checkout would write at `path`. If the file there has the blob's id, git isn't run."""
        if os.path.isfile(path) and os.access(path, os.R_OK):
            data = DISK.read(path)
            algorithm = "sha1" if len(entry.id) == 40 else "sha256"
            if hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest() == entry.id:
                return data
        check_source_size(path, int(self._read("cat-file", "-s", entry.id)))
        relative = path.relative_to(self.root).as_posix()
        return self._read("cat-file", "--filters", f"--path={relative}", entry.id)

    def _would_track(self, path: Path) -> bool:
        """Whether the path is tracked, or would be if added: no ignore rule excludes it."""
        name = os.fsencode(f"./{path.relative_to(self.root).as_posix()}\0")
        try:
            return not self._git("check-ignore", "-z", "--stdin", given=name)
        except GitError:  # check-ignore also exits with 1 if the path isn't ignored.
            return True
