"""The processors, and the subtarget facts that predicates and meanings read of each."""

from collections.abc import Iterator, Mapping

from patsel.cxx.facts import Ask, Fact
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.features import FeatureFields, getters
from patsel.targets.amdgpu import encodings
from patsel.terms import Term

GFX6, GFX7, GFX8, GFX9, GFX10, GFX11, GFX12, GFX13 = range(5, 13)
_NAMES = ("SOUTHERN_ISLANDS", "SEA_ISLANDS", "VOLCANIC_ISLANDS", "GFX9", "GFX10", "GFX11", "GFX12", "GFX13")
GENERATIONS = dict(zip(_NAMES, range(GFX6, GFX13 + 1), strict=True))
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
FLAT_FOR_GLOBAL = "useFlatForGlobal()"
SCALARIZES = "getScalarizeGlobalBehavior()"  # An option that is on in LLVM by default.
FLAT_SCRATCH, FLAT_SCRATCH_RENAMED = "enableFlatScratch()", "hasFlatScratchEnabled()"
# Whether a function's matrix instructions take AGPRs. Since LLVM 22 the query takes a register count.
AGPR_FORMS = tuple(
    f"MF->getInfo<SIMachineFunctionInfo>()->{call}"
    for call in ("mayNeedAGPRs()", *(f"selectAGPRFormMFMA({count})" for count in (1, 2, 4, 8, 16, 32)))
)

# Facts that the user or the runtime may set either way. `select` takes each to be off.
OPTIONS = frozenset(
    {
        UNALIGNED,
        D16_PRESERVES,
        FLAT_SCRATCH,
        FLAT_SCRATCH_RENAMED,
        "isXNACKEnabled()",
        *AGPR_FORMS,
        "TM.Options.NoNaNsFPMath",
        SCALARIZES,
        "hasAtomicCSubNoRtnInsts()",
        "hasSafeCUPrefetch()",
        "hasSafeSmemPrefetch()",
        FLAT_FOR_GLOBAL,
        "isAmdHsaOS()",
    }
)
# An option that says it is unsafe is taken to be off.
_UNSAFE = "unsafeDSOffsetFoldingEnabled()"
# The getters that each machine answers itself, so that their C++ isn't read.
NOT_FROM_FIELDS = OPTIONS | {_UNSAFE, WAVE_SIZE, "isWave32()", "isWave64()", TRUE16}

# Features that meanings ask about, and that the files may give to no processor.
_RARE = (
    *("hasFlatSegmentOffsetBug()", "hasNegativeUnalignedScratchOffsetBug()", "hasPackedTID()"),
    *("hasGFX90AInsts()", "hasGFX940Insts()", "hasGFX950Insts()", "hasGFX1250Insts()"),
)

# Every fact that a meaning, a contract or a check of legal code reads. `--changed` relies on this list.
BUILT_IN = NOT_FROM_FIELDS | {
    GENERATION,
    *_RARE,
    *("has64BitLiterals()", "hasBF16InlineConstFromUpperFP32()", "hasCvtFP8VOP1Bug()", "hasGDS()"),
    *("hasFlatScratchSVSSwizzleBug()", "hasIEEEMode()", "hasInv2PiInlineImm()", "hasLDSMisalignedBug()"),
    *("hasMADIntraFwdBug()", "hasMAIInsts()", "hasMFMAInlineLiteralBug()", "hasNegativeScratchOffsetBug()"),
    *("hasMemoryAtomicFaddF32DenormalSupport()", "hasScalarDwordx3Loads()", "hasTrue16BitInsts()"),
    *("hasUnalignedDSAccess()", "hasUnpackedD16VMem()", "supportsMinMaxDenormModes()"),
}

# The processors to use for files that define none.
KNOWN: Mapping[str, FeatureFields] = {
    "gfx600": {"Gen": "SOUTHERN_ISLANDS"},
    "gfx700": {"Gen": "SEA_ISLANDS"},
    "gfx803": {"Gen": "VOLCANIC_ISLANDS"},
    "gfx900": {"Gen": "GFX9"},
    "gfx90a": {"Gen": "GFX9"},
    "gfx1030": {"Gen": "GFX10"},
    "gfx1100": {"Gen": "GFX11"},
    "gfx1200": {"Gen": "GFX12"},
}


def subtarget(detail: str) -> Term:
    """A subtarget fact as a variable, for a guard."""
    return Fact(Ask.SUBTARGET, (), detail).term


def generation(context: ProofContext) -> int:
    return _known_fact(context, GENERATION)


def since(context: ProofContext, level: int) -> bool:
    return context.at_least(GENERATION, level)


def wave_size(context: ProofContext) -> int:
    return _known_fact(context, WAVE_SIZE)


def _known_fact(context: ProofContext, detail: str) -> int:
    answer = context.fact(detail)
    assert answer is not None
    return answer


