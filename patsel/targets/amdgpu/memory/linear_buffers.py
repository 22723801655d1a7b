"""The addresses of a buffer instruction whose descriptor stands for plain memory."""

from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Place
from patsel.semantics.registers import Execution, Register
from patsel.targets.amdgpu.memory import spaces
from patsel.targets.amdgpu.subtargets import GFX9, GFX10, GFX11, GFX12, since, wave_size
from patsel.terms import FALSE, TRUE, Term, concat, const, ite

# The values of `Register.role` that a ComplexPattern's contract may give a descriptor.
GLOBAL = "a descriptor of global memory"
ADDR64 = "a descriptor of global memory with no records"
SCRATCH = "the descriptor of scratch"
_BASE_BITS = 48
_RAW = 3  # The bounds check of gfx10 and later that looks at the offset alone.


def offset_bits(context: ProofContext) -> int:
    return 23 if since(context, GFX12) else 12


def scratch_offset(context: ProofContext, scalar: Term) -> tuple[Term, Term]:
    """Whether a scalar offset into scratch skips whole rows, and how many bytes of each lane it skips.

    Scratch interleaves the lanes' words, and the scalar offset isn't swizzled: it counts the wave's bytes.
    """
    lanes = wave_size(context)
    return (scalar & 4 * lanes - 1).eq(0), scalar.lshr(lanes.bit_length() - 1)


def fails_range_check(context: ProofContext, lane_offset: Term) -> Term:
    """Before gfx9, a scratch access range-checks its offset register alone, so a negative one fails."""
    return FALSE if since(context, GFX9) else lane_offset.sign


def place(run: Execution, mode: str, size: int) -> Place:
    descriptor, context = run.operand("srsrc"), run.context
    role = descriptor.role if isinstance(descriptor, Register) else ""
    if mode in ("IDXEN", "BOTHEN") or (mode == "ADDR64" and role == SCRATCH):
        raise run.unsupported(f"has no meaning with {role or 'a descriptor of plain memory'}")
    lane = run.read("vaddr", 32) if mode == "OFFEN" else const(0, 32)
    offset, scalar = lane + run.field("offset", offset_bits(context)).zext(32), run.read("soffset", 32)
    if role == SCRATCH:
        whole, skipped = scratch_offset(context, scalar)
        run.forbid(~whole, "has a scalar offset that leads into another lane's scratch")
        run.forbid(fails_range_check(context, lane), "has a negative offset in its register")
        return spaces.place(spaces.PRIVATE, offset + skipped)
    total = offset.zext(64) + scalar.zext(64) + (run.read("vaddr", 64) if mode == "ADDR64" else 0)
    if role:
        run.forbid(const(role == ADDR64 and mode != "ADDR64", 1), "is out of its buffer's range")
        return spaces.place(spaces.GLOBAL, descriptor.read(64) + total)
    bits = descriptor.read(128)
    known = _is_linear(context, bits)
    if mode != "ADDR64":
        records = bits.extract(64, 32)
        run.forbid(known & offset.uge(records), "is out of its buffer's range")
        known &= (total + size).ule(records.zext(64))  # Processors differ on what counts toward the range.
    _require_short_addresses(run)
    elsewhere = context.new_opaque(
        "buffer address", 64, "where a descriptor with a stride or a swizzle leads"
    )
    return spaces.place(spaces.GLOBAL, ite(known, bits.zext(_BASE_BITS).zext(64) + total, elsewhere))


def has_role(context: ProofContext, descriptor: Register) -> Term:
    """Whether the two words after the base are those of plain memory, with a range that holds any offset."""
    if context.fact("hasGFX1250Insts()"):  # Its layout differs, and it has flat instructions for these.
        return TRUE
    words = descriptor.read(128).extract(64, 64)
    in_range = words.zext(32).eq(-1) if descriptor.role == GLOBAL else TRUE
    # Before gfx9, the ATC bit says whether the address is one of HSA's, which the IOMMU translates.
    translated = TRUE if since(context, GFX9) else words.bit(56).eq(context.has("isAmdHsaOS()"))
    return in_range & translated & _is_linear(context, concat(words, const(0, 64)))


def _is_linear(context: ProofContext, descriptor: Term) -> Term:
    """Whether a descriptor has no stride, swizzle or lane index, and a format other than "unbound"."""
    if context.fact("hasGFX1250Insts()"):  # gfx1250's descriptor has another layout.
        return FALSE
    flags = descriptor.extract(96, 32)
    linear = descriptor.extract(_BASE_BITS, 16).eq(0) & ~flags.bit(23) & flags.extract(30, 2).eq(0)
    if not since(context, GFX10):
        return linear & flags.extract(15, 4).ne(0)
    level = TRUE if since(context, GFX11) else flags.bit(24)
    return linear & level & flags.extract(12, 6).ne(0) & flags.extract(28, 2).eq(_RAW)


def _require_short_addresses(run: Execution) -> None:
    run.context.assume(
        "a global address fits the 48 bits of a descriptor's base (SITargetLowering::buildRSRC)"
    )
    for access in run.effects.world.source.accesses:
        run.context.require(access.place.memory.ne(spaces.GLOBAL) | access.place.address.ult(1 << _BASE_BITS))
