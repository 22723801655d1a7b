"""The ComplexPatterns of the buffer and scalar memory instructions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from patsel.cxx.facts import Ask, Fact
from patsel.rules.model import Tree, ValueType
from patsel.rules.walk import Path
from patsel.semantics import arithmetic as math
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Register
from patsel.semantics.selection import Alternative, Physical
from patsel.targets.amdgpu.memory import linear_buffers, scalar, scaling, shapes, spaces
from patsel.targets.amdgpu.memory.addressing import never, unsigned
from patsel.targets.amdgpu.memory.linear_buffers import ADDR64, GLOBAL, SCRATCH, offset_bits
from patsel.targets.amdgpu.memory.shapes import ZERO, node, value, with_offset
from patsel.targets.amdgpu.subtargets import GENERATION, GFX8, GFX12, subtarget
from patsel.terms import TRUE, Term, any_of, const, ite

_UNALIGNED = "parts that may be unaligned"


def _buffer_contract(
    role: str, context: ProofContext, type: ValueType, outputs: Outputs
) -> tuple[Term, Term]:
    descriptor, *vector, soffset, immediate = outputs
    if type.bits != (32 if role == SCRATCH else 64) or not isinstance(descriptor, Register):
        return never(type)
    descriptor.role = role
    fits, offset = unsigned(immediate, offset_bits(context))
    lane = vector[0].read(type.bits) if vector else const(0, type.bits)
    if role != SCRATCH:
        return fits, descriptor.read(64) + (offset + soffset.read(32).zext(64) + lane)
    whole, skipped = linear_buffers.scratch_offset(context, soffset.read(32))
    address = lane + offset.zext(32) + skipped
    in_range = ~linear_buffers.fails_range_check(context, lane)
    return fits & whole & (in_range | address.uge(spaces.NARROW_LIMIT)), address


def _buffer(role: str, outputs: str) -> ComplexModel:
    # Building a descriptor needs the MachineFunction's state, so only a host can match these.
    promise = f"the first output is {role}, and the address is its base plus the others"
    scaled = ", of which the scalar offset counts the whole wave's bytes" * (role == SCRATCH)
    return ComplexModel(outputs, promise + scaled, partial(_buffer_contract, role), None)


def _soffset_alternatives(type: ValueType) -> list[Alternative]:
    null = shapes.constant((), "i32").eq(0) & subtarget(GENERATION).uge(GFX12)
    found = [
        Alternative("zero", node("imm", "i32"), (Physical("SGPR_NULL"),), null),
        Alternative("value", value("offset", "i32"), ("offset",)),
    ]
    return found if type.name == "i32" else []


def _lane_offset_contract(context: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    fits, immediate = unsigned(outputs[1], offset_bits(context))
    return (fits, outputs[0].read(32) + immediate.zext(32)) if type.name == "i32" else never(type)


def _lane_offset_alternatives(type: ValueType) -> list[Alternative]:
    base, limit = value("base", "i32"), ite(subtarget(GENERATION).uge(GFX12), const(1 << 23, 64), 1 << 12)
    folded = with_offset("base", base, lambda offset, *_: offset.ult(limit), lambda o: ["base", o.zext(32)])
    return [*folded, Alternative("base", base, ("base", ZERO))] if type.name == "i32" else []


def _scalar_contract(
    based: bool, kinds: str, literal: bool, context: ProofContext, type: ValueType, outputs: Outputs
) -> tuple[Term, Term]:
    holds, base, offsets = TRUE, outputs[0].read(64) if based else const(0, 64), []
    cpol = outputs[based + len(kinds) :]
    for kind, output in zip(kinds, outputs[based:], strict=False):
        if kind == "r":
            offsets.append(scaling.of_pattern(context, cpol, output.read(32).zext(64)))
        else:
            bits, signed, unit = scalar.offset_field(context, literal, buffer=not based)
            fits, field = unsigned(output, bits)
            holds &= math.fits(output.read(64), bits, True) if signed else fits
            offsets.append((output.read(64) if signed else field) * unit)
    offset = sum(offsets[1:], offsets[0])
    address = base + offset
    # The hardware adds in 64 bits, so a 32-bit address or offset mustn't wrap.
    matched = address.zext(type.bits)
    holds &= address.eq(spaces.widened(context, matched) if based else matched.zext(64))
    return holds & scalar.adds_exactly([base, *offsets]) & ~offset.sign, matched


def _encoded(offset: Term) -> Term:
    return ite(subtarget(GENERATION).ult(GFX8), offset.lshr(2), offset).zext(32)


def _fits_immediate(offset: Term) -> Term:
    level = subtarget(GENERATION)
    in_words = offset.ult(4 << 8) & (offset & 3).eq(0)
    return ite(level.ult(GFX8), in_words, offset.ult(ite(level.uge(GFX12), const(1 << 23, 64), 1 << 20)))


def _foldable(offset: Term, *_: object) -> Term:
    return _fits_immediate(offset) & (offset & 3).eq(0)


def _has_aligned_part(path: Path, at: int) -> Term:
    """Whether the base, which is operand `at` of a sum, or the extended offset is known 4-byte aligned."""
    known = (Fact(Ask.KNOWN_ZERO, (*path, *steps)).term for steps in ((at,), (1 - at, 0)))
    return any_of((bits & 3).eq(3) for bits in known)


def _with_unaligned(found: list[Alternative], guard: Term) -> list[Alternative]:
    """Add the unsound alternative that LLVM has: the first of `found`, under this weaker guard."""
    return [*found, replace(found[0], name=_UNALIGNED, guard=guard)]


def _immediate_alternatives(type: ValueType) -> list[Alternative]:
    base = value("base", "i64")
    folded = [*with_offset("base", base, _foldable, lambda offset: ["base", _encoded(offset)])]
    folded = _with_unaligned(folded, _fits_immediate(shapes.constant((1,), "i64")))
    return [*folded, Alternative("base", base, ("base", ZERO))] if type.name == "i64" else []


def _sums() -> Iterator[tuple[str, Tree, int]]:
    return shapes.sums(("base", "offset"), value("base", "i64"), node("zext", "i64", value("offset", "i32")))


def _register_alternatives(type: ValueType) -> list[Alternative]:
    found = [
        Alternative(name, sum, ("base", "offset"), _has_aligned_part((), at)) for name, sum, at in _sums()
    ]
    return _with_unaligned(found, TRUE) if type.name == "i64" else []


def _register_and_immediate_alternatives(type: ValueType) -> list[Alternative]:
    found: list[Alternative] = []
    for name, sum, at in _sums():

        def allowed(offset: Term, path: Path, _: str, at: int = at) -> Term:
            return _foldable(offset) & _has_aligned_part(path, at)

        found += with_offset(f"({name})", sum, allowed, lambda offset: ["base", "offset", _encoded(offset)])
    return _with_unaligned(found, _fits_immediate(shapes.constant((1,), "i64"))) if type.name == "i64" else []


def _buffer_sum_alternatives(type: ValueType) -> list[Alternative]:
    def allowed(offset: Term, _: Path, op: str) -> Term:
        return _foldable(offset) & (TRUE if op == "or" else no_wrap)

    no_wrap = Fact(Ask.FLAG, (), "nuw").term
    found = [*with_offset("offset", value("offset", "i32"), allowed, lambda each: ["offset", _encoded(each)])]
    guard = _fits_immediate(shapes.constant((1,), "i32")) & no_wrap
    return _with_unaligned(found, guard) if type.name == "i32" else []


def _buffer_immediate_alternatives(type: ValueType) -> list[Alternative]:
    offset = shapes.constant((), "i32")
    return [Alternative("constant", node("imm", "i32"), (_encoded(offset),), _fits_immediate(offset))]


_SCALAR = {
    "SMRDImm": (True, "i", _immediate_alternatives),
    "SMRDImm32": (True, "i", None),
    "SMRDSgpr": (True, "r", _register_alternatives),
    "SMRDSgprImm": (True, "ri", _register_and_immediate_alternatives),
    "SMRDBufferImm": (False, "i", _buffer_immediate_alternatives),
    "SMRDBufferImm32": (False, "i", None),
    "SMRDBufferSgprImm": (False, "ri", _buffer_sum_alternatives),
}

MODELS = {
    "SelectMUBUFAddr64": _buffer(ADDR64, "rrri"),
    "SelectMUBUFOffset": _buffer(GLOBAL, "rri"),
    "SelectMUBUFScratchOffen": _buffer(SCRATCH, "rrri"),
    "SelectMUBUFScratchOffset": _buffer(SCRATCH, "rri"),
    # Only the library has this one. LLVM splits the offset when it lowers the intrinsic.
    "SelectBufferOffset": ComplexModel(
        "ri",
        "the offset is the sum of the outputs, and the immediate fits the subtarget's field",
        _lane_offset_contract,
        _lane_offset_alternatives,
    ),
    "SelectBUFSOffset": ComplexModel(
        "r",
        "the output is the value",
        lambda _, type, outputs: (TRUE, outputs[0].read(type.bits)),
        _soffset_alternatives,
    ),
    **{
        f"Select{name}": ComplexModel(
            "r" * based + kinds,
            "the address is the sum of the outputs, with an immediate in the subtarget's unit and range,"
            " no negative offset, and no carry out of the low two bits",
            partial(_scalar_contract, based, kinds, name.endswith("32")),
            alternatives,
            (_UNALIGNED,),
        )
        for name, (based, kinds, alternatives) in _SCALAR.items()
    },
}
