"""The ComplexPatterns of the buffer and scalar memory instructions."""

from functools import partial

from patsel.rules.model import Tree, ValueType
from patsel.semantics import arithmetic as math
from patsel.semantics.complexes import ComplexModel, Outputs
from patsel.semantics.context import Context
from patsel.semantics.registers import Register
from patsel.semantics.selection import Alternative, Physical
from patsel.targets.amdgpu.memory import buffer, scalar, shapes
from patsel.targets.amdgpu.memory.addressing import never, unsigned
from patsel.targets.amdgpu.memory.shapes import ZERO, node, subtarget, value, with_offset
from patsel.targets.amdgpu.subtargets import GENERATION, GFX8, GFX12
from patsel.terms import TRUE, Term, const, ite


def _buffer_contract(role: str, context: Context, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    descriptor, *vector, soffset, immediate = outputs
    width = 64 if role == buffer.GLOBAL_DESCRIPTOR else 32
    if isinstance(descriptor, Register):
        descriptor.role = role
    if type.bits != width or not isinstance(descriptor, Register):
        return never(type)
    fits, address = unsigned(immediate, buffer.offset_bits(context))
    address += soffset.read(32).zext(64)
    for register in vector:
        address += register.read(width).zext(64)
    return fits, descriptor.read(64) + address if width == 64 else address.zext(32)


def _buffer(role: str, outputs: str) -> ComplexModel:
    # Making a descriptor takes the function's own state, so only a host can match these.
    promise = f"the first output is {role}, and the address is its base plus the others"
    return ComplexModel(outputs, promise, partial(_buffer_contract, role), None)


def _soffset_alternatives(type: ValueType) -> list[Alternative]:
    null = shapes.constant((), "i32").eq(0) & subtarget(GENERATION).uge(GFX12)
    found = [
        Alternative("zero", node("imm", "i32"), (Physical("SGPR_NULL"),), null),
        Alternative("value", value("offset", "i32"), ("offset",)),
    ]
    return found if type.name == "i32" else []


def _lane_offset_contract(context: Context, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    fits, immediate = unsigned(outputs[1], buffer.offset_bits(context))
    return (fits, outputs[0].read(32) + immediate.zext(32)) if type.name == "i32" else never(type)


def _lane_offset_alternatives(type: ValueType) -> list[Alternative]:
    base, limit = value("base", "i32"), ite(subtarget(GENERATION).uge(GFX12), const(1 << 23, 64), 1 << 12)
    folded = with_offset("base", base, lambda offset, *_: offset.ult(limit), lambda o: ["base", o.zext(32)])
    return [*folded, Alternative("base", base, ("base", ZERO))] if type.name == "i32" else []


def _scalar_contract(
    based: bool, kinds: str, literal: bool, context: Context, type: ValueType, outputs: Outputs
) -> tuple[Term, Term]:
    holds, address = TRUE, outputs[0].read(64) if based else const(0, 64)
    for kind, output in zip(kinds, outputs[based:], strict=True):
        if kind == "r":
            address += output.read(32).zext(64)
        else:
            bits, signed, unit = scalar.offset_field(context, literal, buffer=not based)
            fits, field = unsigned(output, bits)
            holds &= math.fits(output.read(64), bits, True) if signed else fits
            address += (output.read(64) if signed else field) * unit
    # A 32-bit constant address is widened first.
    return holds & math.fits(address, type.bits, False) if based else holds, address.zext(type.bits)


def _encoded(offset: Term) -> Term:
    return ite(subtarget(GENERATION).ult(GFX8), offset.lshr(2), offset).zext(32)


def _fits_immediate(offset: Term) -> Term:
    level = subtarget(GENERATION)
    in_words = offset.ult(4 << 8) & (offset & 3).eq(0)
    return ite(level.ult(GFX8), in_words, offset.ult(ite(level.uge(GFX12), const(1 << 23, 64), 1 << 20)))


def _immediate_alternatives(type: ValueType) -> list[Alternative]:
    base = value("base", "i64")
    folded = with_offset(
        "base", base, lambda offset, *_: _fits_immediate(offset), lambda o: ["base", _encoded(o)]
    )
    return [*folded, Alternative("base", base, ("base", ZERO))] if type.name == "i64" else []


def _sums(type: ValueType) -> dict[str, Tree]:
    found = shapes.sums(("base", "offset"), value("base", "i64"), node("zext", "i64", value("offset", "i32")))
    return {name: sum for name, sum, _ in found if type.name == "i64"}


def _register_alternatives(type: ValueType) -> list[Alternative]:
    return [Alternative(name, sum, ("base", "offset")) for name, sum in _sums(type).items()]


def _register_and_immediate_alternatives(type: ValueType) -> list[Alternative]:
    return [
        alternative
        for name, sum in _sums(type).items()
        for alternative in with_offset(
            f"({name})",
            sum,
            lambda offset, *_: _fits_immediate(offset),
            lambda o: ["base", "offset", _encoded(o)],
        )
    ]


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
    "SMRDBufferSgprImm": (False, "ri", None),
}

MODELS = {
    "SelectMUBUFAddr64": _buffer(buffer.GLOBAL_DESCRIPTOR, "rrri"),
    "SelectMUBUFOffset": _buffer(buffer.GLOBAL_DESCRIPTOR, "rri"),
    "SelectMUBUFScratchOffen": _buffer(buffer.SCRATCH_DESCRIPTOR, "rrri"),
    "SelectMUBUFScratchOffset": _buffer(buffer.SCRATCH_DESCRIPTOR, "rri"),
    # The library's own. LLVM splits this offset when it lowers the intrinsic.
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
            "the address is the sum of the outputs, with an immediate in the subtarget's unit and range",
            partial(_scalar_contract, based, kinds, name.endswith("32")),
            alternatives,
        )
        for name, (based, kinds, alternatives) in _SCALAR.items()
    },
}
