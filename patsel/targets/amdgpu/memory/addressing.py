"""The ComplexPatterns that split an address for the DS, flat, global and scratch instructions."""

from collections.abc import Sequence
from functools import partial

from patsel.rules.model import ValueType
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Immediate, Register
from patsel.targets.amdgpu.memory import ds, flat, scaling, spaces
from patsel.targets.amdgpu.subtargets import GENERATION, GFX9, GFX10, GFX12
from patsel.terms import FALSE, TRUE, Term, any_of, const, ite

_SCALAR_BASE = ("saddr", "vaddr")
_EITHER = "global or flat"  # gfx1250's flat instructions take the global ones' scalar base.


def never(type: ValueType) -> tuple[Term, Term]:
    """An unsatisfiable contract, for a type that the C++ function never receives."""
    return FALSE, const(0, type.bits)


def unsigned(operand: Register | Immediate, bits: int) -> tuple[Term, Term]:
    """Whether an immediate fits an unsigned field, and the field's value. One of that very width fits."""
    exact = isinstance(operand, Immediate) and operand.value.width == bits
    return TRUE if exact else operand.read(64).ult(1 << bits), operand.read(bits).zext(64)


def _ds_address(
    context: ProofContext, type: ValueType, base: Term, fits: Term, offset: Term
) -> tuple[Term, Term]:
    holds = fits & (offset.eq(0) | ~ds.fails_bounds_check(context, base))
    return (holds, base + offset) if type.name == "i32" else never(type)


def _ds_contract(context: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    fits, offset = unsigned(outputs[1], 16)
    return _ds_address(context, type, outputs[0].read(32), fits, offset.zext(32))


def _ds_pair_contract(
    size: int, context: ProofContext, type: ValueType, outputs: Outputs
) -> tuple[Term, Term]:
    (fits, first), (also_fits, second) = (unsigned(output, 8) for output in outputs[1:])
    holds = fits & also_fits & second.eq(first + 1)
    return _ds_address(context, type, outputs[0].read(32), holds, first.zext(32) * size)


def _in_range(context: ProofContext, segment: str, offset: Term) -> Term:
    """Whether the subtarget allows this 64-bit offset."""
    level = context.answer(GENERATION)
    limit = ite(level.uge(GFX12), const(1 << 23, 64), ite(level.eq(GFX10), const(1 << 11, 64), 1 << 12))
    usable, may_be_negative = level.uge(GFX9), TRUE
    if segment == "flat":
        usable &= ~context.has("hasFlatSegmentOffsetBug()")
        may_be_negative = level.uge(GFX12)
    elif segment == "scratch":
        unaligned = context.has("hasNegativeUnalignedScratchOffsetBug()") & (offset & 3).ne(0)
        may_be_negative = ~context.has("hasNegativeScratchOffsetBug()") & ~unaligned
    return offset.eq(0) | (usable & offset.slt(limit) & offset.sge(ite(may_be_negative, -limit, 0)))


def _flat_contract(
    segment: str, names: Sequence[str], context: ProofContext, type: ValueType, outputs: Outputs
) -> tuple[Term, Term]:
    """The contract that the address is the sum of the registers in `names` and an offset."""
    if type.name != ("i32" if segment == "scratch" else "i64"):
        return never(type)
    offset, cpol = outputs[len(names)].read(64), outputs[len(names) + 1 :]
    # Equal to `offset` wherever the contract holds. Using it makes both sides' addresses the same term.
    encoded = flat.encoded_offset(context, segment.upper(), offset)
    registers = [
        each.read(type.bits if index == 0 else 32) for index, each in enumerate(outputs[: len(names)])
    ]
    holds = _in_range(context, segment, offset) & encoded.eq(offset)
    if segment == "scratch":
        registers[0] = scaling.of_pattern(context, cpol, registers[0])
        faults = flat.scratch_faults(context, dict(zip(names, registers, strict=True)), encoded)
        address = sum(registers[1:], registers[0]) + encoded.zext(32)
        return holds & (~any_of(faults.values()) | address.uge(spaces.NARROW_LIMIT)), address
    indices = (scaling.of_pattern(context, cpol, flat.lane_offset(context, each)) for each in registers[1:])
    base = sum(indices, registers[0])
    address = base + encoded
    if segment == "flat":
        holds &= spaces.same_memory(context, base, address)
    elif segment == _EITHER and cpol and scaling.is_offered(context):
        holds &= flat.offset_picks_window(context) | spaces.same_memory(context, base, address)
    return holds, address


def _indexed_contract(context: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    no_offset = [*outputs[:2], Immediate(const(0, 32)), *outputs[2:]]
    return _flat_contract("global", _SCALAR_BASE, context, type, no_offset)


_PROMISES = {"flat": " and stays in the base's window", "scratch": ", and no erratum of scratch applies"}


def _flat(segment: str, names: Sequence[str]) -> ComplexModel:
    return ComplexModel(
        "r" * len(names) + "i",
        "the address is the sum of the outputs, and the offset fits the subtarget's field"
        + _PROMISES.get(segment, ""),
        partial(_flat_contract, segment, names),
    )


_INDEXED = ComplexModel("rr", "the address is the sum of the outputs", _indexed_contract)

MODELS = {
    "SelectDS1Addr1Offset": ComplexModel("ri", "the address is the base plus a 16-bit offset", _ds_contract),
    **{
        f"SelectDS{16 * size}Bit{size}ByteAligned": ComplexModel(
            "rii",
            f"the address is the base plus {size} times the first offset, and the second is the next",
            partial(_ds_pair_contract, size),
        )
        for size in (4, 8)
    },
    "SelectFlatOffset": _flat("flat", ["vaddr"]),
    "SelectGlobalOffset": _flat("global", ["vaddr"]),
    "SelectGlobalSAddr": _flat(_EITHER, _SCALAR_BASE),
    # An intrinsic's cache policy is its last operand, or else comes just before the value for M0.
    **{
        f"SelectGlobalSAddr{name}{suffix}": scaling.passing_policy(model, index)
        for name, model in (("CPol", _flat("global", _SCALAR_BASE)), ("NoIOffset", _INDEXED))
        for suffix, index in (("", -1), ("M0", -2))
    },
    "SelectScratchOffset": _flat("scratch", ["vaddr"]),
    "SelectScratchSAddr": _flat("scratch", ["saddr"]),
    "SelectScratchSVAddr": _flat("scratch", ["vaddr", "saddr"]),
}
