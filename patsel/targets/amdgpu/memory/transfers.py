"""What a memory instruction moves, read from its name. A `MemoryUnit` says where the bytes are."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from patsel.semantics import arithmetic as math
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Effects, Place
from patsel.semantics.isd import memory
from patsel.semantics.registers import Execution
from patsel.targets.amdgpu.memory import float_atomics, policy, spaces
from patsel.targets.amdgpu.subtargets import D16_PRESERVES, UNALIGNED
from patsel.terms import FALSE, Term, any_of, concat, ite


@dataclass(frozen=True)
class Atomic:
    """An atomic update. `name` is a key of `memory.UPDATES`, or CMPSWAP, FADD, FMIN or FMAX."""

    name: str
    size: int
    element: str = ""  # The element type of a float update.

    def new_value(
        self, context: ProofContext, old: Term, operands: Sequence[Term], in_lds: Term = FALSE
    ) -> Term:
        """The value to write. A compare-and-swap's operands are the new value, then the expected one."""
        if self.name == "CMPSWAP":
            return memory.exchange_if(operands[1], operands[0], old)
        if self.element:
            return float_atomics.update(context, self.name, self.element, old, operands[0], in_lds)
        return memory.UPDATES[self.name](old, *operands)


class MemoryUnit(Protocol):
    def load(self, size: int) -> Term: ...

    def store(self, data: Term) -> None: ...

    def update(self, atomic: Atomic, operands: Sequence[Term]) -> Term: ...


@dataclass(frozen=True)
class Bytes:
    """Plain memory. `at` gives the place from the size, and from whether the access is an atomic update."""

    effects: Effects
    at: Callable[[int, bool], Place]

    def load(self, size: int) -> Term:
        return self.effects.load(self.at(size, False), size)

    def store(self, data: Term) -> None:
        self.effects.store(self.at(data.width // 8, False), data)

    def update(self, atomic: Atomic, operands: Sequence[Term]) -> Term:
        place, context = self.at(atomic.size, True), self.effects.world.context
        in_lds = place.memory.eq(spaces.LOCAL) | place.memory.eq(spaces.REGION)
        return self.effects.update(
            place, atomic.size, lambda old: atomic.new_value(context, old, operands, in_lds)
        )


def vector_bytes(run: Execution, at: Callable[[int], Place]) -> Bytes:
    """Plain memory, as the flat, global, scratch and buffer instructions reach it."""

    def checked(size: int, _: bool) -> Place:
        place, source = at(size), run.effects.world.source.accesses
        if [access.size for access in source] != [
            size
        ]:  # At the source's size, the access must be the source's.
            # A misaligned access in the source implies that unaligned access is on.
            off = ~any_of(spaces.is_misaligned(each.place.address, min(each.size, 4)) for each in source)
            misaligned = spaces.is_misaligned(place.address, min(size, 4))
            run.forbid(
                misaligned & off & ~run.context.has(UNALIGNED), "is misaligned, with unaligned access off"
            )
        return place

    policy.check_plain(run)
    return Bytes(run.effects, checked)


Transfer: TypeAlias = Callable[[Execution, MemoryUnit], list[Term]]

_BYTES = {"BYTE": 1, "SHORT": 2, "DWORD": 4}
_PLAIN = re.compile(
    r"(?P<way>LOAD|READ|STORE|WRITE)_"
    r"(?:(?P<sign>[US]?)(?P<unit>BYTE|SHORT|DWORD)(?:X(?P<count>\d+))?|(?P<type>[UIB])(?P<bits>8|16|32|64|96|128))"
    r"(?P<half>_D16(?P<high>_HI)?)?"
)
_RENAMED = {"SMIN": "MIN", "SMAX": "MAX", "INC": "UINC_WRAP", "DEC": "UDEC_WRAP", "CSUB": "USUB_SAT"}
_RENAMED |= {"COND_SUB": "USUB_COND", "COND_SUB_U32": "USUB_COND"}


def atomic_name(name: str) -> str:
    """From the ISA's name for an integer update to that of the generic node."""
    return _RENAMED.get(name, name)


def _tied(run: Execution) -> Term:
    return run.read("vdst_in" if run.has("vdst_in") else "vdata_in", 32)


def data_operand(run: Execution) -> str:
    return next(filter(run.has, ("vdata", "data0")), "vdata_in")


def plain(name: str, true16: bool) -> Transfer | None:
    """A load or a store, such as LOAD_SBYTE_D16_HI or WRITE_B64. A true16 one has a 16-bit register."""
    match = _PLAIN.fullmatch(name)
    if match is None:
        return None
    size = _BYTES[match["unit"]] * int(match["count"] or 1) if match["unit"] else int(match["bits"]) // 8
    signed = match["sign"] == "S" or match["type"] == "I"

    def store(run: Execution, unit: MemoryUnit) -> list[Term]:
        low = 16 if match["high"] else 0
        unit.store(run.read(data_operand(run), low + 8 * size).extract(low, 8 * size))
        return []

    def load(run: Execution, unit: MemoryUnit) -> list[Term]:
        data = unit.load(size)
        if true16 or not match["half"]:
            return [math.extend(data, max(data.width, 16 if true16 else 32), signed)]
        half = math.extend(data, 16, signed)
        lost = run.context.new_input("the half that ECC overwrites", 32)
        kept = ite(run.context.has(D16_PRESERVES), _tied(run), lost)
        return [concat(half, kept.zext(16)) if match["high"] else concat(kept.extract(16, 16), half)]

    return load if match["way"] in ("LOAD", "READ") else store


def parse_atomic(name: str) -> Atomic | None:
    """Parse the part after ATOMIC_ in the name of a flat, global or buffer instruction."""
    stem = name.removesuffix("_X2")
    size = 4 if stem == name else 8
    if atomic_name(stem) in ("CMPSWAP", *memory.UPDATES):
        return Atomic(atomic_name(stem), size)
    if stem in ("FMIN", "FMAX"):
        return Atomic(stem, size, f"f{8 * size}")
    if match := re.fullmatch(r"(?:PK_)?(ADD|MIN|MAX)_(B?F(16|32|64))", name):
        return Atomic(f"F{match[1]}", 8 if match[3] == "64" else 4, match[2].lower())
    return None


def vector_memory(name: str, true16: bool, returns: bool) -> Transfer | None:
    """What a flat, global, scratch or buffer instruction of this name does."""
    atomic = parse_atomic(name.removeprefix("ATOMIC_")) if name.startswith("ATOMIC_") else None
    if atomic is None:
        return None if returns else plain(name, true16)

    def update(run: Execution, unit: MemoryUnit) -> list[Term]:
        policy.check_return(run)
        width = 8 * atomic.size
        data = run.read(data_operand(run), width * (2 if atomic.name == "CMPSWAP" else 1))
        old = unit.update(atomic, math.pieces(data, width))
        return [old] if returns else []

    return update
