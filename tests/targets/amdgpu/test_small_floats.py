"""The conversions of small floats and the float dot products, against the pseudocode of AMD's manuals."""

import random
import re

import pytest

from oracles.amdgpu import values
from oracles.amdgpu.catalog import TARGET
from oracles.amdgpu.pseudocode import manuals, small
from oracles.amdgpu.pseudocode.interpreter import Interpreter, Reading
from oracles.amdgpu.pseudocode.reals import FORMATS, Real, width_of
from patsel.diagnostics import Span
from patsel.rules.model import Instruction, Operand
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.registers import Execution, Immediate, Register
from patsel.targets.amdgpu.subtargets import GENERATION, GFX9, GFX12
from patsel.terms import Program, const, var

# Each processor's manual, its subtarget facts, and whether its 8-bit formats are FNUZ.
PROCESSORS = {
    "gfx942": ("cdna", {GENERATION: GFX9}, True),
    "gfx950": ("cdna", {GENERATION: GFX9, "hasGFX950Insts()": 1}, False),
    "gfx1200": ("rdna4", {GENERATION: GFX12}, False),
}
# Leaves out the unscaled stochastic conversions, whose pseudocode adds the seed without a carry and then
# rounds to nearest.
CONVERTS = re.compile(r"V_CVT_(?!SR_[BF][FP]8)(\w*[BF][FP][468]\w*|SR_B?F16_F32)")
CASES = [
    (processor, name)
    for processor, (manual, _, fnuz) in PROCESSORS.items()
    for name in manuals.texts(manual)
    if CONVERTS.fullmatch(name) and not (fnuz and re.search("SCALE|SR_", name))
]
_SPELLINGS = {
    r"VGPR\[laneId\]\[SRC0.u32\]": "S0",
    r"VGPR\[laneId\]\[VDST.u32\]": "D0",
    r"\.[bf][fp]([468])\b": r".b\1",
    r"v_prng_b32\(randomVal.b32\)": "0",
}


def meaning(processor, name, fields):
    sources = {key: var(key, 1024) for key in ("src0", "src1", "src2", "vdst_in")}
    context = ProofContext(Machine(processor, PROCESSORS[processor][1]))
    operands = {key: Register(context, key, term) for key, term in sources.items()}
    operands |= {key: Immediate(const(value, 32)) for key, value in fields.items()}
    inputs = tuple(Operand(key, "") for key in operands)
    instruction = Instruction(name, Span("", 0), (Operand("vdst", ""),), inputs)
    run = Execution(Effects(World(context)), TARGET.rules, instruction, [*operands.values()])
    (result,) = TARGET.meanings.instruction(name)(run)
    return result


def ours(term, operands, fills=(0, -1)):
    program = Program([term])
    return {program.run({v.name: operands.get(v.name, fill) for v in program.variables})[0] for fill in fills}


def theirs(processor, name, operands, **names):
    manual, _, fnuz = PROCESSORS[processor]
    text = manuals.texts(manual)[name]
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    names |= {f"S{n}": operands[f"src{n}"] for n in range(3)} | {"D0": operands["vdst_in"], "FNUZ": fnuz}
    names |= {"BYTE1": 1, "BYTE2": 2, "BYTE3": 3, "WORD1": 5}
    return Interpreter({}, names, Reading()).run(text).names["D0"]


def selections(processor, name):
    """LLVM's operands, and the pseudocode's names, for each way to pick a part."""
    text = manuals.texts(PROCESSORS[processor][0])[name]
    if "SDWA" in text:
        return [({"src0_sel": n}, {"SDWA_SRC0_SEL": n}) for n in ((4, 5) if "_PK_" in name else range(4))]
    if re.fullmatch("V_CVT_F32_...", name):  # LLVM's encoder reverses the two bits.
        return [({"byte_sel": n}, {"OPSEL": n >> 1 | n % 2 * 2}) for n in range(4)]
    spans = re.findall(r"OPSEL\[(\d)(?: : (\d))?\]", text)
    used = sum({1 << int(bit) for span in spans for bit in span if bit})
    return [
        (
            {f"src{i}_modifiers": (n >> i & 1) * 4 + (n & 8) * (i == 0) for i in range(3)},
            {"OPSEL": n},
        )
        for n in range(16)
        if not n & ~used
    ]


