"""Finds a target in an LLVM checkout."""

import shutil
import subprocess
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


def scratch_checkout(file: Path, scratch: Path) -> Path:
    """Commit a target's files and those that it includes to a new repository. Return its directory there."""
    llvm = file.parents[3]
    own = (path for path in file.parent.rglob("*") if path.suffix in (".td", ".cpp", ".h", ".txt"))
    for path in (*llvm.glob("include/**/*.td"), *llvm.glob(f"include/**/*{file.parent.name}*.h"), *own):
        (copy := scratch / "llvm" / path.relative_to(llvm)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    git = ["git", "-C", str(scratch), "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in ("init -q", "add llvm", "commit -q -m first"):
        subprocess.run([*git, *words.split()], check=True)
    return scratch / "llvm" / file.parent.relative_to(llvm)


def tblgen_command(tblgen: str, file: Path) -> list[str]:
    includes = (file.parent, file.parents[3] / "include", file.parents[1])
    return [tblgen, "-gen-dag-isel", *(f"-I{directory}" for directory in includes), str(file)]
