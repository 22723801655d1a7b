"""Runs one instruction for one lane, from LLVM's operands to the bits that the manual defines.

The pseudocode leaves out source modifiers, op_sel and clamp, so they are implemented here from the manuals'
prose. It also has no denormal mode: denormals are preserved unless the `State` flushes them.
"""

import functools
import re
from collections import ChainMap
from typing import NamedTuple

from oracles.amdgpu.pseudocode import manuals
from oracles.amdgpu.pseudocode.interpreter import Interpreter
from oracles.amdgpu.pseudocode.reals import FORMATS, Real, width_of

NEG, ABS, OP_SEL, OP_SEL_HI = 1, 2, 4, 8
_SATURABLE = re.compile(
    r"V_(PK_)?((ADD|SUB|SUBREV)(_NC)?_[IU]\d+|MAD_[IU]16|M\w\w_[IU]32_[IU]\d+|DOT.*|M?SAD.*)"
)


class Undocumented(Exception):
    """The manual doesn't say what happens."""


class Bits(NamedTuple):
    value: int
    known: int  # A mask of the bits that the manual defines.
    format: str = ""  # The format of its elements, if they are floats.


class State(NamedTuple):
    lane: int = 0
    ieee: bool = True
    flag: int = 0  # SCC, or this lane's bit of VCC in an encoding with no operand for it.
    flushes: tuple[str, ...] = ()  # The formats whose denormals the mode flushes.
    corrected: bool = False  # Whether the steps of a division have `manuals.CORRECTIONS`.


class Shape(NamedTuple):
    types: list[str]  # The type of each source, or of its elements.
    format: str
    packed: bool
    mixed: bool
    accumulates: bool  # Its last source is tied to its result.
    takes_mask: bool


@functools.cache
def shape(manual, name):
    """What the pseudocode shows of an instruction's operands. `name` is the manual's."""
    text, mixed = manuals.texts(manual)[name], "_MIX" in name
    uses = [re.search(rf"\bS{index}\b(?:\[[^]]*\])?(?:\.(\w+))?", text) for index in range(3)]
    types = ["f32"] * 3 if mixed else [use[1] or "b32" for use in uses if use]
    types = types or [name.rpartition("_")[2].lower()] * 2  # A compare that is always true, or never.
    accumulates = bool(re.search(r"MAC_|DOT\dC", name))
    if accumulates:
        types = [*types[:2], "i32" if "DOT" in name else types[0]]
    result = re.search(r"(?:D0|tmp)(?:\[[^]]*\])?\.(b?f\d+)", text)
    packed = name.startswith(("V_PK_", "V_DOT")) and not accumulates
    takes_mask = bool(re.search(r"VCC.u64\[laneId\](?! =)", text))
    return Shape(types, result[1] if result else "", packed, mixed, accumulates, takes_mask)


def _signed(bits, width, negate, absolute=False):
    sign = 1 << (width - 1)
    return bits & ~(sign * bool(absolute)) ^ sign * bool(negate)


def _packed_source(name, index, type, bits, modifiers):
    if name.startswith("V_DOT") and (index == 2 or "DOT2" not in name):
        if modifiers & ~(NEG * ("_IU" in name and index < 2)) != OP_SEL_HI:
            raise Undocumented
        return bits
    if modifiers & (NEG | ABS) and type not in FORMATS:
        raise Undocumented
    width = 32 if type == "f32" else 16
    low, high = (bits >> width * bool(modifiers & bit) & (1 << width) - 1 for bit in (OP_SEL, OP_SEL_HI))
    return _signed(high, width, modifiers & ABS) << width | _signed(low, width, modifiers & NEG)


