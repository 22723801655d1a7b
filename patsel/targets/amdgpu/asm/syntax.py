"""An instruction as text."""

import re
import struct
from functools import cache

from patsel.targets.amdgpu.asm import sources
from patsel.targets.amdgpu.asm.code import MachineInstr, Register
from patsel.targets.amdgpu.asm.encode import encode
from patsel.targets.amdgpu.asm.isa import Isa, RealOperand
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


def statement(isa: Isa, op: MachineInstr) -> str:
    real, named = op.real, op.real.named

    def spelled(name: str) -> str:
        if name == "immediate":
            return hex(int.from_bytes(encode(isa, op)[:2], "little"))
        if desc := named.get(name):
            return _source(isa, op, desc) if desc.banks else _field(isa, op, desc)
        return isa.vcc.lower()

    given = (*named, "VCC" in real.implicit_defs and "vcc_out", "VCC" in real.implicit_uses and "vcc_in")
    operands, modifiers = (
        [text for form, names in templates if (text := form % tuple(map(spelled, names)))]
        for templates in _usable(real.operands, real.modifiers, given)
    )
    return " ".join(filter(None, [real.mnemonic, ", ".join(operands), *modifiers]))


@cache
def _usable(
    operands: tuple[str, ...], modifiers: tuple[str, ...], given: tuple[object, ...]
) -> list[list[tuple[str, list[str]]]]:
    """Of each list of templates, those that name only what is given: a format string, and its names."""
    return [
        [
            (_NAME.sub("%s", each.replace("%", "%%")), names)
            for each in templates
            if {*given, "immediate"}.issuperset(names := _NAME.findall(each))
        ]
        for templates in (operands, modifiers)
    ]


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