def machines(
    processors: Mapping[str, FeatureFields], fields: Mapping[str, Mapping[str, int]]
) -> Iterator[Machine]:
    """Each processor in each wave size and 16-bit mode. The default processor and modes come first.

    `fields` has the values that a back end's C++ reads. Meanings read other facts, which come from the
    features alone, so that no edit to the C++ can change what the hardware is.
    """
    usable = {name: fields for name, fields in processors.items() if _generation(fields)} or KNOWN
    answers = getters(usable)
    for name in sorted(usable, key=lambda name: (name != DEFAULT, not name.startswith("gfx"), "-" in name)):
        facts = {**fields.get(name, {}), **_facts(usable[name], answers[name])}
        only_32 = facts["hasGFX1250Insts()"] and facts[GENERATION] < GFX13
        for size in (64,) if facts[GENERATION] < GFX10 else (32,) if only_32 else (32, 64):
            for true16 in range(1 + facts.get("hasTrue16BitInsts()", 0)):
                wave = {**encodings.answers(usable[name]), **wave_answers(usable[name], size)}
                label = f"{name}, wave{size}{', true16' if true16 else ''}"
                yield Machine(label, {**facts, **wave, TRUE16: true16}, name, OPTIONS)


def wave_answers(fields: FeatureFields, size: int) -> dict[str, int]:
    """The facts that depend on the wave size."""
    plain = {WAVE_SIZE: size, "isWave32()": int(size == 32), "isWave64()": int(size == 64)}
    return plain | encodings.wave_answers(fields, size)


def _generation(fields: FeatureFields) -> int:
    return GENERATIONS.get(fields.get("Gen", "").rpartition("::")[2], 0)


def _facts(fields: FeatureFields, plain: Mapping[str, int]) -> dict[str, int]:
    """A fact comes from the feature of its name, else from `_fallback_facts`."""
    level = _generation(fields)
    facts = _fallback_facts(level, plain)
    facts |= {detail: plain[detail] for detail in plain if detail not in OPTIONS}
    facts |= {
        _UNSAFE: 0,
        GENERATION: level,
        "getLDSBankCount()": int(fields.get("LDSBankCount", "32")),
        # Use the feature alone. Up to LLVM 22, the getter also tests the mode in which the erratum shows.
        "hasLDSMisalignedBug()": plain.get("hasLDSMisalignedBug()", 0),
    }
    # An option is open only where the processor leaves a choice.
    if level < GFX9 or fields.get("SupportsSRAMECC") != "true":
        facts[D16_PRESERVES] = level >= GFX9
    if level < GFX9 or fields.get("HasArchitectedFlatScratch") == "true":
        facts[FLAT_SCRATCH] = facts[FLAT_SCRATCH_RENAMED] = level >= GFX9
    return {detail: int(answer) for detail, answer in facts.items()}


def _fallback_facts(level: int, found: Mapping[str, int]) -> dict[str, int]:
    """Facts for files with no C++ and few features, and for getters that a later LLVM renamed or dropped."""

    def has(feature: str, otherwise: bool = False) -> bool:
        return bool(found.get(f"has{feature}()", otherwise))

    gfx90a, gfx940, gfx1250 = has("GFX90AInsts"), has("GFX940Insts"), has("GFX1250Insts")
    return dict.fromkeys(_RARE, 0) | {
        "getConstantBusLimit(AMDGPU::V_ADD3_U32_e64)": 1 + (level >= GFX10),
        "hasAddNoCarry()": has("AddNoCarryInsts", level >= GFX9),
        "hasAsyncMark()": has("VMemToLDSLoad") or has("Asynccnt"),
        "hasCvtFP8VOP1Bug()": has("CvtFP8Vop1Bug"),
        "hasD16LoadStore()": level >= GFX9,
        "hasExportInsts()": not gfx940 and not gfx1250,
        "hasFlatInstOffsets()": level >= GFX9,
        "hasFlatScratchSTMode()": has("GFX10_3Insts") or gfx940,
        "hasFlatScratchSVSMode()": gfx940 or level >= GFX11,
        "hasFlatScratchSVSSwizzleBug()": level == GFX11,
        "hasFormattedMUBUFInsts()": not gfx1250,
        "hasIEEEMode()": has("DX10ClampAndIEEEMode", level < GFX12),
        "hasInv2PiInlineImm()": level >= GFX8,
        "hasLDSFPAtomicAddF32()": level >= GFX8,
        "hasLdsAtomicAddF64()": gfx90a or gfx1250,
        "hasMTBUFInsts()": not gfx1250,
        "hasMed3_16()": level >= GFX9,
        "hasMemoryAtomicFaddF32DenormalSupport()": gfx940 or level >= GFX11,
        "hasNegativeScratchOffsetBug()": level == GFX9,
        "hasPkMinMax3Insts()": gfx1250,
        "hasRestrictedSOffset()": level >= GFX12,
        "hasSGetShaderCyclesInst()": gfx1250,
        "hasScalarSubwordLoads()": level >= GFX12,
        "hasSignedScratchOffsets()": level >= GFX12,
        "hasUnalignedDSAccess()": level >= GFX9,
        "hasUsableDSOffset()": level >= GFX7,
        "hasVINTERPEncoding()": level >= GFX11 and not gfx1250,
        "ldsRequiresM0Init()": level < GFX9,
        "needsAlignedVGPRs()": has("RequiresAlignVGPR", gfx90a or gfx1250),
        "privateMemoryResourceIsRangeChecked()": level < GFX9,
        "supportsMinMaxDenormModes()": level >= GFX9,
    }
