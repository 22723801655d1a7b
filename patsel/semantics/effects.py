"""Byte-addressed memory, and the memory accesses and uninterpreted events of each side of a rule."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from patsel.semantics.arithmetic import pieces
from patsel.semantics.context import WIRING_ONLY, ProofContext
from patsel.semantics.orderings import NOT_ATOMIC
from patsel.semantics.values import LABEL, Unsupported
from patsel.terms import FALSE, Term, concat, const, ite, variables

MEMORY_BITS = 3
EVENT_MEMORY = "which bytes an uninterpreted effect reads or writes"


@dataclass(frozen=True)
class Place:
    """The location of a byte: one of the target's memories, and a 64-bit address in it."""

    memory: Term
    address: Term

    def eq(self, other: "Place") -> Term:
        return self.memory.eq(other.memory) & self.address.eq(other.address)

    def after(self, count: Term | int) -> "Place":
        return Place(self.memory, self.address + (count if isinstance(count, int) else count.zext(64)))


@dataclass(frozen=True)
class Access:
    """One indivisible access. An atomic update both reads and writes."""

    place: Place
    size: int
    read: Term | None = None
    written: Term | None = None
    poison: Term | None = None  # A bit for each byte written, if any may be poison.
    atomic: bool = False
    ordering: Term = NOT_ATOMIC  # The ordering that a node requires, or that an instruction provides.
    # Set only for a node's access:
    volatile: Term = FALSE
    invariant: Term = FALSE  # The program has not written these bytes before this read.
    # Set only for an instruction's access:
    instruction: int = -1  # Accesses that one instruction makes have the same number.
    may_tear: bool = False  # It can't stand in for an atomic access.
    incoherent: bool = False  # It reads through a cache that stores don't update.

    @property
    def bytes(self) -> list[Place]:
        return [self.place.after(index) for index in range(self.size)]

    def holds(self, place: Place, size: int = 1) -> Term:
        """Whether the `size` bytes at `place` lie within this access."""
        if size > self.size:
            return FALSE
        if size == self.size:
            return self.place.eq(place)
        return place.memory.eq(self.place.memory) & (place.address - self.place.address).ule(self.size - size)

    def overlaps(self, other: "Access") -> Term:
        return self.holds(other.place) | other.holds(self.place)

    def piece(self, data: Term, place: Place) -> Term:
        """The part of `data` for the byte at `place`. `data` has equally many bits per byte accessed."""
        width = data.width // self.size
        index = (place.address - self.place.address).zext(self.size.bit_length())
        if index.is_const:
            return data.extract(min(index.value, self.size - 1) * width, width)
        return data.lshr(index.zext(data.width) * width).zext(width)


@dataclass(frozen=True)
class Event:
    """An uninterpreted effect. Its *twin* is the other side's event of the same name and ordinal."""

    name: str
    operands: Mapping[str, Term]
    free: Term = FALSE  # True when an operand is poison, so that the twin's operands may be anything.
    optional: Term = FALSE  # True when the event has no effect, so that it needs no twin.
    ordinal: int = 0
    picked: Term | None = None  # For an event that only reads one lane of a value: that value.
    after: int = 0  # How many of its side's accesses come before it.
    # If only its result matters: why the verdict is unknown when its twin differs or is missing.
    opaque_reason: str = ""


@dataclass(eq=False)
class World:
    """The state that both sides of a rule share, such as the initial memory and the events' results."""

    context: ProofContext
    first_reads: list[Access] = field(default_factory=list)
    answers: dict[tuple[str, int, int], Term] = field(default_factory=dict)
    # By name, the operands of the source's events that have no chain, and so may come in any order.
    unordered: dict[str, list[Mapping[str, Term]]] = field(default_factory=dict)
    sides: list["Effects"] = field(default_factory=list)  # The source, then the result.
    # Variables that may differ at each use: choices of the source, and inputs of the result.
    undef: set[Term] = field(default_factory=set)
    frozen: set[Term] = field(default_factory=set)  # Choices under a `freeze`: every use sees one value.
    likely: list[Term] = field(default_factory=list)  # One-bit choices that the solver should also try as 1.
    other_lanes: dict[Term, Term] = field(default_factory=dict)  # For an input, its value in the other lanes.

    @property
    def source(self) -> "Effects":
        return self.sides[0]

    def undef_choice(self, label: str, width: int) -> Term:
        self.undef.add(choice := self.context.new_choice(label, width))
        return choice

    def undef_input(self, label: str, width: int) -> Term:
        self.undef.add(variable := self.context.new_input(label, width))
        return variable

    def in_other_lanes(self, variable: Term) -> Term:
        if variable not in self.other_lanes:
            label = f"{variable.name} in other lanes"
            self.other_lanes[variable] = self.context.new_input(label, variable.width)
        return self.other_lanes[variable]

    def read(self, place: Place, size: int) -> Term:
        """Read the initial memory: arbitrary bytes, except that a byte read before has the same value."""
        for earlier in self.first_reads:
            if earlier.place == place and earlier.size >= size and earlier.read is not None:
                return earlier.read.zext(8 * size)
        fresh = self.context.new_input("memory", 8 * size)
        data = overlay(fresh, place, [(each, each.read) for each in self.first_reads])
        self.first_reads.append(Access(place, size, read=data))
        return data


