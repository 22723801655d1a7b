"""Finds the C++ file that selects with a target's rules, and the records that this file names."""

import re
from collections.abc import Callable
from pathlib import Path

from patsel.files import Disk

SELECTOR_STEM = "ISelDAGToDAG"
Read = Callable[[Path], bytes]  # Returns b"" for a missing file.


def find_selector(directory: Path, target: str, disk: Disk, read: Read) -> Path | None:
    """The `.cpp` file into which the matcher that TableGen generates for this target is compiled."""
    generated = f'"{target}GenDAGISel.inc"'.encode()
    candidates = sorted(
        file for file in disk.listing(directory) if file.name.endswith(f"{SELECTOR_STEM}.cpp")
    )
    return next((each for each in candidates if generated in read(each) + read(each.with_suffix(".h"))), None)


def mentions(source: bytes) -> list[bytes]:
    """All in a selector's file that loading depends on, so that most edits to it keep the cached rules."""
    return sorted(set(re.findall(rb'\b\w+::\w+|"\w+GenDAGISel.inc"', source)))


def named_records(source: bytes, target: str) -> list[str]:
    """The names that may be instructions, as in `AMDGPU::S_MOV_B32`."""
    text = source.decode(errors="replace")
    return sorted(set(re.findall(rf"\b(?:{re.escape(target)}|TargetOpcode)::(\w+)", text)))
