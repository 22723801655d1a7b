"""Finds the C++ files that select with a target's rules, and the records that those files name."""

import functools
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from patsel.files import Disk, plain

# By how the name of a selector's file ends, what TableGen generates for it.
_GENERATED = {"ISelDAGToDAG": "DAGISel", "InstructionSelector": "GlobalISel"}
SELECTOR_STEMS = tuple(_GENERATED)
_FLOAT_TYPES = re.compile(rb"-gen-global-isel(?:(?!-gen-global)[^)]){0,1000}?-gisel-extended-llt")
_CMAKE_COMMENT = re.compile(rb"""("(?:[^"\\]++|\\.)*+"?)|#\[(=*)\[.*?(?:\]\2\]|\Z)|#[^\n]*""", re.DOTALL)
Read = Callable[[Path], bytes]  # Returns b"" for a missing file.


class Selectors(NamedTuple):
    dag: str = ""
    global_isel: str = ""
    named: Sequence[str] = ()  # The names in them that may be instructions, as in `AMDGPU::S_MOV_B32`.
    has_float_types: bool = False  # As in `GlobalISel`.
    global_isel_files: frozenset[str] = frozenset()  # The `.td` files that SelectionDAG doesn't read.


def find_selectors(directory: Path, target: str, disk: Disk, read: Read) -> Selectors:
    def read_plain(file: Path) -> bytes:
        return plain(file, read(file))

    dag, global_isel = files = [_find(directory, target, stem, disk, read_plain) for stem in SELECTOR_STEMS]
    text = b"".join(read_plain(Path(file)) for file in files if file).decode(errors="replace")
    named = sorted(set(re.findall(rf"\b(?:{re.escape(target)}|TargetOpcode)::(\w+)", text)))
    has_float_types = bool(_FLOAT_TYPES.search(cmake_commands(directory, read)))
    return Selectors(dag, global_isel, named, has_float_types)


def cmake_commands(directory: Path, read: Read) -> bytes:
    """Its CMakeLists.txt, without comments."""
    file = directory / "CMakeLists.txt"
    return _CMAKE_COMMENT.sub(lambda found: found[1] or b" ", plain(file, read(file)))


def _find(directory: Path, target: str, stem: str, disk: Disk, read: Read) -> str:
    """The `.cpp` file into which the matcher that TableGen generates for this target is compiled, or ""."""
    places = directory, directory / "GISel"
    # The usual name settles it, so that neither a copy beside it nor damage to it hides the selector.
    for file in (place / f"{target}{stem}.cpp" for place in places):
        if read(file) or disk.is_file(file):
            return os.path.normpath(file)
    generated = f'"{target}Gen{_GENERATED[stem]}.inc"'.encode()
    for place in filter(disk.is_dir, places):
        for file in sorted(disk.listing(place)):
            is_named = file.name.endswith(f"{stem}.cpp") and not file.name.startswith(".")
            if is_named and generated in read(file) + read(file.with_suffix(".h")):
                return os.path.normpath(file)
    return ""


@functools.lru_cache(maxsize=8)
def mentions(source: bytes) -> tuple[bytes, ...]:
    """All in a selector's file that loading depends on, so that most edits to it keep the cached rules."""
    return tuple(sorted(set(re.findall(rb'\b\w++::\w+|"\w+ISel.inc"', source))))
