"""The user's files as they were at a git commit."""

import os
import subprocess
from pathlib import Path

from patsel.diagnostics import InputError
from patsel.files import Disk


class Commit(Disk):
    """Files that git doesn't track and was told to ignore, or that lie outside, read as they are now."""

    def __init__(self, inside: Path, ref: str) -> None:
        self._root = inside if inside.is_dir() else inside.parent
        self._root = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel").rstrip(b"\n")))
        try:
            found = self._git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except InputError:
            raise InputError(f"--changed: `{ref}` is no commit of {self._root}") from None
        self.version = found.decode().strip()
        changes = self._names("diff", "-z", "--name-status", "--no-renames", self.version, "--")
        self._existed = dict.fromkeys(self._names("ls-files", "-z", "--others", "--exclude-standard"), False)
        self._existed |= {name: how != "A" for how, name in zip(changes[::2], changes[1::2], strict=True)}

    def _git(self, *arguments: str) -> bytes:
        try:
            done = subprocess.run(["git", "-C", self._root, *arguments], capture_output=True)
        except OSError as error:
            raise InputError(f"--changed needs git: {error.strerror}") from error
        if done.returncode:
            raise InputError(f"--changed: in {self._root}, git says: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def _names(self, *arguments: str) -> list[str]:
        return os.fsdecode(self._git(*arguments)).split("\0")[:-1]

    def _name(self, path: Path) -> str:
        return Path(os.path.relpath(os.path.realpath(path), self._root)).as_posix()

    def is_file(self, path: Path) -> bool:
        return self._existed.get(self._name(path), super().is_file(path))

    def read(self, path: Path) -> bytes:
        name = self._name(path)
        if name not in self._existed:
            return super().read(path)
        return self._git("cat-file", "blob", f"{self.version}:{name}")

    def listing(self, directory: Path) -> set[Path]:
        here = Path(self._name(directory))
        gone = {directory / name.name for name in map(Path, self._existed) if name.parent == here}
        return super().listing(directory) | gone
