"""How the function that a DAG came from is called."""

from typing import NamedTuple


class Parameter(NamedTuple):
    """One parameter in LLVM's IR. A struct or an array has an `arg` for each scalar or vector in it."""

    text: str  # Its type and the attributes that decide how it is passed.
    args: tuple[str, ...]  # The ids of its nodes.
    in_register: bool = False  # It is `inreg`.
    # Its layout in memory, in bytes. `offsets` has one for each of `args`.
    size: int = 0
    align: int = 1
    offsets: tuple[int, ...] = ()


class Function(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    result: Parameter  # Its `args` name a root for each scalar or vector. One root may stand twice.
    convention: str = ""  # Such as "amdgpu_kernel". Empty for C's.
    linkage: str = ""  # With its visibility, as in "weak hidden".
    triple: str = ""
    attributes: tuple[tuple[str, str], ...] = ()  # Those that are strings, such as "target-cpu".
    implicit: tuple[tuple[str, str], ...] = ()  # Each intrinsic that reads a hidden argument, and its `arg`.