def overlay(data: Term, place: Place, others: Sequence[tuple[Access, Term | None]]) -> Term:
    """`data`, the bytes at `place`, with each replaced by that of the last of `others` that covers it."""
    found = pieces(data, 8)
    for access, theirs in others:
        if theirs is not None:
            places = map(place.after, range(len(found)))
            found = [
                ite(access.holds(p), access.piece(theirs, p), b) for p, b in zip(places, found, strict=True)
            ]
    return concat(*reversed(found))


def _similarity(ours: Mapping[str, Term], theirs: Mapping[str, Term]) -> tuple[int, int, int]:
    """A sort key: the equal operands, then the shared variables, then the fewest unshared ones."""
    a, b = set(variables(*ours.values())), set(variables(*theirs.values()))
    return sum(theirs.get(key) is term for key, term in ours.items()), len(a & b), -len(a ^ b)


@dataclass
class Effects:
    """One side's accesses and events, in order."""

    world: World
    accesses: list[Access] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    branches: list[tuple[Term, Term]] = field(default_factory=list)  # Whether each is taken, and to where.

    def __post_init__(self) -> None:
        self.world.sides.append(self)

    def amend(self, first: int, **fields: Any) -> None:
        """Set these fields of every access from index `first` on."""
        self.accesses[first:] = [replace(access, **fields) for access in self.accesses[first:]]

    @property
    def exit(self) -> tuple[Term, Term]:
        """Whether control leaves the block by a branch, and the address that it then goes to."""
        taken, target = FALSE, const(0, LABEL.bits)
        for condition, address in reversed(self.branches):
            taken, target = condition | taken, ite(condition, address, target)
        return taken, target

    def check_no_branch(self, what: str) -> None:
        if self.branches:
            raise Unsupported(what, "comes after a branch, so it may not run")

    def _current(self, place: Place, size: int) -> Term:
        self.check_no_branch("an access")
        # The bytes read are one variable, which wouldn't follow an address that changes with a choice.
        context = self.world.context
        zeroed = Place(context.at_zero_choices(place.memory), context.at_zero_choices(place.address))
        context.dependence.restrict(place.eq(zeroed), "what memory holds at an address with free bits")
        match self.world.first_reads:
            case [Access(read=Term() as data)] if not self.accesses and data.width == 8 * size:
                # The source read only these bytes. A result that reads as many from another place is
                # wrong whatever it finds there, so the solver is left with just the two addresses.
                return data
        data = overlay(self.world.read(place, size), place, [(each, each.written) for each in self.accesses])
        *earlier, recent = self.access_segments()
        if not any(earlier):
            return data
        # An event may have overwritten what the accesses before it read or wrote.
        left = context.function(
            f"memory after effect {len(earlier)}", [zeroed.memory, zeroed.address], 8 * size
        )
        changed = overlay(left, place, [(each, each.written) for each in recent])
        return ite(context.opaque_bit(EVENT_MEMORY), changed, data)

    def load(self, place: Place, size: int, atomic: bool = False) -> Term:
        data = self._current(place, size)
        self.accesses.append(Access(place, size, read=data, atomic=atomic))
        return data

    def store(self, place: Place, data: Term, poison: Term | None = None, atomic: bool = False) -> None:
        self.check_no_branch("an access")
        self.accesses.append(Access(place, data.width // 8, None, data, poison, atomic))

    def update(self, place: Place, size: int, new: Callable[[Term], Term], poison: Term = FALSE) -> Term:
        """Atomically replace the bytes with `new(old)`, and return the old ones."""
        old = self._current(place, size)
        self.accesses.append(Access(place, size, old, new(old), poison.sext(size), atomic=True))
        return old

    def _ordinal(self, name: str, operands: Mapping[str, Term]) -> int:
        """Pair an event with the most similar unpaired one of the source. Any pairing is sound."""
        taken = {event.ordinal for event in self.events if event.name == name}
        unordered = enumerate(self.world.unordered.get(name, ()))
        scores = {n: _similarity(operands, theirs) for n, theirs in unordered if n not in taken}
        return max(scores, key=scores.__getitem__, default=len(taken))

    def in_order(self) -> list[Event]:
        """The events in a canonical order: those with a chain as they occur, then the rest by name."""
        unordered = self.world.unordered
        return sorted(self.events, key=lambda e: (e.name, e.ordinal) if e.name in unordered else ("", 0))

    def access_segments(self) -> list[list[Access]]:
        """The accesses, split at each event that has a chain."""
        cuts = [event.after for event in self.events if event.name not in self.world.unordered]
        return [self.accesses[start:end] for start, end in pairwise([0, *cuts, len(self.accesses)])]

    def perform(
        self,
        name: str,
        operands: Mapping[str, Term],
        free: Term = FALSE,
        optional: Term = FALSE,
        unordered: bool = False,
        picked: Term | None = None,
        opaque_reason: str = "",
    ) -> Callable[[int], Term]:
        """Record an event. Returns a function from a width to its result, which its twin shares."""
        self.check_no_branch(name)
        context, answers = self.world.context, self.world.answers
        context.assume(WIRING_ONLY)
        if unordered:
            self.world.unordered.setdefault(name, []).append(operands)
        ordinal, after = self._ordinal(name, operands), len(self.accesses)
        self.events.append(Event(name, operands, free, optional, ordinal, picked, after, opaque_reason))

        def result(width: int) -> Term:
            words = range((width + 31) // 32)
            for word in words:
                if (name, ordinal, word) not in answers:
                    answers[name, ordinal, word] = context.new_input(f"{name}, word {word}", 32)
            return concat(*(answers[name, ordinal, word] for word in reversed(words))).zext(width)

        return result
