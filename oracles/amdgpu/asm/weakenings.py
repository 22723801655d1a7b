"""Weakens the waits and cache controls of correct code, to check that the comparisons with llc notice."""

import re

from oracles.amdgpu.asm import llc_model, llc_passes, waits
from patsel.targets.amdgpu import asm

_EDITS = {
    "glc": (r"(_load_.*) glc", r"\1"),
    "dlc": (r" dlc", ""),
    "SCOPE_SYS": ("SCOPE_SYS", "SCOPE_DEV"),
    "SCOPE_DEV": ("SCOPE_DEV", "SCOPE_SE"),
    "SCOPE_SE": (" scope:SCOPE_SE", ""),
}


def _edited(lines):
    """Yield each copy of `lines` with one cache bit, scope or cache control weakened, and its kind."""
    for index, line in enumerate(lines):
        edits = [(kind, re.sub(old, new, line.text)) for kind, (old, new) in _EDITS.items()]
        if waits.CACHE_CONTROL.match(line.text):
            edits.append((line.text.split()[0], "s_nop 0"))
        for kind, text in edits:
            if text != line.text:
                yield kind, [*lines[:index], line._replace(text=text), *lines[index + 1 :]]


def of_the_model(listings, wanted, mcpu):
    """Weaken each cache bit, scope and cache control in turn. Return (kind, noticed) for each."""
    return [
        (kind, bool(llc_model.differences(weakened, steps, mcpu)[0]))
        for lines, steps in zip(listings, wanted, strict=True)
        for kind, weakened in _edited(lines)
    ]


def _weakened(op):
    """Yield `op` with one wait count raised by 1, or a no-op shortened by 1. None means removed."""
    if op.real.pseudo in ("S_NOP", "V_NOP_e32"):
        yield op.real.mnemonic, op.with_fields(simm16=op.field("simm16") - 1) if op.field("simm16") else None
    elif op.real.unit in ("control", "direct"):
        counts = [name for name in op.operands if op.real.unit == "control" or name.startswith("wait")]
        for name in (name for name in counts if op.field(name) != op.real.mask(name)):
            weaker = op.with_fields(**{name: op.field(name) + 1})
            idle = op.real.unit == "control" and all(weaker.field(n) == op.real.mask(n) for n in counts)
            yield name, None if idle else weaker


def of_the_waits(isa, blocks, wanted=None, most=None):
    """Weaken each wait and no-op in turn, at most `most` of each kind. Return (kind, noticed) for each.

    With `wanted`, the blocks come from DAGs, and the memory model's comparison runs too.
    """
    mutants = {}
    for number, ops in enumerate(blocks):
        for index, op in enumerate(ops):
            for kind, weaker in _weakened(op):
                changed = [*ops[:index], *([weaker] if weaker else []), *ops[index + 1 :]]
                mutants.setdefault(kind, []).append((kind, number, changed))
    chosen = [mutant for each in mutants.values() for mutant in each[:most]]
    found = []
    added = llc_passes.missing(isa, [ops for _, _, ops in chosen])
    for (kind, number, ops), lacked in zip(chosen, added, strict=True):
        if wanted and not lacked:
            lines = [asm.line(isa, op) for op in ops]
            lacked = llc_model.differences(lines, wanted[number], isa.processor)[0]
        found.append((kind, bool(lacked)))
    return found
