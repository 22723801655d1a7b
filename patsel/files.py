"""Reading and writing the user's files."""

import codecs
import io
import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

from patsel.diagnostics import InputError, Span

STDIN = Path("-")
# The pattern library is inside the package in a wheel, and beside it in a checkout.
_PACKAGE = Path(__file__).parent
LIBRARY = _PACKAGE / "patterns" if (_PACKAGE / "patterns").is_dir() else _PACKAGE.parent / "patterns"
# The limits on a file, in MiB. They apply as it is read, since a pipe or a device may never end.
_MOST_DATA = 256
_MOST_SOURCE = 64  # TableGen, C++ and CMake. LLVM's largest has 3.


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
        """Raises `InputError` if the file is too large."""
        if path in _PIPED:
            return _PIPED[path]
        data = _read_file(path, _MOST_SOURCE)
        if not os.path.isfile(path):
            _PIPED[path] = data
        return data

    def read_if_there(self, path: Path) -> bytes:
        """The file's content, or b"" if it is missing or can't be read."""
        try:
            return self.read(path) if self.is_file(path) else b""
        except OSError:
            return b""

    def listing(self, directory: Path) -> set[Path]:
        return set(directory.iterdir())


DISK = Disk()
# What each pipe gave: a command may parse its rules several times, but a pipe can be read only once.
_PIPED: dict[Path, bytes] = {}


def reopen(paths: Iterable[Path]) -> None:
    """Those of the paths that are pipes will be read anew."""
    for path in paths:
        _PIPED.pop(path, None)


def read(path: Path) -> bytes:
    """A DAG, a baseline, or anything from standard input."""
    if path == STDIN and sys.stdin is None:
        raise InputError("can't read standard input: it is closed")
    try:
        if path == STDIN:
            return _read_stream(sys.stdin.buffer, "standard input", _MOST_DATA)
        return _read_file(path, _MOST_DATA)
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from error


def check_source_size(path: Path, size: int) -> None:
    """Raises `InputError` if `Disk.read` would refuse a file of this size."""
    _check_size(size, str(path), _MOST_SOURCE)


def _read_file(path: Path, mebibytes: int) -> bytes:
    with path.open("rb") as file:
        _check_size(os.fstat(file.fileno()).st_size, str(path), mebibytes)
        return _read_stream(file, str(path), mebibytes)


def _read_stream(stream: BinaryIO, name: str, mebibytes: int) -> bytes:
    data = io.BytesIO()
    while data.write(stream.read(1 << 20)):
        _check_size(data.tell(), name, mebibytes)
    return data.getvalue()


def _check_size(size: int, name: str, mebibytes: int) -> None:
    if size > mebibytes << 20:
        raise InputError(f"{name} is too large: the limit is {mebibytes} MiB")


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
