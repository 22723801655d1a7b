"""Which atomic updates of LLVM's IR are one instruction. `llc` expands the others to a loop or a branch."""

import re
from collections.abc import Mapping

from patsel.dag.ir.target import Update
from patsel.targets.amdgpu.memory.spaces import FLAT, GLOBAL, PRIVATE
from patsel.targets.amdgpu.subtargets import GENERATION, GFX12

_COARSE, _NOT_REMOTE = "!amdgpu.no.fine.grained.memory", "!amdgpu.no.remote.memory"
_OVER_PCIE = ("add", "xchg", "cmpxchg")
_NO_INSTRUCTION = ("nand", "fsub", "fminimum", "fmaximum")
_BITWISE = ("and", "or", "xor")  # These can update a part of a word.


def _excludes_private(update: Update) -> bool:
    bounds = [int(each) for each in re.findall(r"i32 (-?\d+)", update.metadata.get("!noalias.addrspace", ""))]
    return any(low <= PRIVATE < high for low, high in zip(bounds[::2], bounds[1::2], strict=False))


def obstacle(update: Update, in_kernel: bool, facts: Mapping[str, int]) -> str:
    """Why a processor with these facts has no one instruction for the update, or else an empty string."""
    operation = update.operation
    if operation in _NO_INSTRUCTION:
        return f"an atomic `{operation}` has no instruction, so it needs a loop"
    if update.bits < 32 and operation not in _BITWISE:
        return f"an atomic `{operation}` of {update.bits} bits has no instruction, so it needs a loop"
    # A lane's private memory doesn't exist yet when a kernel's arguments are made.
    may_be_private = update.space == FLAT and not (in_kernel and update.is_argument)
    if may_be_private and update.bits == 64 and not _excludes_private(update):
        return (
            "a flat atomic of 64 bits does nothing in private memory, so it needs a branch; "
            "if it can't be there, say so with `!noalias.addrspace`"
        )
    if update.space not in (FLAT, GLOBAL) or operation in _OVER_PCIE or _reaches_memory(update, facts):
        return ""
    return (
        f"an atomic `{operation}` may fail in fine-grained memory, so it needs a loop; "
        f"if it can't be there, say so with `{_COARSE}`"
    )


def _reaches_memory(update: Update, facts: Mapping[str, int]) -> bool:
    if _COARSE in update.metadata or facts["hasGFX1250Insts()"]:
        return True
    at_agent_scope = bool(facts["hasGFX940Insts()"]) or facts[GENERATION] >= GFX12
    if _NOT_REMOTE in update.metadata and (at_agent_scope or not update.operation.startswith("f")):
        return True
    return at_agent_scope and update.scope != "system"
