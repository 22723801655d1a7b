"""Finds the C++ files that select with a target's rules, and the records that those files name."""

import functools
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from patsel.files import Disk

# By how the name of a selector's file ends, what TableGen generates for it.
_GENERATED = {"ISelDAGToDAG": "DAGISel", "InstructionSelector": "GlobalISel"}
SELECTOR_STEMS = tuple(_GENERATED)
_FLOAT_TYPES = re.compile(rb"-gen-global-isel[^)]*-gisel-extended-llt")
Read = Callable[[Path], bytes]  # Returns b"" for a missing file.


class Selectors(NamedTuple):
    dag: str = ""
    global_isel: str = ""
    named: Sequence[str] = ()  # The names in them that may be instructions, as in `AMDGPU::S_MOV_B32`.
    has_float_types: bool = False  # As in `GlobalISel`.
    global_isel_files: frozenset[str] = frozenset()  # The `.td` files that SelectionDAG doesn't read.


def find_selectors(directory: Path, target: str, disk: Disk, read: Read) -> Selectors:
    dag, global_isel = files = [_find(directory, target, stem, disk, read) for stem in SELECTOR_STEMS]
    text = b"".join(read(Path(file)) for file in files if file).decode(errors="replace")
    named = sorted(set(re.findall(rf"\b(?:{re.escape(target)}|TargetOpcode)::(\w+)", text)))
    return Selectors(dag, global_isel, named, bool(_FLOAT_TYPES.search(read(directory / "CMakeLists.txt"))))


def _find(directory: Path, target: str, stem: str, disk: Disk, read: Read) -> str:
    """The `.cpp` file into which the matcher that TableGen generates for this target is compiled, or ""."""
    generated = f'"{target}Gen{_GENERATED[stem]}.inc"'.encode()
    for place in (directory, directory / "GISel"):
        read(place / f"{target}{stem}.cpp")  # So that the cache notices a new one.
        for file in sorted(disk.listing(place)) if disk.is_dir(place) else ():
            if file.name.endswith(f"{stem}.cpp") and generated in read(file) + read(file.with_suffix(".h")):
                return os.path.normpath(file)
    return ""


@functools.lru_cache(maxsize=8)
def mentions(source: bytes) -> tuple[bytes, ...]:
    """All in a selector's file that loading depends on, so that most edits to it keep the cached rules."""
    return tuple(sorted(set(re.findall(rb'\b\w++::\w+|"\w+Gen\w+ISel.inc"', source))))