def operands_of(rng, processor, name):
    """Return random operands that are mostly in range, and often ties or exact values."""
    to, source = name.lower().split("_")[-2:]
    shift = rng.randint(-3, 3) * ("SCALE" in name)
    scale = rng.getrandbits(32) & ~(255 << 23) | (127 + shift) << 23

    def element():
        if to not in small.WIDTHS:
            return values.real(rng, "f32") & -1 << 16
        numbers = [n for n in small.table(to, PROCESSORS[processor][2]) if abs(n) < 1e9]
        a, b = (rng.choice(numbers) for _ in range(2))
        number = a if "SR_" in name else rng.choice((a, (a + b) / 2, a * rng.random()))
        value = Real.of(source, number * 2.0**shift).rounded(source)
        return value.flushed().bits if value.finite else 0

    def source_bits():
        if source not in FORMATS:
            return rng.getrandbits(192)
        return sum(element() << low for low in range(0, 32 * width_of(source), width_of(source)))

    place = re.search(r"exponent\(S(\d)", manuals.texts(PROCESSORS[processor][0])[name])
    found = {"src0": source_bits(), "src1": source_bits(), "src2": 0, "vdst_in": rng.getrandbits(32)}
    return found | ({f"src{place[1]}": scale} if place else {})


@pytest.mark.parametrize(("processor", "name"), CASES)
def test_a_conversion_computes_what_the_pseudocode_does(processor, name):
    rng, compared = random.Random(name), 0
    for fields, names in selections(processor, name):
        term = meaning(processor, name, fields)
        # The pseudocode says only in a comment which half these instructions write.
        width = 16 if re.fullmatch("V_CVT_SCALEF32_F16_...", name) else term.width
        for _ in range(2 if re.search("PK32|PK16", name) else 5):
            operands = operands_of(rng, processor, name)
            try:
                expected = theirs(processor, name, operands, **names)
            except small.Open:
                continue
            compared += 1
            assert {value % 2**width for value in ours(term, operands)} == {expected % 2**width}, operands
    assert compared


@pytest.mark.parametrize("processor", PROCESSORS)
@pytest.mark.parametrize("format", ["fp8", "bf8"])
def test_every_byte_widens_to_its_value_and_narrows_back(processor, format):
    widen = meaning(processor, f"V_CVT_F32_{format.upper()}", {})
    back = [meaning(processor, f"V_CVT_{kind}_{format.upper()}_F32", {}) for kind in ("PK", "SR")]
    for bits, number in enumerate(small.table(format, PROCESSORS[processor][2])):
        found = ours(widen, {"src0": bits})
        if number != number:
            assert all(Real.from_bits("f32", value).nan for value in found)
            continue
        assert found == {Real.of("f32", number, bits == 0x80).bits}
        for narrow in back if abs(number) < 1e9 else ():
            assert {value & 255 for value in ours(narrow, {"src0": min(found)})} == {bits}


@pytest.mark.parametrize("name", [name for name in manuals.texts("rdna4") if re.match(r"V_DOT\d_B?F", name)])
def test_the_estimate_of_a_dot_product_is_what_the_pseudocode_computes(name):
    rng, term = random.Random(name), meaning("gfx1200", name, {})
    to, *sources = name.lower().split("_")[2:]

    def packed(format, count):
        numbers = [rng.choice((0, 1, -1, 2, -2)) for _ in range(count)]
        if format in FORMATS:
            return numbers, sum(Real.of(format, n).bits << 16 * i for i, n in enumerate(numbers))
        return numbers, sum(small.table(format).index(n) << 8 * i for i, n in enumerate(numbers))

    for _ in range(30):
        (xs, a), (ys, b) = (packed(sources[side], int(name[5])) for side in (0, -1))
        (addend,), c = packed(to, 1)
        operands = {"src0": a, "src1": b, "src2": c, "vdst_in": 0}
        expected = Real.of(to, addend + sum(x * y for x, y in zip(xs, ys, strict=True))).bits
        assert ours(term, operands, [0]) == {expected}
        assert "DOT4" in name or theirs("gfx1200", name, operands) == expected
