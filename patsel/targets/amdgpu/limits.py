"""The immediates that each operand allows. Operands have LLVM's names, so this covers LLVM's files too."""

import functools
import re

from patsel.rules.model import Instruction, Operand
from patsel.semantics.legality import Facts, ImmediateOrigin
from patsel.semantics.limits import Limit, between, of_field, one_of, within
from patsel.targets.amdgpu.halves import ABS, NEG, OP_SEL_HI
from patsel.targets.amdgpu.operands import INLINE_FLOATS
from patsel.targets.amdgpu.subtargets import GENERATION, GFX8, GFX9, GFX10, GFX12
from patsel.targets.amdgpu.uninterpreted import image
from patsel.terms import Term, any_of

_FIELD_BITS = {
    **dict.fromkeys(("clamp", "gds", "swz", "waitvsrc", "index_key_16bit", "index_key_32bit"), 1),
    **dict.fromkeys(("unorm", "r128", "a16", "tfe", "lwe", "da", "d16"), 1),
    **dict.fromkeys(("omod", "attrchan", "index_key_8bit"), 2),
    "dim": 3,
    "waitvdst": 4,
    "cpol": 5,
    "attr": 6,
    "offset0": 8,
    "offset1": 8,
}
_ENCODED_BITS = {
    **dict.fromkeys(("bound_ctrl", "vm", "compr", "high"), 1),
    **dict.fromkeys(("cbsz", "blgp", "waitexp", "op_sel_hi", "src0_sel", "src1_sel", "dst_sel"), 3),
    **dict.fromkeys(("abid", "op_sel", "row_mask", "bank_mask", "en"), 4),
    "byte_sel": 2,
    "tgt": 6,
    "format": 7,
    "dpp_ctrl": 9,
}
_CACHE_BITS_GFX10 = within(0b111, "a mask of GLC, SLC and DLC")
_CACHE_BITS_GFX90A = within(0b10011, "a mask of GLC, SLC and SCC")
_CACHE_BITS_GFX1250 = within(0b1000_0011_1111, "a mask of TH, SCOPE, NV and SCAL")
_NO_GDS = between(0, 0)._replace(words="0, since the processor has no GDS")
_WORD = between(-(1 << 31), (1 << 32) - 1)._replace(words="a number of 32 bits")
_MATRIX = re.compile("V_S?WMMA")
_SOURCE = re.compile("[SV]Src_")


def limit(instruction: Instruction, operand: Operand, bits: int, facts: Facts) -> Limit | None:
    """The values that the operand can hold. `bits` is the size of its registers, or 0."""
    name, level = operand.name, facts.get(GENERATION, 0)
    if operand.register_class:
        if bits == 64 and facts.get("has64BitLiterals()") and not instruction.name.endswith("_e64"):
            return None
        return _source(instruction.name, operand.record, bits)
    if name in ("dmask", "dim") and (match := image.NAME.fullmatch(instruction.name)):
        if name == "dmask":
            return _channels(int(match[2]), match[1].startswith("ATOMIC"))
        return _dimensions(int(match[3]) - match[1].endswith("_MIP"))
    if name == "cpol" and facts.get("hasGFX1250Insts()"):
        return _CACHE_BITS_GFX1250
    if name == "gds" and not facts.get("hasGDS()", 1):
        return _NO_GDS
    if name in _FIELD_BITS:
        return of_field(_FIELD_BITS[name])
    if name == "offset":
        return _offset(instruction.name, level)
    if name in ("neg_lo", "neg_hi") or name.endswith("_modifiers"):
        return _signs(instruction, name)
    return None


