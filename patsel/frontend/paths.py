"""Resolves a PATH on the command line to root files and include directories."""

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from patsel.diagnostics import InputError, Note
from patsel.files import DISK, Disk, plain, relative
from patsel.frontend.backend import cmake_commands

_BUILT_FROM = re.compile(rb'\b(?i:set)\s*\(\s*LLVM_TARGET_DEFINITIONS\s+"?([\w.-]+\.td)')
_INCLUDE = re.compile(rb'^[ \t]*include\s*"([^"]+)"', re.MULTILINE)


class Unit(NamedTuple):
    """Files that are read together."""

    roots: list[Path]
    include_dirs: list[Path]
    once: bool = False  # The roots may include one another, and the same other files.


def resolve(path: Path, include_dirs: Sequence[Path], library: Sequence[Path], disk: Disk = DISK) -> Unit:
    if str(path) == "-":
        return Unit([path], [*include_dirs, *library])
    if not disk.is_dir(path):
        return Unit([path], [*include_dirs, *_checkout_dirs(path.parent, disk), *library])
    searched = [*include_dirs, *_checkout_dirs(path, disk), *library]
    built = _BUILT_FROM.search(cmake_commands(path, disk.read_if_there))
    for name in (f"{disk.real(path).name}.td", *([os.fsdecode(built[1])] if built else [])):
        if disk.is_file(path / name):
            return Unit([path / name], searched)
    try:
        files = sorted(each for each in disk.listing(path) if each.suffix == ".td" and disk.is_file(each))
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from error
    if not files:
        targets = [each for each in (path / "llvm/lib/Target", path / "lib/Target") if disk.is_dir(each)]
        notes = [Note(f"give one back end's directory, such as {each / 'AMDGPU'}") for each in targets]
        raise InputError(f"{path} holds no .td file", None, notes)
    # A back end without its CMakeLists.txt: use the one file that includes Target.td and all the others.
    roots = [file for file in files if "llvm/Target/Target.td" in _includes(file, disk)]
    if len(roots) == 1 and len(_reached(roots[0], files, disk)) == len(files):
        return Unit(roots, searched)
    return Unit(files, searched, once=True)


def advice_for_part(unit: Unit, disk: Disk) -> list[Note]:
    """If the unit is one file that its back end's root includes, how to read it with the rest."""
    file = unit.roots[0]
    with contextlib.suppress(InputError, OSError):
        if len(unit.roots) == 1 and len(roots := resolve(file.parent, (), (), disk).roots) == 1:
            files = [each for each in disk.listing(file.parent) if each.suffix == ".td"]
            if file in _reached(roots[0], files, disk)[1:]:
                whole = f"give the directory {file.parent}, and `--only {file.name}` for this file's rules"
                return [Note(f"{file.name} is a part of {roots[0].name}; {whole}")]
    return []


def with_global_isel(unit: Unit, disk: Disk) -> tuple[Unit, frozenset[str]]:
    """If a `*GISel.td` includes the root, return its unit and the files that it adds."""
    root = unit.roots[0]
    wider = root.parent / f"{root.stem}GISel.td"
    included = _includes(wider, disk)
    if len(unit.roots) > 1 or root.name not in included:
        return unit, frozenset()
    added = {wider.name, *(Path(name).name for name in included - {root.name})}
    return Unit([wider], [*dict.fromkeys([root.parent, *unit.include_dirs])]), frozenset(added)


def _includes(file: Path, disk: Disk) -> set[str]:
    return {*map(os.fsdecode, _INCLUDE.findall(plain(file, disk.read_if_there(file))))}


def _reached(root: Path, files: list[Path], disk: Disk) -> list[Path]:
    """The root, and then those of `files` that it includes at any depth."""
    reached = [root]
    for file in reached:
        names = _includes(file, disk)
        reached += [each for each in files if each.name in names and each not in reached]
    return reached


def _checkout_dirs(directory: Path, disk: Disk) -> list[Path]:
    """The directories that LLVM's build passes with -I, if `directory` is inside a checkout."""
    resolved = disk.real(directory)
    for root in (resolved, *resolved.parents):
        if disk.is_dir(root / "lib/Target") and disk.is_file(root / "include/llvm/Target/Target.td"):
            found = [root / "include", root / "lib/Target"]
            if not directory.is_absolute():
                found = [*map(relative, found)]
            return [directory, *found]
    return []
