"""The solvers' versions, for cache keys."""

import functools
import importlib.util
import os


@functools.cache
def solver_version() -> str:
    """From the names of their wheels, since importing them or `importlib.metadata` is slow."""
    specs = filter(None, map(importlib.util.find_spec, ("z3", "bitwuzla")))
    return " ".join(_installed(spec.name, spec.origin or "") for spec in specs)


def _installed(name: str, origin: str) -> str:
    packages = os.path.dirname(os.path.dirname(origin) if origin.endswith("__init__.py") else origin)
    wheels = sorted(each for each in os.listdir(packages) if each.startswith(name) and "-info" in each)
    return " ".join(wheels) or str(os.stat(origin).st_mtime)
