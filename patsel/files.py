"""Reading and writing the user's files."""

import codecs
import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from patsel.diagnostics import InputError, Span

STDIN = Path("-")
# The pattern library is inside the package in a wheel, and beside it in a checkout.
_PACKAGE = Path(__file__).parent
LIBRARY = _PACKAGE / "patterns" if (_PACKAGE / "patterns").is_dir() else _PACKAGE.parent / "patterns"
_MOST_MEBIBYTES = 256  # The limit on an input, since a pipe or a device may never end.


class Disk:
    """Reads source files from disk; `history.Commit` reads them from git. Methods may raise `OSError`."""

    version = ""  # The commit's id, or "" for the files as they are now.

    def is_file(self, path: Path) -> bool:
        return os.path.isfile(path)

    def is_dir(self, path: Path) -> bool:
        return os.path.isdir(path)

    def real(self, path: Path) -> Path:
        """The absolute path, with symbolic links resolved."""
        return Path(os.path.realpath(path))

    def read(self, path: Path) -> bytes:
        return path.read_bytes()

    def read_if_there(self, path: Path) -> bytes:
        """The file's content, or b"" if it is missing or can't be read."""
        try:
            return self.read(path) if self.is_file(path) else b""
        except OSError:
            return b""

    def listing(self, directory: Path) -> set[Path]:
        return set(directory.iterdir())


DISK = Disk()


def read(path: Path) -> bytes:
    if path == STDIN and sys.stdin is None:
        raise InputError("can't read standard input: it is closed")
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
            chunks = [*islice(iter(lambda: file.read(1 << 20), b""), _MOST_MEBIBYTES + 1)]
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from error
    if len(chunks) > _MOST_MEBIBYTES:
        raise InputError(f"{path} is too large: the limit is {_MOST_MEBIBYTES} MiB")
    return b"".join(chunks)


def plain(name: str | Path, data: bytes) -> bytes:
    """A source file without a byte order mark, with LF for each line end, and with ordinary spaces."""
    if b"\0" in data[:4]:
        raise InputError("this file is UTF-16 or binary data; save it as UTF-8", Span(str(name), 1))
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    for space in "\f\v" if data.isascii() else "\f\v\xa0\u2007\u202f":
        data = data.replace(space.encode(), b" ")
    return data


def relative(path: Path) -> Path:
    """The path from the current directory, or as it is if there is none, as for another drive on Windows."""
    try:
        return Path(os.path.relpath(path))  # noqa: TID251
    except ValueError:
        return path


def encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def write(texts: Mapping[Path, str]) -> None:
    """Write the files whole or not at all: none is replaced until all are on disk."""
    staged: dict[Path, Path] = {}
    path = None
    try:
        for path, text in texts.items():
            if path.exists() and not path.is_file():  # A device or a pipe mustn't be replaced.
                path.write_bytes(encode(text))
                continue
            final = Path(os.path.realpath(path))
            final.parent.mkdir(parents=True, exist_ok=True)
            staged[final] = final.with_name(f".patsel-{os.getpid()}-{len(staged)}.tmp")
            staged[final].write_bytes(encode(text))
            if final.exists():
                shutil.copymode(final, staged[final])
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as error:
        raise InputError(f"can't write {path}: {error.strerror}") from error
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)


def remove(paths: Iterable[Path]) -> None:
    try:
        for path in paths:
            path.unlink()
    except OSError as error:
        raise InputError(f"can't remove {error.filename}: {error.strerror}") from error
