"""A back end laid out as LLVM's AMDGPU is, made of the library's target and two small selectors."""

import shutil

from oracles.tools import ROOT


def write_back_end(directory, files):
    """`files` has the text of each file of rules, by its name."""
    shutil.copytree(ROOT / "patterns/amdgpu", directory / "amdgpu")
    shutil.copytree(ROOT / "tests/backend/AMDGPU", directory, dirs_exist_ok=True)
    for name, text in files.items():
        (directory / name).write_text(text)
    includes = "".join(f'include "{name}"\n' for name in files)
    # The address patterns ask a subtarget, which these selectors don't have.
    root = (ROOT / "patterns/AMDGPU.td").read_text().replace('include "amdgpu/addressing.td"\n', "")
    (directory / "AMDGPU.td").write_text(root + includes)
