"""The nodes that AMDGPU's lowering removes, and those that it makes and that only C++ selects."""

from patsel.cxx.mir.opcodes import MERGE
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
    if opcode == MERGE:
        return type.bits < 64
    return _is_split(opcode, type) or (opcode in ("ISD::FNEG", "ISD::FABS") and type.vector_length > 2)


def _wide(op: str, *operands: Tree) -> Tree:
    return Tree(Kind.NODE, op, ("i64",), operands)


def _operands(*types: str) -> list[Tree]:
    return [Tree(Kind.VALUE, types=(type,), value=n) for n, type in enumerate(types)]


def _wide_mad(extension: str) -> Tree:
    a, b, c = _operands("i32", "i32", "i64")
    return _wide("add", _wide("mul", _wide(extension, a), _wide(extension, b)), c)


def _product_of_halves(extension: str) -> Tree:
    halves = (Tree(Kind.NODE, "trunc", ("i32",), (each,)) for each in _operands("i64", "i64"))
    return _wide("mul", *(_wide(extension, each) for each in halves))


LOWERING = Lowering(
    _replaces, {"AMDGPUISD::MAD_U64_U32": _wide_mad("zext"), "AMDGPUISD::MAD_I64_I32": _wide_mad("sext")}
)
_MADS = {"MIR::G_AMDGPU_MAD_U64_U32": _wide_mad("zext"), "MIR::G_AMDGPU_MAD_I64_I32": _wide_mad("sext")}
_SCALAR_ADDRESS = KnownOperand(
    "i64",
    "SGPRRegBank",
    "a scalar load's address has 64 bits (AMDGPULegalizerInfo::legalizeLoad),"
    " and no part in a vector register (hasVgprParts)",
)
GLOBAL_ISEL_LOWERING = Lowering(
    _legalized,
    {
        **_MADS,
        # AMDGPURegisterBankInfo selects these three early.
        "MIR::S_MUL_U64": _wide("mul", *_operands("i64", "i64")),
        "MIR::S_MUL_I64_I32_PSEUDO": _product_of_halves("sext"),
        "MIR::S_MUL_U64_U32_PSEUDO": _product_of_halves("zext"),
    },
    with_carry=_MADS,
    operands={f"SelectSMRD{form}": _SCALAR_ADDRESS for form in ("Imm", "Imm32", "Sgpr", "SgprImm")},
)
