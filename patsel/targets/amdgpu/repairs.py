"""The C++ of LLVM's back end that makes illegal code legal, or keeps a rule from being selected."""

import re
from collections.abc import Iterator, Mapping

from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.targets.amdgpu.subtargets import GENERATION, GFX6, GFX8, GFX9, GFX10, GFX12

BANK = "SIFixSGPRCopies repairs that"

# The scalar instructions that have a vector form, or a sequence of such.
_MOVED_TO_VALU = re.compile(
    r"S_(MOV_B|U?(ADD|SUB)[BCO]?_|MUL_|N?AND(N2)?_B|X?N?OR(N2)?_B|NOT_|(MIN|MAX)(IMUM)?_|ASHR_|LSH[LR]_B|SEXT_|ABS"
    r"|BFE_(U32|I)|BFM_B32|BREV_|BCNT1_|FF1_|FLBIT_I32($|_B)|CMP_|CSELECT_|CBRANCH_SCC|PACK_|CVT_|FMA"
    r"|(CEIL|FLOOR|TRUNC|RNDNE)_|LSHL\d_ADD)|V_S_"
)
_LOOPED_OVER = re.compile("T?BUFFER_|IMAGE_")
# The nodes that are legal on packed 16-bit types without packed instructions.
_BITWISE = re.compile("fneg|fabs|bitconvert|.*vector.*|.*load|.*store|ld|st|undef|select|and|or|xor")


def of_divergence(instruction: str, is_intrinsic: bool) -> str:
    """Reading the first lane is no repair, unless the node is defined to take a uniform value."""
    if _MOVED_TO_VALU.match(instruction):
        return "SIInstrInfo::moveToVALU repairs that"
    if is_intrinsic or _LOOPED_OVER.match(instruction):
        return "SIInstrInfo::legalizeOperands repairs that"
    return ""


def kept_away(rules: RuleSet, entry: Entry, facts: Mapping[str, int]) -> str:
    root = entry.source
    if any(_element_bits(rules, name) == 16 for name in _value_types(root)) and facts[GENERATION] < GFX8:
        return "no 16-bit type is legal there, by SITargetLowering's constructor"
    opcode = rules.operators[root.op].opcode if root.kind is Kind.NODE else ""
    if root.op == "int_amdgcn_s_barrier" and facts[GENERATION] >= GFX12:
        return "SITargetLowering::LowerINTRINSIC_VOID splits the barrier there"
    # What a store moves is its first operand.
    moved = next(iter(root.types or (root.operands[0].types if root.operands else ())), "")
    if not moved:
        return ""
    type, is_scalar = rules.types[moved], entry.result.op.startswith("S_")
    if opcode in ("ISD::LOAD", "ISD::STORE", "AMDGPUISD::SBUFFER_LOAD"):
        lowering = {"ISD::LOAD": "LowerLOAD", "ISD::STORE": "LowerSTORE"}.get(opcode, "lowerSBuffer")
        is_replaced = (
            type.name == "i1"
            or (is_scalar and type.bits == 96 and not facts.get("hasScalarDwordx3Loads()"))
            or (entry.result.op.startswith("DS_") and type.bits > 64 and facts[GENERATION] == GFX6)
        )
        return f"SITargetLowering::{lowering} replaces such an access there" if is_replaced else ""
    is_packed = type.lanes > 0 and _element_bits(rules, moved) == 16 and not _BITWISE.fullmatch(root.op)
    is_expanded = (
        (is_packed and opcode.startswith(("ISD::", "AMDGPUISD::")) and facts[GENERATION] < GFX9)
        or ("ISD::FMAD" in opcode and moved == "f16" and facts[GENERATION] >= GFX10)
        or (opcode == "ISD::PREFETCH" and facts[GENERATION] < GFX12)
    )
    return f"{root.op} isn't legal there, by SITargetLowering's constructor" if is_expanded else ""


def _element_bits(rules: RuleSet, name: str) -> int:
    return rules.types[name].bits // (rules.types[name].lanes or 1)


def _value_types(tree: Tree) -> Iterator[str]:
    """Without those of immediate operands, which needn't be legal."""
    yield from tree.types
    for operand in () if tree.kind is Kind.COMPLEX else tree.operands:
        if operand.kind not in (Kind.INT, Kind.SYMBOL) and operand.op != "timm":
            yield from _value_types(operand)
