"""The data share: LDS and GDS instructions."""

import re
from collections.abc import Callable
from functools import partial

from patsel.semantics.context import ProofContext
from patsel.semantics.effects import MEMORY_BITS, Place
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.targets.amdgpu.memory import spaces, transfers
from patsel.targets.amdgpu.memory.transfers import Atomic, Bytes
from patsel.targets.amdgpu.subtargets import GFX7, GFX9, since
from patsel.terms import FALSE, Term, concat, const, floats, ite

_ATOMIC = re.compile(r"(?P<op>[A-Z_]+?)(?P<returns>_RTN)?_(?P<type>U|I|B|F|BF)(?P<bits>16|32|64)")
_PAIR = re.compile(r"(READ|WRITE)2(ST64)?_B(32|64)")
_WAIT_COUNTS = ("waitvdst", "waitvsrc")  # Later passes set these, and no value depends on them.
_INTEGER = ("ADD", "SUB", "INC", "DEC", "AND", "OR", "XOR", "COND_SUB")


def _exchange_if_equal(context: ProofContext, old: Term, expected: Term, new: Term) -> Term:
    f = floats.FORMATS[f"f{old.width}"]
    flushes = context.new_opaque("flushes", 1, "whether a float compare-and-swap flushes denormals")
    return ite(floats.equal(f, floats.flush(f, old, flushes), floats.flush(f, expected, flushes)), new, old)


# Updates that only the data share has, by operation and type. Each gets the old value and the data operands.
_OWN: dict[tuple[str, str], Callable[..., Term]] = {
    ("RSUB", "U"): lambda _, old, data: data - old,
    ("MSKOR", "B"): lambda _, old, cleared, data: (old & ~cleared) | data,
    ("CMPST", "F"): _exchange_if_equal,
    ("CMPSTORE", "F"): lambda context, old, new, expected: _exchange_if_equal(context, old, expected, new),
}


def fails_bounds_check(context: ProofContext, base: Term) -> Term:
    """gfx6 checks the base against the limit before it adds the offset."""
    return FALSE if since(context, GFX7) else base.sign


def _unit(run: Execution, offset: Term) -> Bytes:
    def at(size: int, atomic: bool) -> Place:
        context, base, region = run.context, run.read("addr", 32), run.field("gds", 1)
        run.forbid(fails_bounds_check(context, base), "has a negative base")
        if "M0" not in run.instruction.implicit_uses:
            run.forbid(region, "reaches the region space, but doesn't use M0, which holds its bounds")
        if region is not FALSE or not since(context, GFX9):
            context.assume("M0 holds the data share's limit (AMDGPUDAGToDAGISel::glueCopyToM0LDSInit)")
        address = base + offset.zext(32)
        if size > 1:
            # The hardware aligns an address by dropping its low bits, unless it allows this one unaligned.
            strict = atomic or spaces.needs_natural_alignment(context, size)
            exact = FALSE if strict else spaces.lds_unaligned(context)
            address = ite(exact, address, address & -(1 << (size - 1).bit_length()))
        return spaces.place(ite(region, const(spaces.REGION, MEMORY_BITS), spaces.LOCAL), address)

    return Bytes(run.effects, at)


def _pair(reads: bool, size: int, stride: int, run: Execution) -> list[Term]:
    offsets = [run.field(f"offset{index}", 8) for index in (0, 1)]
    units = [_unit(run, offset.zext(32) * stride) for offset in offsets]
    if reads:
        return [concat(*reversed([unit.load(size) for unit in units]))]
    first, second = (run.read(name, 8 * size) for name in ("data0", "data1"))
    units[0].store(first)
    # With equal offsets the instruction writes only the first value.
    units[1].store(ite(offsets[0].eq(offsets[1]), first, second))
    return []


