"""Finds a target in an LLVM checkout."""

import sys
from pathlib import Path


def target_file(tree: Path, name: str) -> Path:
    """Return the root `.td` file of a target, which is named after that file: AMDGPU, R600, PPC.

    `tree` is a checkout or its `llvm` directory.
    """
    llvm = tree / "llvm" if (tree / "llvm/lib/Target").is_dir() else tree
    found = sorted(llvm.glob(f"lib/Target/*/{name}.td"))
    if not found:
        sys.exit(f"error: {llvm} has no lib/Target/*/{name}.td")
    return found[0]


def tblgen_command(tblgen: str, file: Path) -> list[str]:
    includes = (file.parent, file.parents[3] / "include", file.parents[1])
    return [tblgen, "-gen-dag-isel", *(f"-I{directory}" for directory in includes), str(file)]
