"""An instruction as text."""

import re
import struct
from collections.abc import Sequence
from functools import cache

from patsel.targets.amdgpu.asm import sources
from patsel.targets.amdgpu.asm.code import MachineInstr, Register
from patsel.targets.amdgpu.asm.isa import Isa, Real, RealOperand
from patsel.targets.amdgpu.asm.modifiers import GATHERED, gathered
from patsel.targets.amdgpu.halves import ABS, NEG
from patsel.targets.amdgpu.subtargets import GFX12

_NAME = re.compile(r"\$(\w+)")
_FLAGS = ("clamp", "gds", "unorm", "da")
_KEYS = {
    **{name: name for name in ("offset", "offset0", "offset1")},
    **dict.fromkeys(("index_key_8bit", "index_key_16bit"), "index_key"),
}
_WAITS = {"WaitVDST": "wait_vdst", "WaitVAVDst": "wait_va_vdst", "WaitVMVSrc": "wait_vm_vsrc"}
_COUNTS = {"WaitCount": "", "DepCount": "depctr_"}
_SCALES = ("", "mul:2", "mul:4", "div:2")
_DIMENSIONS = ("1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY")
_CACHE_BITS = {"glc": 1, "slc": 2, "dlc": 4, "scc": 16}
# gfx12's temporal hints and scopes, by number. An empty name marks an unused number.
_HINTS = {
    "LOAD": ("RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", ""),
    "STORE": ("RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"),
    "ATOMIC": ("RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT", ""),
}
_SCOPES = ("CU", "SE", "DEV", "SYS")


class Syntax:
    """How one instruction is written. A template is left out if it names an operand that is lacking."""

    def __init__(self, isa: Isa, real: Real) -> None:
        self._isa, self._mnemonic = isa, real.mnemonic
        holes = {"immediate": "{immediate:#x}"}  # What each name becomes in a format string.
        for name, registers in (("vcc_out", real.implicit_defs), ("vcc_in", real.implicit_uses)):
            holes |= {name: isa.vcc.lower()} if "VCC" in registers else {}
        holes |= {desc.name: f"{{{number}}}" for number, desc in enumerate(real.all_operands)}
        self._format, self._spelled = _format(real.operands, real.modifiers, tuple(holes.items()))

    def operand(self, op: MachineInstr, desc: RealOperand) -> str:
        if desc.name not in self._spelled:
            return ""
        return _source(self._isa, op, desc) if desc.banks else _field(self._isa, op, desc)

    def statement(self, texts: Sequence[str], encoding: bytes) -> str:
        """`texts` are those of all its operands."""
        immediate = int.from_bytes(encoding[:2], "little")
        operands, modifiers = self._format.format(*texts, immediate=immediate).split("\t")
        listed = ", ".join(filter(None, operands.split("\n")))
        return " ".join(filter(None, [self._mnemonic, listed, *modifiers.split("\n")]))


@cache
def _format(
    operands: tuple[str, ...], modifiers: tuple[str, ...], holes: tuple[tuple[str, str], ...]
) -> tuple[str, set[str]]:
    """One format string, and the names in it. A tab parts the two lists, and a line break their items."""
    hole = dict(holes)
    usable = ([t for t in each if hole.keys() >= {*_NAME.findall(t)}] for each in (operands, modifiers))
    text = "\t".join(map("\n".join, usable)).replace("{", "{{").replace("}", "}}")
    return _NAME.sub(lambda match: hole[match[1]], text), {*_NAME.findall(text)}


def _source(isa: Isa, op: MachineInstr, desc: RealOperand) -> str:
    operand = op.operands[desc.name]
    modifiers = 0 if "neg_lo" in op.operands else op.field(f"{desc.name}_modifiers")
    if isinstance(operand, Register):
        text = str(operand)
    elif not isinstance(operand, int):
        text = str(operand).lower().removeprefix("sgpr_")
    elif short := sources.inline(desc, operand):
        text = short[1]
    elif modifiers and desc.words == 2:
        text = re.sub("0+p", "0p", struct.unpack(">d", operand.to_bytes(8))[0].hex())
    else:
        text = f"{sources.literal(desc, operand):#x}"
    if modifiers >> ABS & 1:
        text = f"|{text}|"
    if modifiers >> NEG & 1:
        # A minus before a number would be parsed as the number's sign.
        text = f"neg({text})" if isinstance(operand, int) else f"-{text}"
    return text


def _field(isa: Isa, op: MachineInstr, desc: RealOperand) -> str:
    name = desc.name
    value = op.field(name)
    if name in GATHERED:
        bits = gathered(op, name)
        usual = name == "op_sel_hi" and op.real.pseudo.startswith("V_PK_")
        return f"{name}:[{','.join(map(str, bits))}]" if any(bit != usual for bit in bits) else ""
    if desc.record.startswith("SMEMOffset"):
        return f"{'offset:' * desc.record.endswith('Mod')}{value:#x}"
    if desc.record == "Swizzle":
        return f"offset:{value & 0xFFFF:#x}"
    if desc.record in _WAITS:
        return f"{_WAITS[desc.record]}:{value}"
    if desc.record in _COUNTS:
        return f"{_COUNTS[desc.record]}{name}({value})" if value != op.real.mask(name) else ""
    if name in _FLAGS or name in _KEYS:
        return "" if not value else name if name in _FLAGS else f"{_KEYS[name]}:{value}"
    match name:
        case "cpol" if isa.level >= GFX12:
            return _temporal(op, value)
        case "cpol":
            return " ".join(word for word, bit in _CACHE_BITS.items() if value & bit)
        case "scope":
            return _scope(value)
        case "simm16":
            return str(value)
        case "omod":
            return _SCALES[value]
        case "dim":
            return f"dim:SQ_RSRC_IMG_{_DIMENSIONS[value]}"
        case "attr":
            return f"attr{value}"
        case "attrchan":
            return f".{'xyzw'[value]}"
    return f"{name}:{value:#x}"


def _temporal(op: MachineInstr, value: int) -> str:
    kind = next(kind for kind in _HINTS if f"_{kind}_" in op.real.pseudo)
    number, scope = value & 7, value >> 3
    hint = _HINTS[kind][number]
    if (number, scope) == (3, 3):
        hint = "" if kind == "ATOMIC" else "BYPASS"
    if not hint:
        raise op.breach("cpol", f"is {value}, but the assembler has no name for that hint and scope")
    return " ".join(filter(None, [f"th:TH_{kind}_{hint}" if number else "", _scope(scope)]))


def _scope(number: int) -> str:
    return f"scope:SCOPE_{_SCOPES[number]}" if number else ""
