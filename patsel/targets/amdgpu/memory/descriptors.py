"""The ComplexPatterns of the buffer and scalar memory instructions."""

from functools import partial

from patsel.rules.model import ValueType
from patsel.semantics import arithmetic as math
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Register
from patsel.targets.amdgpu.memory import linear_buffers, scalar, scaling, spaces
from patsel.targets.amdgpu.memory.addressing import never, unsigned
from patsel.targets.amdgpu.memory.linear_buffers import ADDR64, GLOBAL, SCRATCH, offset_bits
from patsel.terms import TRUE, Term, const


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
        # A rule's proof goes by the role alone, which spares it a case for each layout.
        fits &= linear_buffers.has_role(context, descriptor) if context.contract_goal is not None else TRUE
        return fits, descriptor.read(64) + (offset + soffset.read(32).zext(64) + lane)
    whole, skipped = linear_buffers.scratch_offset(context, soffset.read(32))
    address = lane + offset.zext(32) + skipped
    in_range = ~linear_buffers.fails_range_check(context, lane)
    return fits & whole & (in_range | address.uge(spaces.NARROW_LIMIT)), address


def _buffer(role: str, outputs: str) -> ComplexModel:
    promise = f"the first output is {role}, and the address is its base plus the others"
    scaled = ", of which the scalar offset counts the whole wave's bytes" * (role == SCRATCH)
    return ComplexModel(outputs, promise + scaled, partial(_buffer_contract, role))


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


_SCALAR = {
    "SMRDImm": (True, "i"),
    "SMRDImm32": (True, "i"),
    "SMRDSgpr": (True, "r"),
    "SMRDSgprImm": (True, "ri"),
    "SMRDBufferImm": (False, "i"),
    "SMRDBufferImm32": (False, "i"),
    "SMRDBufferSgprImm": (False, "ri"),
}

MODELS = {
    "SelectMUBUFAddr64": _buffer(ADDR64, "rrri"),
    "SelectMUBUFOffset": _buffer(GLOBAL, "rri"),
    "SelectMUBUFScratchOffen": _buffer(SCRATCH, "rrri"),
    "SelectMUBUFScratchOffset": _buffer(SCRATCH, "rri"),
    "SelectBUFSOffset": ComplexModel(
        "r",
        "the output is the value",
        lambda _, type, outputs: (TRUE, outputs[0].read(type.bits)),
    ),
    **{
        f"Select{name}": ComplexModel(
            "r" * based + kinds,
            "the address is the sum of the outputs, with an immediate in the subtarget's unit and range,"
            " no negative offset, and no carry out of the low two bits",
            partial(_scalar_contract, based, kinds, name.endswith("32")),
        )
        for name, (based, kinds) in _SCALAR.items()
    },
}
