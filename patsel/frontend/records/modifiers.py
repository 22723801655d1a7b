"""AMDGPU's names for a vector instruction's modifiers and encodings, which a bare operation leaves out."""

import itertools
import re
from collections.abc import Iterator

from patsel.rules.model import Operand

_MODIFIER = re.compile(r"src\d_modifiers|clamp|omod|op_sel|op_sel_hi|neg_lo|neg_hi|vdst_in")
_FORMS, _ENCODINGS = ("", "_t16", "_fake16"), ("", "_e32", "_e64")
_SUFFIX = re.compile(f"({'|'.join(_FORMS)})({'|'.join(_ENCODINGS)})$")


def bare_inputs(target: str, instruction: str, inputs: tuple[Operand, ...]) -> tuple[str, ...]:
    """The inputs that aren't modifiers. Empty for an instruction that has no bare operation."""
    if target != "AMDGPU" or not instruction.startswith("V_") or "src0" not in (each.name for each in inputs):
        return ()
    return tuple(each.name for each in inputs if not _MODIFIER.fullmatch(each.name))


def encodings(instruction: str) -> Iterator[str]:
    """The names that the other encodings of an instruction would have."""
    stem = _SUFFIX.sub("", instruction, count=1)
    names = (stem + "".join(suffixes) for suffixes in itertools.product(_FORMS, _ENCODINGS))
    return (name for name in names if name != instruction)
