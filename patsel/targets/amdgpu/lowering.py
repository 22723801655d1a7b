"""The nodes that AMDGPU's lowering removes, and those that it makes and that only C++ selects."""

from patsel.cxx.shapes import MachineType
from patsel.rules.model import Kind, Tree
from patsel.semantics.lowering import KnownOperand, Lowering


def _replaces(opcode: str, type: MachineType) -> bool:
    if opcode == "ISD::PTRADD":  # SITargetLowering::shouldPreservePtrArith
        return type.name != "i64"
    return _is_split(opcode, type)


def _is_split(opcode: str, type: MachineType) -> bool:
    """SITargetLowering::lowerBUILD_VECTOR splits these into pairs, as GlobalISel's legalizer does."""
    return opcode == "ISD::BUILD_VECTOR" and type.vector_length > 2 and type.bits == 16 * type.vector_length


def _legalized(opcode: str, type: MachineType) -> bool:
    """As AMDGPULegalizerInfo has it."""
    return _is_split(opcode, type) or (opcode in ("ISD::FNEG", "ISD::FABS") and type.vector_length > 2)


def _wide_mad(extension: str) -> Tree:
    def wide(op: str, *operands: Tree) -> Tree:
        return Tree(Kind.NODE, op, ("i64",), operands)

    a, b, c = (Tree(Kind.VALUE, types=(type,), value=n) for n, type in enumerate(("i32", "i32", "i64")))
    return wide("add", wide("mul", wide(extension, a), wide(extension, b)), c)


LOWERING = Lowering(
    _replaces, {"AMDGPUISD::MAD_U64_U32": _wide_mad("zext"), "AMDGPUISD::MAD_I64_I32": _wide_mad("sext")}
)
_SCALAR_ADDRESS = KnownOperand(
    "i64",
    "SGPRRegBank",
    "a scalar load's address has 64 bits (AMDGPULegalizerInfo::legalizeLoad),"
    " and no part in a vector register (hasVgprParts)",
)
GLOBAL_ISEL_LOWERING = Lowering(
    _legalized,
    operands={f"SelectSMRD{form}": _SCALAR_ADDRESS for form in ("Imm", "Imm32", "Sgpr", "SgprImm")},
)
