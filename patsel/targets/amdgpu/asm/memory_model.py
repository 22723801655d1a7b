"""The cache bits, waits, write-backs and invalidates that give each access and fence its ordering.

This follows "Memory Model" in LLVM's AMDGPUUsage, for the default modes: a work-group may span
both compute units of a WGP from gfx10 on, and isn't split on gfx90a. An ordering orders all address spaces.
"""

from collections.abc import Iterable, Iterator

from patsel.dag.assembly import CannotAssemble
from patsel.dag.model import SCOPES, Memory
from patsel.targets.amdgpu.asm.code import MachineInstr
from patsel.targets.amdgpu.asm.counters import Drain, Traffic
from patsel.targets.amdgpu.asm.isa import VMEM, Isa, Real, RealOperand
from patsel.targets.amdgpu.memory.spaces import CONSTANT, CONSTANT_32BIT, LOCAL, PRIVATE, REGION
from patsel.targets.amdgpu.subtargets import GFX9, GFX10, GFX11, GFX12

_SINGLE_THREAD, _WAVEFRONT, _WORKGROUP, _AGENT, _SYSTEM = range(len(SCOPES))
# For each address space, the widest scope whose threads can reach it.
_WIDEST = {PRIVATE: _SINGLE_THREAD, LOCAL: _WORKGROUP, REGION: _AGENT}
_LOADS: tuple[Traffic, ...] = ("load", "sample", "bvh")
_ACQUIRES = ("acquire", "acq_rel", "seq_cst")
_RELEASES = ("release", "acq_rel", "seq_cst")

_GLC, _DLC = 1, 4
# gfx12 has a field for the scope in place of those bits.
_SCOPE_SHIFT = 3
_SCOPE_FIELD = {_WORKGROUP: 1, _AGENT: 2, _SYSTEM: 3}

# The pseudo has no encoding, and so no record among the real instructions.
_FENCE_FIELDS = (RealOperand("ordering", "i32imm"), RealOperand("scope", "i32imm"))
FENCE = Real(
    "ATOMIC_FENCE", "", "cache", False, False, (), (), (), _FENCE_FIELDS, (), (), "", False, 0, b"", ()
)
# LLVM's numbers for them.
_FENCE_ORDERINGS = dict(enumerate(("acquire", "release", "acq_rel", "seq_cst"), 4))
FENCE_SCOPES = dict(enumerate(("singlethread", "system", "agent", "workgroup", "wavefront")))


def apply_memory_model(isa: Isa, ops: Iterable[MachineInstr]) -> Iterator[MachineInstr | Drain]:
    for op in ops:
        real = op.real
        mem = op.origin.mem if op.origin and (real.loads or real.stores) else None
        if real is FENCE:
            yield from _fence(isa, op)
        elif real.pseudo == "S_BARRIER" and isa.level == GFX9 and not isa.is_gfx90a:
            # Its waves can't leave a barrier to replay an access that faults.
            yield _drain(op, *_LOADS, "store", "ds", "km")
            yield op
        elif mem and real.unit == "smem":
            check_scalar(op, mem)
            yield op
        elif mem and mem.ordering != "none":
            yield from [op] if mem.ordering == "unordered" else _atomic(isa, op, mem)
        elif mem and mem.volatile and real.unit in VMEM and real.loads != real.stores:
            yield from _plain(isa, _volatile(isa, op))
            yield _drain(op, "store") if real.stores else _drain(op, *_LOADS)
        else:
            yield from _plain(isa, op)


def is_constant(mem: Memory) -> bool:
    """Whether no store can follow. `invariant` also marks a load that only no earlier store reaches."""
    return mem.addrspace in (CONSTANT, CONSTANT_32BIT)


def check_scalar(op: MachineInstr, mem: Memory) -> None:
    if mem.ordering != "none" or (mem.volatile and not (mem.invariant or is_constant(mem))):
        kind = "volatile" if mem.ordering == "none" else "atomic"
        raise CannotAssemble(
            f"{op.real.pseudo} can't be {kind}: stores don't update the scalar cache", op.origin
        )


def _drain(op: MachineInstr, *traffic: Traffic) -> Drain:
    return Drain(frozenset(traffic), op.origin)


def _plain(isa: Isa, op: MachineInstr) -> Iterator[MachineInstr | Drain]:
    """On gfx12, a store of system scope that isn't atomic could overtake earlier accesses."""
    system = isa.level >= GFX12 and op.field("cpol") >> _SCOPE_SHIFT == _SCOPE_FIELD[_SYSTEM]
    if system and op.real.stores and not op.real.loads:
        yield _drain(op, *_LOADS, "km", "store")
    yield op


def _with_bits(op: MachineInstr, bits: int) -> MachineInstr:
    return op.with_fields(cpol=op.field("cpol") | bits) if "cpol" in op.operands else op


