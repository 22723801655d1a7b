"""Seeded runs of real instructions on a few registers, so that nearly every one depends on a recent one."""

import contextlib
import random
import re
from collections import defaultdict
from functools import cache

from oracles.amdgpu.asm import assemblers
from patsel.dag.assembly import IllegalOperand
from patsel.targets.amdgpu import asm
from patsel.targets.amdgpu.asm.code import MachineInstr, Program, Register
from patsel.targets.amdgpu.asm.sources import WIDE_SHIFTS

# Instructions that particular hazards need. Each gets its own group, so that it is drawn often.
_RARE = "V_(READFIRST|DIV_[SF])|S_MOV_B32|STORE_DWORDX[34]|V_(ADDC|CNDMASK|ADD_CO)|V_(LSH.|ASHR)REV_.64"


@cache
def _groups(mcpu, wave64):
    isa, groups = assemblers.isa(mcpu, wave64), defaultdict(list)
    for name, real in isa.reals.items():
        # `dim` is left at 0, which needs an image instruction with one coordinate.
        if real.unit == "image" and (not re.search(r"_V\d_V1", name) or "MIP" in name):
            continue
        if real.unit not in ("cache", "control") and name != "V_NOP_e32" and real.wave in (0, isa.wave):
            rare = re.search(_RARE, name)
            groups[f"{real.unit} {rare[0][:6]}" if rare else real.unit].append(real)
    return list(groups.values())


def _operand(rng, isa, real, desc):
    if not desc.banks:
        fields = {"cpol": len(real.outputs) if "_ATOMIC_" in real.pseudo else 0, "dmask": 1, "waitvsrc": 1}
        region = desc.name == "gds" and real.mask("gds") and "M0" in real.implicit_uses
        return rng.randrange(2) if region else fields.get(desc.name, 0)
    if desc.constants and rng.random() < (0.5 if desc.name == "soffset" else 0.1):
        return 1
    if real.pseudo == "S_MOV_B32" and desc.name == "sdst" and rng.random() < 0.5:
        return "M0"
    if not desc.words and rng.random() < 0.3:
        return isa.vcc
    bank, size = rng.choice(desc.banks), isa.size(desc)
    room = 32 if real.unit == "matrix" else 8
    return Register(bank, rng.randrange(0, max(room - size, 0) + 1, isa.alignment_in(real, desc, bank)), size)


def _op(rng, isa, real):
    while True:
        operands = {desc.name: _operand(rng, isa, real, desc) for desc in real.all_operands}
        if real.tied:
            operands[real.tied] = operands[real.outputs[0].name]
        if real.pseudo.startswith("V_DIV_SCALE"):
            operands["src0"] = operands["src1"]  # llc's verifier demands it.
        # The register allocator never lets a wide result overlap a source.
        wide = real.pseudo.startswith((*WIDE_SHIFTS, "V_MAD_U64", "V_MAD_I64"))
        if wide and any(operands["vdst"].overlaps(operands[desc.name]) for desc in real.inputs):
            continue
        with contextlib.suppress(IllegalOperand):
            asm.line(isa, op := MachineInstr(real, operands, None))
            return op


def two_blocks(seed, mcpu, wave64=False):
    """Return two random blocks, each given its waits separately, and then concatenated.

    Every register is a root of the first, since the second may read any.
    """
    rng, isa = random.Random(f"{seed} {mcpu}"), assemblers.isa(mcpu, wave64)
    groups = rng.sample(_groups(mcpu, wave64), rng.randint(2, 4))
    roots = {"s": Register("s", 0, 32), "v": Register("v", 0, 32), "vcc": "VCC"}
    blocks = [[_op(rng, isa, rng.choice(rng.choice(groups))) for _ in range(size)] for size in (20, 4)]
    return [op for ops in blocks for op in asm.synchronized(isa, Program({}, ops, roots))]
