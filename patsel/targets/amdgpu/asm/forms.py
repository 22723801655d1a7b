"""The encodings in which one operation can be written."""

import re
from collections.abc import Iterator, Mapping
from typing import TypeVar

from patsel.targets.amdgpu.asm.isa import Isa, Real
from patsel.targets.amdgpu.subtargets import GFX10

_Input = TypeVar("_Input")

_COMMUTES = re.compile(r"V_(AND|OR|XN?OR|ADD|MUL|MIN|MAX)_\w+")
_SUBTRACTS = re.compile(r"V_SUB(REV)?(_\w+)")


def swapped(opcode: str) -> str | None:
    """The short form that gives the same result from the two sources in the other order."""
    if match := _SUBTRACTS.fullmatch(opcode):
        return f"V_SUB{'' if match[1] else 'REV'}{match[2]}"
    return opcode if _COMMUTES.fullmatch(opcode) else None


def forms(
    isa: Isa, real: Real, inputs: Mapping[str, _Input], may_write_vcc: bool = False
) -> Iterator[tuple[Real, Mapping[str, _Input]]]:
    """`real`, and then on gfx9 its short forms, which alone have room for a literal."""
    yield real, inputs
    short = isa.reals.get(real.pseudo.removesuffix("_e64") + "_e32")
    if isa.level >= GFX10 or short is None or short.implicit_uses != real.implicit_uses:
        return
    names = {desc.name for desc in short.inputs}
    if any(given != 0 for name, given in inputs.items() if name not in names):
        return
    if len(short.outputs) != len(real.outputs) and not may_write_vcc:
        return
    yield short, inputs
    if "src1" in names and (other := isa.reals.get(swapped(short.pseudo) or "")):
        yield other, {**inputs, "src0": inputs["src1"], "src1": inputs["src0"]}
