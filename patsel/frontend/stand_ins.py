"""Adds patsel's rules for the nodes that one of LLVM's back ends selects in C++."""

from collections.abc import Callable
from pathlib import Path

from msgspec import structs

from patsel.cache import Cache
from patsel.diagnostics import InputError, render
from patsel.files import DISK, LIBRARY
from patsel.frontend.load import Search, load_rules
from patsel.rules.model import RuleSet

_BY_TARGET = {"AMDGPU": LIBRARY / "stand-ins/AMDGPU.td"}


def with_stand_ins(path: Path, search: Search, cache: Cache, own: Callable[[Path], RuleSet]) -> RuleSet:
    """`own` loads the unit alone. That takes as long, so a back end's directory is known by its files."""
    target = next((name for name in _BY_TARGET if DISK.is_file(path / f"{name}ISelDAGToDAG.cpp")), None)
    if target is None:
        target = (rules := own(path)).target
        if target not in _BY_TARGET or not (rules.selector or rules.has_encodings):
            return rules
    extended: Search = {**search, "meanings": [*search["meanings"], _BY_TARGET[target]]}
    try:
        return load_rules(path, cache=cache, **extended)
    except InputError as error:
        rules = own(path)  # This raises if the fault is the unit's.
        message = f"left out the stand-ins for C++, which don't fit these files: {error.message}"
        return structs.replace(rules, messages=[*rules.messages, render("warning", message, error.span)])