def _source(name, form, index, bits, modifiers):
    type = form.types[index]
    if form.packed:
        return _packed_source(name, index, type, bits, modifiers)
    if form.mixed:
        top = 16 if modifiers & (OP_SEL | OP_SEL_HI) == OP_SEL_HI else 32
        return _signed(bits, top, modifiers & NEG, modifiers & ABS)
    width = int(re.sub(r"\D", "", type))
    if modifiers & (NEG | ABS) and type not in FORMATS and "CNDMASK" not in name:
        raise Undocumented
    if modifiers & OP_SEL:
        if width != 16 and not (index == 1 and name == "V_CMP_CLASS_F16"):
            raise Undocumented
        bits >>= 16
    if modifiers & OP_SEL_HI and index:
        raise Undocumented
    return _signed(bits, width, modifiers & NEG, modifiers & ABS)


def element_offsets(bits):
    """Return the bit offset of each float element that is fully defined."""
    width = width_of(bits.format) if bits.format else 0
    mask = (1 << width) - 1
    return [low for low in range(0, 64, width) if bits.known >> low & mask == mask] if width else []


def _clamped(result):
    value = result.value
    for low in element_offsets(result):
        old = Real.from_bits(result.format, result.value >> low)
        if old.nan or (old.negative and not old.size):
            raise Undocumented
        value += (Real.of(old.format, max(0, min(1, old.number))).bits - old.bits) << low
    return result._replace(value=value)


def execute(manual, instruction, operands, state):
    """Run an instruction, with LLVM's names for it and its operands. Return its D0, mask and SCC."""
    name = manuals.find(manual, instruction)
    if name is None or operands.get("omod"):
        raise Undocumented
    # The CDNA manual calls instructions that only RDNA 4's defines.
    form, texts = shape(manual, name), ChainMap(manuals.texts(manual), manuals.texts("rdna4"))
    clamp = bool(operands.get("clamp")) and "_CMP_" not in name
    if clamp and not form.format and not _SATURABLE.fullmatch(name):
        raise Undocumented
    default = OP_SEL_HI * form.packed
    modifiers = [operands.get(f"src{index}_modifiers", default) for index in range(len(form.types))]
    sources = [_source(name, form, i, operands[f"src{i}"], each) for i, each in enumerate(modifiers)]
    table = operands.get("bitop3", 0)
    names = {
        **{f"S{index}": bits for index, bits in enumerate(sources)},
        "INST.NEG": table & 7,
        "INST.ABS": table >> 3 & 7,
        "INST.OMOD": table >> 6,
        **{
            field: sum(bool(each & bit) << index for index, each in enumerate(modifiers))
            for field, bit in (("NEG", NEG), ("OPSEL", OP_SEL), ("OPSEL_HI", OP_SEL_HI))
        },
        "S": dict(enumerate(sources)),
        "D0": sources[2] if form.accumulates else operands.get("vdst_in", 0),
        "SCC": state.flag,
        "VCC": operands["src2"] if len(sources) < 3 and "src2" in operands else state.flag << state.lane,
        "laneId": state.lane,
        "WAVE_MODE.IEEE": state.ieee,
    }
    try:
        reading = manuals.reading(name, clamp and not form.format, state.flushes)
        text = manuals.corrected(manual, name) if state.corrected else texts[name]
        run = Interpreter(texts, names, reading).run(text)
    except NotImplementedError as error:
        raise Undocumented from error
    high = not form.packed and not form.mixed and modifiers[0] & OP_SEL_HI
    return _results(name, form, run, state.lane, clamp, high, "vdst_in" in operands)


def _results(name, form, run, lane, clamp, high, tied):
    found = {}
    if "SCC" in run.written:
        found["SCC"] = Bits(int(run.names["SCC"]), 1)
    if "VCC" in run.written or "D1" in run.written:
        found["mask"] = Bits(run.names["D1"] << lane if "D1" in run.written else run.names["VCC"], 1 << lane)
    if destination := next((each for each in ("D0", "D") if each in run.written), None):
        result = Bits(run.names[destination], run.written[destination], form.format)
        if high and result.known != 0xFFFF:
            raise Undocumented
        if high:
            result = Bits(result.value << 16, result.known << 16, form.format)
        if clamp:
            result = _clamped(result)
        found["mask" if "_CMP_" in name else "D0"] = (
            result._replace(known=0xFFFFFFFF) if tied and form.mixed else result
        )
    return found
