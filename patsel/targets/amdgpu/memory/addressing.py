"""The ComplexPatterns that split an address for the DS, flat, global and scratch instructions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from patsel.cxx.facts import Ask, Fact
from patsel.rules.model import ValueType
from patsel.rules.walk import Path
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Immediate, Register
from patsel.semantics.selection import Alternative, Output
from patsel.targets.amdgpu.memory import ds, flat, scaling, shapes, spaces
from patsel.targets.amdgpu.memory.shapes import VECTOR_ZERO, ZERO, node, value, with_offset
from patsel.targets.amdgpu.subtargets import GENERATION, GFX7, GFX9, GFX10, GFX12, subtarget
from patsel.terms import FALSE, TRUE, Term, any_of, const, ite

# The names of unsound alternatives that LLVM 21 has.
_NOT_INBOUNDS = "base + constant, not inbounds"
_NEGATIVE_INDEX = "base + index, of either sign"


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


def _ds_alternatives(size: int, type: ValueType) -> list[Alternative]:
    """The forms of a DS address. A nonzero `size` is the offset unit of a paired access."""

    def fits(offset: Term) -> Term:
        return offset.ule(254 * size) & (offset & (size - 1)).eq(0) if size else offset.ule(0xFFFF)

    def fields(offset: Term) -> list[Term]:
        first = offset.zext(32).lshr(max(size, 1).bit_length() - 1)
        return [first, first + 1] if size else [first]

    def allowed(offset: Term, base: Path, _: str) -> Term:
        return fits(offset) & (subtarget(GENERATION).uge(GFX7) | shapes.not_negative(base))

    if type.name != "i32":
        return []
    whole = shapes.constant((), "i32")
    return [
        *with_offset("base", value("base", "i32"), allowed, lambda offset: ["base", *fields(offset)]),
        Alternative("constant", node("imm", "i32"), (VECTOR_ZERO, *fields(whole)), fits(whole)),
        Alternative("base", value("base", "i32"), ("base", *fields(const(0, 64)))),
    ]


def _in_range(ask: Callable[[str], Term], segment: str, offset: Term) -> Term:
    """Whether a subtarget allows this 64-bit offset. `ask` reads a fact, in a proof or in a matcher."""
    level = ask(GENERATION)
    limit = ite(level.uge(GFX12), const(1 << 23, 64), ite(level.eq(GFX10), const(1 << 11, 64), 1 << 12))
    usable, may_be_negative = level.uge(GFX9), TRUE
    if segment == "flat":
        usable &= ask("hasFlatSegmentOffsetBug()").eq(0)
        may_be_negative = level.uge(GFX12)
    elif segment == "scratch":
        unaligned = ask("hasNegativeUnalignedScratchOffsetBug()").ne(0) & (offset & 3).ne(0)
        may_be_negative = ask("hasNegativeScratchOffsetBug()").eq(0) & ~unaligned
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
    holds = _in_range(context.answer, segment, offset) & encoded.eq(offset)
    if segment == "scratch":
        registers[0] = scaling.of_pattern(context, cpol, registers[0])
        faults = flat.scratch_faults(context, dict(zip(names, registers, strict=True)), encoded)
        address = sum(registers[1:], registers[0]) + encoded.zext(32)
        return holds & (~any_of(faults.values()) | address.uge(spaces.NARROW_LIMIT)), address
    indices = (scaling.of_pattern(context, cpol, flat.lane_offset(context, each)) for each in registers[1:])
    address = sum(indices, registers[0]) + encoded
    same_window = spaces.same_memory(context, registers[0], address) if segment == "flat" else TRUE
    return holds & same_window, address


def _flat_alternatives(segment: str, scalar: bool, type: ValueType) -> list[Alternative]:
    def allowed(offset: Term, base: Path, op: str) -> Term:
        legal = _in_range(subtarget, segment, offset) & (shapes.uniform(base) if scalar else TRUE)
        if segment == "flat":
            # The base alone picks the memory, so the offset mustn't lead out of its window.
            return legal & (~offset.sign if op == "or" else Fact(Ask.FLAG, (), "inbounds").term)
        if segment != "scratch" or op == "or":
            return legal
        # Before gfx12 the base can't be negative. With a negative offset, only an invalid address has one.
        no_wrap = Fact(Ask.FLAG, (), "nuw").term | shapes.not_negative(base) | offset.sign
        return legal & (no_wrap | subtarget(GENERATION).uge(GFX12))

    if type.name != ("i32" if segment == "scratch" else "i64"):
        return []
    base = value("base", type.name)
    registers: list[Output] = ["base", VECTOR_ZERO] if scalar and segment == "global" else ["base"]
    return [
        *with_offset("base", base, allowed, lambda offset: [*registers, offset.zext(32)]),
        Alternative("base", base, (*registers, ZERO), shapes.uniform(()) if scalar else TRUE),
    ]


def _windowed_alternatives(type: ValueType) -> list[Alternative]:
    found = _flat_alternatives("flat", False, type)
    if found:
        offset = shapes.constant((1,), "i64")
        guard = _in_range(subtarget, "flat", offset)
        found.insert(-1, replace(found[0], name=_NOT_INBOUNDS, guard=guard))
    return found


def _scalar_base_alternatives(type: ValueType) -> list[Alternative]:
    """A uniform base, with a 32-bit vector offset if there is one."""
    if type.name != "i64":
        return []

    def usable(path: Path, at: int) -> Term:
        extends = subtarget("hasGFX1250Insts()").eq(0) | shapes.not_negative((*path, 1 - at, 0))
        return shapes.uniform((*path, at)) & extends

    index = node("zext", "i64", value("index", "i32"))
    folded: list[Alternative] = []
    whole = []
    for name, sum, at in shapes.sums(("base", "index"), value("base", "i64"), index):

        def allowed(offset: Term, path: Path, _: str, at: int = at) -> Term:
            return _in_range(subtarget, "global", offset) & usable(path, at)

        folded += with_offset(f"({name})", sum, allowed, lambda offset: ["base", "index", offset.zext(32)])
        whole.append(Alternative(name, sum, ("base", "index", ZERO), usable((), at)))
    whole.append(replace(whole[0], name=_NEGATIVE_INDEX, guard=shapes.uniform((0,))))
    return [*folded, *whole, *_flat_alternatives("global", True, type)]


_PROMISES = {"flat": " and stays in the base's window", "scratch": ", and no erratum of scratch applies"}


def _flat(
    segment: str, names: Sequence[str], alternatives: Callable[[ValueType], list[Alternative]] | None
) -> ComplexModel:
    return ComplexModel(
        "r" * len(names) + "i",
        "the address is the sum of the outputs, and the offset fits the subtarget's field"
        + _PROMISES.get(segment, ""),
        partial(_flat_contract, segment, names),
        alternatives,
        (_NOT_INBOUNDS, _NEGATIVE_INDEX),
    )


MODELS = {
    "SelectDS1Addr1Offset": ComplexModel(
        "ri", "the address is the base plus a 16-bit offset", _ds_contract, partial(_ds_alternatives, 0)
    ),
    **{
        f"SelectDS{16 * size}Bit{size}ByteAligned": ComplexModel(
            "rii",
            f"the address is the base plus {size} times the first offset, and the second is the next",
            partial(_ds_pair_contract, size),
            partial(_ds_alternatives, size),
        )
        for size in (4, 8)
    },
    "SelectFlatOffset": _flat("flat", ["vaddr"], _windowed_alternatives),
    "SelectGlobalOffset": _flat("global", ["vaddr"], partial(_flat_alternatives, "global", False)),
    "SelectGlobalSAddr": _flat("global", ["saddr", "vaddr"], _scalar_base_alternatives),
    "SelectScratchOffset": _flat("scratch", ["vaddr"], partial(_flat_alternatives, "scratch", False)),
    "SelectScratchSAddr": _flat("scratch", ["saddr"], partial(_flat_alternatives, "scratch", True)),
    "SelectScratchSVAddr": _flat("scratch", ["vaddr", "saddr"], None),
}