def of_encoding(
    instruction: Instruction, operand: Operand, origin: ImmediateOrigin, facts: Facts
) -> Limit | None:
    """Further limits on an immediate that a rule computes. An intrinsic's arguments are its caller's duty."""
    name = operand.name
    if operand.register_class or origin.is_argument:
        return None
    if name == "cpol" and origin.is_constant and (level := facts[GENERATION]) < GFX12:
        if level >= GFX10:
            return _CACHE_BITS_GFX10
        return _CACHE_BITS_GFX90A if facts.get("hasGFX90AInsts()") else of_field(2)
    if name == "simm16":
        return between(-(1 << 15), 0xFFFF)
    if name.endswith("_modifiers") and not _MATRIX.match(instruction.name):
        return of_field(5)
    return of_field(_ENCODED_BITS[name]) if name in _ENCODED_BITS else None


@functools.cache
def _source(opcode: str, record: str, bits: int) -> Limit | None:
    if bits == 32:
        return _WORD
    if bits != 64 or not _SOURCE.match(record) or opcode.endswith("_PSEUDO"):
        return None
    # A literal has 32 bits: a double's upper half, or an integer that the instruction extends.
    if record.endswith("f64"):
        literal = Limit("a double whose low 32 bits are 0", lambda value: value.zext(32).eq(0))
    else:
        literal = _WORD

    def holds(value: Term) -> Term:
        return literal.holds(value) | between(-16, 64).holds(value) | any_of(map(value.eq, INLINE_FLOATS[64]))

    return Limit(f"an inline constant, or {literal.words}", holds)


def _offset(opcode: str, level: int) -> Limit | None:
    unit = opcode.partition("_")[0]
    if unit == "DS":
        # These offsets are bit patterns, which LLVM writes as an i16.
        return between(-(1 << 15), 0xFFFF) if re.search("SWIZZLE|GWS|ORDERED", opcode) else of_field(16)
    if unit in ("FLAT", "GLOBAL", "SCRATCH"):
        if level < GFX9:
            return between(0, 0)
        bits = 24 if level >= GFX12 else 12 if level == GFX10 else 13
        return of_field(bits - 1) if unit == "FLAT" and level < GFX12 else of_field(bits, signed=True)
    if unit in ("BUFFER", "TBUFFER"):
        return of_field(23 if level >= GFX12 else 12)
    if not opcode.startswith(("S_LOAD_", "S_BUFFER_LOAD_")):
        return None
    if level < GFX8:  # The offset counts dwords. gfx7 also has a form with a literal.
        return _WORD if opcode.endswith("_ci") else of_field(8)
    bits = 24 if level >= GFX12 else 21
    signed = level >= GFX9 and opcode.startswith("S_LOAD_")
    return of_field(bits, signed=True) if signed else of_field(bits - 1)


def _channels(registers: int, atomic: bool) -> Limit:
    if atomic:
        return between((1 << registers) - 1, (1 << registers) - 1)
    masks = [mask for mask in range(16) if mask.bit_count() == registers]
    return one_of(masks, f"a mask of {registers} of the 4 channels, one for each register of data")


def _dimensions(coordinates: int) -> Limit:
    fitting = [number for number, count in enumerate(image.DIMENSIONS.values()) if count == coordinates]
    return one_of(fitting, f"that of an image with as many coordinates as its address has, {coordinates}")


def _signs(instruction: Instruction, name: str) -> Limit | None:
    """The negation bits that a matrix multiply allows: only those for which it has an operand."""
    if not _MATRIX.match(instruction.name):
        return None
    names = {each.name for each in instruction.inputs}
    if name.startswith("neg_"):
        sources = [index for index in range(3) if f"src{index}_modifiers" in names]
        allowed = sum(1 << index for index in sources)
        words = f"a mask with bits only for {' and '.join(f'src{index}' for index in sources)}"
    elif "SWMMAC" in instruction.name:
        signs = {each: bit for each, bit in (("neg_lo", NEG), ("neg_hi", ABS)) if each in names}
        allowed = sum(1 << bit for bit in (*signs.values(), OP_SEL_HI))
        words = f"8, plus only {' and '.join(f'{1 << bit} for {each}' for each, bit in signs.items())}"
    else:
        return None
    return within(allowed, words)
