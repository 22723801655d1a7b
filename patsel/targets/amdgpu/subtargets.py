"""Processors, and what each answers when a predicate or a meaning asks about the subtarget."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from patsel.semantics.context import Context, Machine
from patsel.semantics.features import Fields, getters

Facts: TypeAlias = dict[str, int]

GFX6, GFX7, GFX8, GFX9, GFX10, GFX11, GFX12 = range(5, 12)
_NAMES = ("SOUTHERN_ISLANDS", "SEA_ISLANDS", "VOLCANIC_ISLANDS", "GFX9", "GFX10", "GFX11", "GFX12")
GENERATIONS = dict(zip(_NAMES, range(GFX6, GFX12 + 1), strict=True))
CONSTANTS = {
    f"{scope}::{name}": value
    for name, value in GENERATIONS.items()
    for scope in ("AMDGPUSubtarget", "GCNSubtarget")
}

DEFAULT = "gfx900"
GENERATION = "getGeneration()"
WAVE_SIZE = "getWavefrontSize()"
UNALIGNED = "hasUnalignedAccessMode()"
D16_PRESERVES = "d16PreservesUnusedBits()"
TRUE16 = "useRealTrue16Insts()"

# What the user or the runtime may set either way. `select` takes each to be off.
OPTIONS = frozenset(
    {
        UNALIGNED,
        D16_PRESERVES,
        "enableFlatScratch()",
        "isXNACKEnabled()",
        "MF->getInfo<SIMachineFunctionInfo>()->mayNeedAGPRs()",
        "TM.Options.NoNaNsFPMath",
        "getScalarizeGlobalBehavior()",
        "hasAtomicCSubNoRtnInsts()",
    }
)

# For files that define no processors.
KNOWN: Mapping[str, Fields] = {
    name: {"Gen": generation}
    for name, generation in [
        ("gfx600", "SOUTHERN_ISLANDS"),
        ("gfx700", "SEA_ISLANDS"),
        ("gfx803", "VOLCANIC_ISLANDS"),
        ("gfx900", "GFX9"),
        ("gfx90a", "GFX9"),
        ("gfx1030", "GFX10"),
        ("gfx1100", "GFX11"),
        ("gfx1200", "GFX12"),
    ]
}


def generation(context: Context) -> int:
    return _settled(context, GENERATION)


def since(context: Context, level: int) -> bool:
    return context.at_least(GENERATION, level)


def wave_size(context: Context) -> int:
    return _settled(context, WAVE_SIZE)


def _settled(context: Context, detail: str) -> int:
    answer = context.fact(detail)
    assert answer is not None
    return answer


def machines(processors: Mapping[str, Fields]) -> Iterator[Machine]:
    """Each processor in each wave size and 16-bit mode, its default first. The default processor leads."""
    usable = {name: fields for name, fields in processors.items() if _generation(fields)} or KNOWN
    answers = getters(usable)
    for name in sorted(usable, key=lambda name: (name != DEFAULT, not name.startswith("gfx"), "-" in name)):
        facts = _derived(usable[name], answers[name])
        sizes = (64,) if facts[GENERATION] < GFX10 else (32,) if facts.get("hasGFX1250Insts()") else (32, 64)
        for size in sizes:
            for true16 in range(1 + facts.get("hasTrue16BitInsts()", 0)):
                wave = {WAVE_SIZE: size, "isWave32()": int(size == 32), "isWave64()": int(size == 64)}
                label = f"{name}, wave{size}{', true16' if true16 else ''}"
                yield Machine(label, {**facts, **wave, TRUE16: true16}, name, OPTIONS)


def _generation(fields: Fields) -> int:
    return GENERATIONS.get(fields.get("Gen", "").rpartition("::")[2], 0)


def _derived(fields: Fields, plain: Mapping[str, int]) -> Facts:
    """The getters of `GCNSubtarget` that do more than return a feature's field."""

    def on(field: str) -> bool:
        return fields.get(field) == "true"

    level = _generation(fields)
    facts = {detail: answer for detail, answer in plain.items() if detail not in OPTIONS}
    facts |= {
        GENERATION: level,
        "getConstantBusLimit(AMDGPU::V_ADD3_U32_e64)": 1 + (level >= GFX10),
        "getLDSBankCount()": int(fields.get("LDSBankCount", "32")),
        "hasAddNoCarry()": level >= GFX9,
        "hasCvtFP8VOP1Bug()": on("HasCvtFP8Vop1Bug"),
        "hasD16LoadStore()": level >= GFX9,
        "hasExportInsts()": not on("GFX940Insts") and not on("GFX1250Insts"),
        "hasFlatInstOffsets()": level >= GFX9,
        "hasFlatSegmentOffsetBug()": on("HasFlatSegmentOffsetBug"),
        "hasNegativeScratchOffsetBug()": on("NegativeScratchOffsetBug"),
        "hasNegativeUnalignedScratchOffsetBug()": on("NegativeUnalignedScratchOffsetBug"),
        "hasPackedTID()": on("HasPackedTID"),
        "hasFlatScratchSTMode()": on("GFX10_3Insts") or on("GFX940Insts"),
        "hasFlatScratchSVSMode()": on("GFX940Insts") or level >= GFX11,
        "hasFormattedMUBUFInsts()": not on("GFX1250Insts"),
        "hasIEEEMode()": level < GFX12,
        "hasInv2PiInlineImm()": level >= GFX8,
        "hasLDSFPAtomicAddF32()": level >= GFX8,
        "hasLdsAtomicAddF64()": on("GFX90AInsts"),
        "hasMTBUFInsts()": not on("GFX1250Insts"),
        "hasMed3_16()": level >= GFX9,
        "hasScalarSubwordLoads()": level >= GFX12,
        "hasVINTERPEncoding()": level >= GFX11 and not on("GFX1250Insts"),
        "ldsRequiresM0Init()": level < GFX9,
        "supportsMinMaxDenormModes()": level >= GFX9,
    }
    # An option is open only where the processor leaves a choice.
    if level < GFX9 or not on("SupportsSRAMECC"):
        facts[D16_PRESERVES] = level >= GFX9
    if level < GFX9 or on("HasArchitectedFlatScratch"):
        facts["enableFlatScratch()"] = level >= GFX9
    return {detail: int(answer) for detail, answer in facts.items()}
