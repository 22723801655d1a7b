"""The C++ of LLVM's back end that makes illegal code legal, or keeps a rule from being selected."""

import re
from collections.abc import Iterator

from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.rules.walk import subtrees
from patsel.semantics.backend import Backend
from patsel.semantics.legality import Facts
from patsel.semantics.uniformity import ScalarUse
from patsel.targets.amdgpu.divergence import LANES
from patsel.targets.amdgpu.subtargets import GENERATION, GFX6, GFX8, GFX9, GFX10, GFX12

BANK = "SIFixSGPRCopies repairs that"
LOW_HALF = "SIInstrInfo::copyPhysReg repairs that, by copying the low half"

# The scalar instructions that have a vector form, or a sequence of such, in some version of LLVM.
# S_ADDC and S_SUBB are left out: if only their carry is divergent, they stay scalar and read a stale SCC.
_MOVED_TO_VALU = re.compile(
    r"S_(MOV_B|U?(ADD|SUB)O?_|MUL_|N?AND(N2)?_B|X?N?OR(N2)?_B|NOT_|(MIN|MAX)(IMUM)?_|ASHR_|LSH[LR]_B|SEXT_|ABS"
    r"|BFE_(U32|I)|BFM_B32|BREV_|BCNT1_|FF1_|FLBIT_I32($|_B)|CMP_|CSELECT_|CBRANCH_SCC|PACK_|CVT_|FMA"
    r"|(CEIL|FLOOR|TRUNC|RNDNE)_|LSHL\d_ADD)|V_S_"
)
# SIFixSGPRCopies reads the first lane of a value that feeds this many scalar instructions.
_MIN_SCALAR_USERS = 4
_LOOPED_OVER = re.compile("T?BUFFER_|IMAGE_")
# The nodes that are legal on packed 16-bit types without packed instructions.
_BITWISE = re.compile("fneg|fabs|bitconvert|.*vector.*|.*load|.*store|ld|st|undef|select|and|or|xor")


def of_divergence(backend: Backend, rules: RuleSet, entry: Entry, use: ScalarUse, is_own: bool) -> str:
    """The C++ that repairs a divergent scalar operand, or "". Only target nodes may use readfirstlane."""
    name = use.instruction
    if not backend.is_llvm:
        return ""
    if _MOVED_TO_VALU.match(name):
        return "SIInstrInfo::moveToVALU repairs that" * _is_moved(backend, entry.result, use)
    instruction = rules.instructions.get(name)
    only_computes = instruction and not (
        instruction.has_side_effects or instruction.may_load or instruction.may_store
    )
    takes_uniform = is_own and (not only_computes or backend.mentions("legalizeOperands", name) is not False)
    return "SIInstrInfo::legalizeOperands repairs that" * bool(takes_uniform or _LOOPED_OVER.match(name))


def _is_moved(backend: Backend, result: Tree, use: ScalarUse) -> bool:
    if all(backend.mentions(each, use.instruction) is False for each in ("getVALUOp", "moveToVALUImpl")):
        return False
    scalar = {tree for tree in subtrees(result) if tree.kind is Kind.INSTRUCTION and LANES.is_scalar(tree.op)}
    fed = [tree for tree in scalar if any(use.name in (*each.names, each.op) for each in subtrees(tree))]
    return len(fed) < _MIN_SCALAR_USERS and all(map(_has_vector_form, fed))


def _has_vector_form(tree: Tree) -> bool:
    """Whether `moveToVALU` handles it. `S_BFE` needs an immediate field, and at 64 bits a sign extension."""
    if not tree.op.startswith("S_BFE_"):
        return True
    field = tree.operands[1]
    if tree.op == "S_BFE_I64" and field.kind is Kind.INT:
        return field.value & 0x3F == 0 and field.value >> 16 <= 32
    return tree.op.endswith("32") and field.kind in (Kind.INT, Kind.TRANSFORM)


def why_unreachable(rules: RuleSet, entry: Entry, facts: Facts) -> str:
    root = entry.source
    if any(_element_bits(rules, name) == 16 for name in _value_types(root)) and facts[GENERATION] < GFX8:
        return "no 16-bit type is legal there, by SITargetLowering's constructor"
    opcode = rules.operators[root.op].opcode if root.kind is Kind.NODE else ""
    if root.op == "int_amdgcn_s_barrier" and facts[GENERATION] >= GFX12:
        return "SITargetLowering::LowerINTRINSIC_VOID splits the barrier there"
    # A store has no result, so use the type of its first operand.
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
    is_packed = type.vector_length > 0 and _element_bits(rules, moved) == 16
    if is_packed and opcode.endswith("FORMAT_D16") and facts.get("hasUnpackedD16VMem()"):
        lowering = "adjustLoadValueType" if root.types else "handleD16VData"
        return f"SITargetLowering::{lowering} unpacks the data there"
    is_packed &= not _BITWISE.fullmatch(root.op) and not re.search("BUFFER|CVT_PK", opcode)
    is_expanded = (
        (is_packed and opcode.startswith(("ISD::", "AMDGPUISD::")) and facts[GENERATION] < GFX9)
        or ("ISD::FMAD" in opcode and moved == "f16" and facts[GENERATION] >= GFX10)
        or (opcode == "ISD::PREFETCH" and facts[GENERATION] < GFX12)
    )
    return f"{root.op} isn't legal there, by SITargetLowering's constructor" if is_expanded else ""


def _element_bits(rules: RuleSet, name: str) -> int:
    return rules.types[name].bits // (rules.types[name].vector_length or 1)


def _value_types(tree: Tree) -> Iterator[str]:
    """The types in a tree, except those of immediate operands, which needn't be legal."""
    yield from tree.types
    for operand in () if tree.kind is Kind.COMPLEX else tree.operands:
        if operand.kind not in (Kind.INT, Kind.SYMBOL) and operand.op != "timm":
            yield from _value_types(operand)
