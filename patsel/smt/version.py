"""The solver's version, for cache keys."""

import functools
import importlib.util
from pathlib import Path


@functools.cache
def solver_version() -> str:
    """Read from the name of Z3's wheel: importing Z3 or `importlib.metadata` would slow a cached run."""
    spec = importlib.util.find_spec("z3")
    if wheels := spec and spec.origin and sorted(Path(spec.origin).parents[1].glob("z3_solver-*")):
        return " ".join(wheel.name for wheel in wheels)
    from patsel.smt.solver import version

    return version()