def _parse_atomic(op: str, type: str, bits: int) -> Atomic | None:
    if "F" in type:
        known = op in (("PK_ADD",) if bits == 16 else ("ADD", "MIN", "MAX"))
        element = f"{type.lower()}{bits}"
        return Atomic(f"F{op.removeprefix('PK_')}", max(bits // 8, 4), element) if known else None
    if op in ("MIN", "MAX"):
        return Atomic(op if type == "I" else f"U{op}", bits // 8)
    names = {"WRXCHG": "SWAP", "CMPST": "CMPSWAP", "CMPSTORE": "CMPSWAP", "SUB_CLAMP": "USUB_SAT"}
    name = names.get(op) or transfers.atomic_name(op)
    return Atomic(name, bits // 8) if op in (*names, *_INTEGER) else None


def _update(atomic: Atomic, op: str, returns: bool, run: Execution) -> list[Term]:
    # gfx11 renamed CMPST to CMPSTORE, and swapped its operands.
    names = {"CMPST": ("data1", "data0"), "CMPSTORE": ("data0", "data1")}.get(op, ("data0",))
    unit = _unit(run, run.field("offset", 16))
    old = unit.update(atomic, [run.read(name, 8 * atomic.size) for name in names])
    return [old] if returns else []


def _own_update(new: Callable[..., Term], size: int, returns: bool, run: Execution) -> list[Term]:
    data = [run.read(name, 8 * size) for name in ("data0", "data1") if run.has(name)]
    place = _unit(run, run.field("offset", 16)).at(size, True)
    old = run.effects.update(place, size, lambda old: new(run.context, old, *data))
    return [old] if returns else []


def lane_of(address: Term) -> Term:
    """The lane that a permute addresses: 4 bytes for each lane, with the other bits ignored."""
    return address.extract(2, 6)


def _permute(name: str, run: Execution) -> list[Term]:
    lane = lane_of(run.read("addr", 32) + run.field("offset", 16).zext(32))
    return [run.effects.perform(name, {"lane": lane, "data": run.read("data0", 32)})(32)]


def _swizzle(run: Execution) -> list[Term]:
    operands = {"data": run.read("addr", 32), "pattern": run.field("offset", 16)}
    return [run.effects.perform("ds_swizzle", operands)(32)]


def _parameter(run: Execution) -> list[Term]:
    run.ignore(*_WAIT_COUNTS)
    operands = [run.field("attrchan", 2), run.field("attr", 6), run.implicit("M0").read(32)]
    return [run.context.state("lds_param_load", operands, 32)]


def _direct(run: Execution) -> list[Term]:
    run.ignore(*_WAIT_COUNTS)
    return [run.effects.perform("direct LDS load", {"M0": run.implicit("M0").read(32)})(32)]


_SPECIAL: dict[str, InstructionMeaning] = {
    **{f"DS_{name}_B32": partial(_permute, f"ds_{name.lower()}") for name in ("PERMUTE", "BPERMUTE")},
    "DS_BPERMUTE_FI_B32": partial(_permute, "ds_bpermute_fi_b32"),
    "DS_SWIZZLE_B32": _swizzle,
    **{f"{unit}_PARAM_LOAD": _parameter for unit in ("LDS", "DS")},
    **{f"{unit}_DIRECT_LOAD": _direct for unit in ("LDS", "DS")},
}


def instruction(name: str) -> InstructionMeaning | None:
    if name in _SPECIAL or not name.startswith("DS_"):
        return _SPECIAL.get(name)
    # The _gfx9 forms differ only in not listing M0 among their uses.
    stem = re.sub(r"^DS_|(_gfx9|_t16)+$", "", name)
    if transfer := transfers.plain(stem, "_t16" in name):
        return lambda run: transfer(run, _unit(run, run.field("offset", 16)))
    if match := _PAIR.fullmatch(stem):
        size = int(match[3]) // 8
        return partial(_pair, match[1] == "READ", size, size * (64 if match[2] else 1))
    if (match := _ATOMIC.fullmatch(stem)) is None:
        return None
    op, type, bits, returns = match["op"], match["type"], int(match["bits"]), bool(match["returns"])
    if (op, type) in _OWN:
        return partial(_own_update, _OWN[op, type], bits // 8, returns)
    atomic = _parse_atomic(op, type, bits)
    return partial(_update, atomic, op, returns) if atomic else None