def _with_scope(op: MachineInstr, scope: int) -> MachineInstr:
    """Set gfx12's scope field, unless the rule already gave a wider scope."""
    given, hint = divmod(op.field("cpol"), 1 << _SCOPE_SHIFT)
    field = max(given, _SCOPE_FIELD.get(scope, 0))
    return op.with_fields(cpol=field << _SCOPE_SHIFT | hint) if "cpol" in op.operands else op


def _volatile(isa: Isa, op: MachineInstr) -> MachineInstr:
    if isa.level >= GFX12:
        return _with_scope(op, _SYSTEM)
    load = _GLC if isa.level == GFX9 else _GLC | _DLC
    store = _DLC if isa.level == GFX11 else 0
    return _with_bits(op, load if op.real.loads else store)


def _shares_cache(isa: Isa, scope: int) -> bool:
    """On gfx9 a work-group shares one L1, which keeps its accesses in order."""
    return scope < (_AGENT if isa.level == GFX9 else _WORKGROUP)


def _earlier_accesses(isa: Isa, op: MachineInstr, scope: int) -> Iterator[Drain]:
    if not _shares_cache(isa, scope):
        yield _drain(op, *_LOADS, "store")
    if scope >= _WORKGROUP:
        yield _drain(op, "ds")


def fence_kind(op: MachineInstr) -> tuple[str, str]:
    """A fence's ordering and scope."""
    for name, known in (("ordering", _FENCE_ORDERINGS), ("scope", FENCE_SCOPES)):
        if op.field(name) not in known:
            raise op.breach(name, f"is {op.field(name)}, but must be {min(known)} to {max(known)}")
    return _FENCE_ORDERINGS[op.field("ordering")], FENCE_SCOPES[op.field("scope")]


def _fence(isa: Isa, op: MachineInstr) -> Iterator[MachineInstr | Drain]:
    """An acquire waits for stores too: the atomic that it pairs with may return nothing."""
    ordering, name = fence_kind(op)
    scope = SCOPES.index(name)
    if ordering in _RELEASES:
        yield from _write_back(isa, op, scope)
    yield from _earlier_accesses(isa, op, scope)
    if ordering in _ACQUIRES and not _shares_cache(isa, scope):
        yield from _invalidate(isa, op, scope)


def _atomic(isa: Isa, op: MachineInstr, mem: Memory) -> Iterator[MachineInstr | Drain]:
    real = op.real
    scope = min(SCOPES.index(mem.scope), _WIDEST.get(mem.addrspace, _SYSTEM))
    shares_cache = _shares_cache(isa, scope)
    releases = real.stores and mem.ordering in _RELEASES
    if releases:
        yield from _write_back(isa, op, scope)
    if releases or mem.ordering == "seq_cst":
        yield from _earlier_accesses(isa, op, scope)
    yield op if shares_cache else _coherent(isa, op, scope)
    if real.loads and mem.ordering in _ACQUIRES:
        if real.unit in VMEM and not shares_cache:
            yield _drain(op, "load" if real.outputs else "store")
        if real.unit in ("flat", "ds") and scope >= (_AGENT if mem.addrspace == REGION else _WORKGROUP):
            yield _drain(op, "ds")
        if not shares_cache:
            yield from _invalidate(isa, op, scope)


def _coherent(isa: Isa, op: MachineInstr, scope: int) -> MachineInstr:
    """Make `op` bypass the caches that `scope` doesn't share. Before gfx12 only loads need that."""
    if isa.level >= GFX12:
        return _with_scope(op, scope)
    if op.real.stores:
        return op
    return _with_bits(op, _GLC | _DLC if isa.level == GFX10 and scope >= _AGENT else _GLC)


def _write_back(isa: Isa, op: MachineInstr, scope: int) -> Iterator[MachineInstr]:
    if scope == _SYSTEM and isa.level >= GFX12:
        yield MachineInstr(isa.reals["GLOBAL_WB"], {"scope": _SCOPE_FIELD[scope]}, op.origin)
    elif scope == _SYSTEM and isa.is_gfx90a:
        yield MachineInstr(isa.reals["BUFFER_WBL2"], {}, op.origin)


def _invalidate(isa: Isa, op: MachineInstr, scope: int) -> Iterator[MachineInstr | Drain]:
    """Invalidate the outer cache first, or the inner one could refill from its stale lines."""
    if isa.level >= GFX12:
        yield MachineInstr(isa.reals["GLOBAL_INV"], {"scope": _SCOPE_FIELD[scope]}, op.origin)
        return
    if isa.level == GFX9:
        names = ["BUFFER_INVL2"] * (isa.is_gfx90a and scope == _SYSTEM) + ["BUFFER_WBINVL1_VOL"]
    else:
        names = ["BUFFER_GL1_INV"] * (scope >= _AGENT) + ["BUFFER_GL0_INV"]
    # A load still in flight could put a stale line back.
    yield _drain(op, "load")
    yield from (MachineInstr(isa.reals[name], {}, op.origin) for name in names)
