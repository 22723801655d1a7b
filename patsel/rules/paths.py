"""What a PATH on the command line stands for."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from patsel.diagnostics import InputError
from patsel.files import DISK, Disk


class Unit(NamedTuple):
    """Files that are read together."""

    roots: list[Path]
    include_dirs: list[Path]
    once: bool = False  # The roots may include one another, and the same other files.


def resolve(path: Path, include_dirs: Sequence[Path], library: Sequence[Path], disk: Disk = DISK) -> Unit:
    if str(path) == "-":
        return Unit([path], [*include_dirs, *library])
    if not os.path.isdir(path):
        return Unit([path], [*include_dirs, *_checkout_dirs(path.parent), *library])
    searched = [*include_dirs, *_checkout_dirs(path), *library]
    main = path / f"{path.resolve().name}.td"
    if disk.is_file(main):
        return Unit([main], searched)
    try:
        files = sorted(each for each in disk.listing(path) if each.suffix == ".td" and disk.is_file(each))
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from error
    if not files:
        raise InputError(f"{path} holds no .td file")
    return Unit(files, searched, once=True)


def _checkout_dirs(directory: Path) -> list[Path]:
    """The directories that LLVM's build passes with -I, if `directory` is inside a checkout."""
    resolved = Path(os.path.realpath(directory))
    for root in (resolved, *resolved.parents):
        if os.path.isfile(root / "include/llvm/Target/Target.td") and os.path.isdir(root / "lib/Target"):
            found = [root / "include", root / "lib/Target"]
            return [
                directory,
                *(each if directory.is_absolute() else Path(os.path.relpath(each)) for each in found),
            ]
    return []
