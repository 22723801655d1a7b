"""Address spaces, and the memories that they reach."""

from patsel.semantics.arithmetic import fits
from patsel.semantics.call import NodeCall
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import MEMORY_BITS, Place
from patsel.targets.amdgpu.subtargets import GFX9, UNALIGNED, since
from patsel.terms import FALSE, Term, all_of, any_of, concat, const, ite

FLAT, GLOBAL, REGION, LOCAL, CONSTANT, PRIVATE, CONSTANT_32BIT = range(7)
_NAMES = [f"{name}_ADDRESS" for name in ("FLAT", "GLOBAL", "REGION", "LOCAL", "CONSTANT", "PRIVATE")]
CONSTANTS = {f"AMDGPUAS::{name}": space for space, name in enumerate((*_NAMES, "CONSTANT_ADDRESS_32BIT"))}

# A memory's number is that of the address space that reaches only it.
MEMORIES = ("another space", "global", "region", "local", "", "private", "", "")

# Scratch and the data share hold a few megabytes at most. LLVM counts on this when it folds an offset.
NARROW_LIMIT = 1 << 30

_WINDOWS, HIGH_HALF = ("local window", "private window"), "high half of 32-bit addresses"
# The values for evaluating a DAG. A proof holds for all.
USUAL_STATE = {_WINDOWS[0]: 0x1_0000, _WINDOWS[1]: 0x2_0000, HIGH_HALF: 0}


def place(space: int | Term, address: Term) -> Place:
    """The place of an address, which has 64 bits in global memory and 32 elsewhere."""
    return Place(const(space, MEMORY_BITS) if isinstance(space, int) else space, address.zext(64))


def _windows(context: ProofContext) -> list[Term]:
    """The upper halves of the flat addresses of local and of private memory."""
    return [context.shared_input(label, 32) for label in _WINDOWS]


def flat_place(context: ProofContext, base: Term, offset: Term | int = 0) -> Place:
    """The place of a flat address. The base's upper half alone picks the LDS or the scratch window."""
    window, address = base.extract(32, 32), base + offset
    local, private = (window.eq(each) for each in _windows(context))
    memory = ite(local, const(LOCAL, MEMORY_BITS), ite(private, const(PRIVATE, MEMORY_BITS), GLOBAL))
    return Place(memory, ite(local | private, address.zext(32).zext(64), address))


def same_memory(context: ProofContext, base: Term, address: Term) -> Term:
    return flat_place(context, base).memory.eq(flat_place(context, address).memory)


def require_in_bounds(call: NodeCall) -> None:
    """Assume that no window's edge lies between an `inbounds` sum and its base."""
    if call.flag("inbounds") is FALSE or call.type.name != "i64":
        return
    context, (a, b) = call.context, (arg.bits for arg in call.args)
    context.assume("an `inbounds` sum stays in its object, and so in one window of the flat space")
    if call.operator.opcode == "ISD::PTRADD":
        context.require(~call.flag("inbounds") | _crosses_no_edge(context, a, b))
        return
    for base, offset in ((a, b), (b, a)):  # An `add` doesn't say which is the base.
        context.require(~call.flag("inbounds") | ~fits(offset, 32, True) | same_memory(context, base, a + b))


def _crosses_no_edge(context: ProofContext, base: Term, offset: Term) -> Term:
    start, end = base.extract(32, 32), (base + offset).extract(32, 32)
    same_side = (
        start.ult(each).eq(end.ult(each)) & each.ult(start).eq(each.ult(end)) for each in _windows(context)
    )
    return all_of(same_side) & (base + offset).ult(base).eq(offset.sign)


def high_half(context: ProofContext) -> Term:
    return context.shared_input(HIGH_HALF, 32)


def widened(context: ProofContext, address: Term) -> Term:
    """Extend a global address to 64 bits. A 32-bit one gets the high half that its function specifies."""
    if address.width != 32:
        return address.zext(64)
    return concat(high_half(context), address)


def is_constant(space: Term) -> Term:
    return space.eq(CONSTANT) | space.eq(CONSTANT_32BIT)


def is_misaligned(address: Term, size: int) -> Term:
    """Whether `address` isn't a multiple of `size`, rounded up to a power of two."""
    return (address & (1 << (size - 1).bit_length()) - 1).ne(0)


def needs_natural_alignment(context: ProofContext, size: int) -> bool:
    """Whether a data share access must be aligned in every mode, as a wide one must on gfx10.1."""
    return size > 4 and bool(context.fact("hasLDSMisalignedBug()"))


def locate(context: ProofContext, space: Term, address: Term, size: int, writes: bool) -> tuple[Place, Term]:
    def among(*spaces: int) -> Term:
        return any_of(space.eq(each) for each in spaces)

    wide = widened(context, address)
    first, last = flat_place(context, wide), flat_place(context, wide + (size - 1))
    flat, narrow = among(FLAT), among(REGION, LOCAL, PRIVATE)
    constant = is_constant(space)
    is_global = among(GLOBAL) | constant
    memory = ite(narrow, space.zext(MEMORY_BITS), is_global.zext(MEMORY_BITS))
    found = Place(
        ite(flat, first.memory, memory),
        ite(flat, first.address, ite(narrow, address.zext(32).zext(64), wide)),
    )
    # An access lies in one memory and doesn't wrap, and no global object lies in a window.
    whole = first.memory.eq(last.memory) & (flat | first.memory.eq(GLOBAL))
    valid = ite(
        narrow, address.zext(32).ule(NARROW_LIMIT - size), address.ule(-size) & (whole | ~(flat | is_global))
    )
    return found, valid & ~constant if writes else valid


def lds_unaligned(context: ProofContext) -> Term:
    return context.has(UNALIGNED) if since(context, GFX9) else FALSE
