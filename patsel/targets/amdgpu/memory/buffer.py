"""Buffer instructions.

A descriptor may point anywhere, so if the source is a buffer node, an access is an uninterpreted event.
If the source is a plain load or store, the access has a real address, which `linear_buffers` computes.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from patsel.semantics import arithmetic as math
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Effects
from patsel.semantics.registers import Execution, InstructionMeaning, Register
from patsel.targets.amdgpu.memory import linear_buffers, policy, transfers
from patsel.targets.amdgpu.memory.transfers import Atomic, MemoryUnit, Transfer
from patsel.targets.amdgpu.subtargets import GFX12, since
from patsel.terms import FALSE, TRUE, Term, concat, const, ite

_NAME = re.compile(
    r"T?BUFFER_(.+?)(_TFE)?(?:_t16)?(?:_VBUFFER)?_(OFFSET|OFFEN|IDXEN|BOTHEN|ADDR64)(_RTN)?(?:_exact)?"
)
_FORMAT = re.compile(r"(LOAD|STORE)_FORMAT_(D16_)?(X|XY|XYZ|XYZW)(_gfx80)?")
_WORDS = "buffer load"


def total_offset(context: ProofContext, register: Term, immediate: Term) -> Term:
    """The offset that is swizzled and range-checked. It wraps at 32 bits, except on gfx1250."""
    width = 33 if since(context, GFX12) and context.fact("hasGFX1250Insts()") else 32
    return register.zext(width) + immediate.zext(width)


def indexing(indexed: Term, index: Term) -> dict[str, Term]:
    """An event's index operands. An index of 0 differs from no index, since it changes the range check."""
    return {"idxen bit": indexed, "index": ite(indexed, index, 0)}


@dataclass(frozen=True)
class Buffer:
    """A `MemoryUnit`. `where` has the descriptor, the offsets, the index, the cache bits and any format."""

    effects: Effects
    where: Mapping[str, Term]
    free: Term = FALSE
    status: list[Term] | None = None  # For a TFE access: the list to which a load adds its status word.

    def load(self, size: int, what: str = "") -> Term:
        name = f"buffer load of {what or f'{size} bytes'}{'' if self.status is None else ', with status'}"
        where = self.where
        if not what and self.status is None and size % 4 == 0:
            name, where = _WORDS, {**where, "size": self._size(size)}
        result = self.effects.perform(name, where, self.free)(8 * size + 32)
        if self.status is not None:
            self.status.append(result.extract(8 * size, 32))
        return result.zext(8 * size)

    def _size(self, size: int) -> Term:
        """The event's size operand. Whether a narrower load may replace the source's is left opaque."""
        world, own = self.effects.world, const(size, 8)
        ordinal = sum(event.name == _WORDS for event in self.effects.events)
        twins = [event.operands["size"] for event in world.source.events if event.name == _WORDS][ordinal:]
        if not twins or twins[0].value <= size:
            return own
        return ite(world.context.opaque_bit("how a buffer checks the range of a wider load"), own, twins[0])

    def store(self, data: Term, what: str = "") -> None:
        name = f"buffer store of {what or f'{data.width // 8} bytes'}"
        self.effects.perform(name, {**self.where, "data": data}, self.free)

    def update(self, atomic: Atomic, operands: Sequence[Term]) -> Term:
        named = dict(self.where)
        old = self.effects.perform(f"buffer atomic of {atomic.size} bytes", named, self.free)(8 * atomic.size)
        # The value written is an operand too, but it depends on the event's own result.
        named["new value"] = atomic.new_value(self.effects.world.context, old, operands)
        return old

    def load_formatted(self, count: int, bits: int) -> list[Term]:
        return math.pieces(self.load(count * bits // 8, f"{count} components as {bits} bits"), bits)

    def store_formatted(self, components: Sequence[Term]) -> None:
        self.store(math.joined(components), f"{len(components)} components as {components[0].width} bits")


def _formatted(
    loads: bool, count: int, bits: int, unpacked: bool, run: Execution, unit: MemoryUnit
) -> list[Term]:
    if not isinstance(unit, Buffer):
        raise run.unsupported("has no meaning with a descriptor of plain memory")
    step = 32 if unpacked else bits
    if not loads:
        slots = math.pieces(run.read("vdata", count * step), step)
        unit.store_formatted([slot.zext(bits) for slot in slots])
        return []
    components = unit.load_formatted(count, bits)
    return [math.joined([Register(run.context, "unused half", each).read(step) for each in components])]


def _where(run: Execution, mode: str) -> dict[str, Term]:
    if mode == "ADDR64":
        raise run.unsupported("has a meaning only with a descriptor of global memory")
    count = {"OFFSET": 0, "BOTHEN": 2}.get(mode, 1)
    words = math.pieces(run.read("vaddr", 32 * count), 32) if count else []
    where = {"descriptor": run.read("srsrc", 128), "scalar offset": run.read("soffset", 32)}
    indexed = mode in ("IDXEN", "BOTHEN")
    where |= indexing(const(indexed, 1), words.pop(0) if indexed else const(0, 32))
    immediate = run.field("offset", linear_buffers.offset_bits(run.context))
    where["offset"] = total_offset(run.context, next(iter(words), const(0, 32)), immediate)
    return where | ({"format": run.field("format", 7)} if run.has("format") else {})


def _execute(transfer: Transfer, mode: str, atomic: bool, with_status: bool, run: Execution) -> list[Term]:
    descriptor, source = run.operand("srsrc"), run.effects.world.source
    described = isinstance(descriptor, Register) and descriptor.role
    if (described or (source.accesses and not source.events)) and not with_status:
        return transfer(run, transfers.vector_bytes(run, partial(linear_buffers.place, run, mode)))
    if f"{run.instruction.name}_exact" in run.rules.instructions:
        run.forbid(TRUE, "also writes in a pixel shader's helper lanes, as its `_exact` form doesn't")
    where = _where(run, mode) | policy.of_instruction(run, atomic, swizzles=not atomic)
    unit = Buffer(run.effects, where, status=[] if with_status else None)
    return [concat(*(unit.status or ()), result) for result in transfer(run, unit)]


def instruction(name: str) -> InstructionMeaning | None:
    match = _NAME.fullmatch(name)
    if match is None:
        return None
    transfer = transfers.vector_memory(match[1], true16="_t16" in name, returns=bool(match[4]))
    if format := _FORMAT.fullmatch(match[1]):
        bits = 16 if format[2] else 32
        transfer = partial(_formatted, format[1] == "LOAD", len(format[3]), bits, bool(format[4]))
    if transfer is None or (match[2] and (not match[1].startswith("LOAD") or "D16" in match[1])):
        return None
    return partial(_execute, transfer, match[3], match[1].startswith("ATOMIC"), bool(match[2]))
