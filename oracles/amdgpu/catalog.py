"""The ALU instructions that have a built-in meaning."""

import functools
import re
import subprocess

from oracles.amdgpu.pseudocode import manuals
from oracles.tools import tool
from patsel.rules.model import RuleSet
from patsel.targets.amdgpu import integer
from patsel.targets.amdgpu.floats import families, instructions
from patsel.targets.amdgpu.target import AMDGPU

TARGET = AMDGPU(RuleSet("AMDGPU", [], [], {}, {}, {}, (), {}, {}, {}, {}, {}, {}, {}, {}))

_FORMATS = ("F16", "BF16", "F32", "F64")
_TYPES = (*_FORMATS, "I16", "U16", "I32", "U32")

# No assembler knows these by LLVM's name.
_PSEUDO = (*integer.ALU, "V_CNDMASK_B64_PSEUDO", "FPTRUNC_ROUND_F16_F32_PSEUDO")


def candidates():
    """Return every name that has a meaning. Float meanings are generic, so some names are on no processor."""
    stems = [
        *instructions._SINGLE,
        *(f"{packed}{name}_{f}" for name in families.FAMILIES for f in _FORMATS for packed in ("", "PK_")),
        *(f"CVT_{to}_{source}" for to in _TYPES for source in _TYPES),
    ]
    names = {*_PSEUDO, *(unit + stem for stem in stems for unit in ("V_", "S_", "V_S_"))}
    return sorted(name for name in names if integer.AREA.instruction(name) or instructions.meaning(name))


def documented(name):
    """Return the manuals that have pseudocode for the instruction."""
    return [manual for manual in manuals.MANUALS if manuals.find(manual, name)]


@functools.cache
def real_instructions():
    """The candidates that a manual describes, or that LLVM's assembler knows for any processor."""
    names = candidates()
    command = [tool("llvm-mc-22"), "-triple=amdgcn", "-mcpu=gfx900"]
    errors = subprocess.run(command, input="\n".join(names).lower(), capture_output=True, text=True).stderr
    unknown = {names[int(line) - 1] for line in re.findall(r":(\d+):\d+: error: invalid instruction", errors)}
    return [name for name in names if name not in unknown or documented(name) or name in _PSEUDO]
