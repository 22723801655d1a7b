"""Puts into words what differs in a counterexample. Nothing here can change a verdict."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from patsel.cxx.facts import ORDERINGS
from patsel.dag.vocabulary import counted
from patsel.refine.trace import Valuation
from patsel.refine.verdict import Difference
from patsel.semantics.effects import Access, Effects, Event, Place
from patsel.semantics.values import Value
from patsel.terms import Term

Describe: TypeAlias = Callable[["Describer"], Difference]
# For a side's writes and a byte: whether it is written, what it holds at the end, and whether that is poison.
FinalByte: TypeAlias = Callable[[Sequence[Access], Place], tuple[Term, Term, Term]]


class Failure(NamedTuple):
    """One way in which a result may be wrong. `describe` is called only where `condition` holds."""

    reason: str
    condition: Term
    describe: Describe


class Describer:
    def __init__(self, values: Valuation, source: Effects, result: Effects, memories: Sequence[str]) -> None:
        self._values, self._memories = values, memories
        self._source, self._result = source, result

    def value(self, value: Value, bits: Term, name: str = "") -> Difference:
        """Of a vector, only the first element that differs. `name` tells apart a source's several values."""
        values, theirs = self._values, Value.of(value.type, bits)
        index, (a, b) = next(
            (index, (a, b))
            for index, (a, b) in enumerate(zip(value.elements, theirs.elements, strict=True))
            if not values(a.any_poison) and values(a.bits) != values(b.bits)
        )
        where = f" in element {index}" * bool(value.type.vector_length) + f" for {name}" * bool(name)
        return Difference(f"gives {values.readable(a)}{where}", f"gives {values.readable(b)}")

    def poison(self, ours: Value, theirs: Value) -> Difference:
        return Difference(f"gives {self._values.readable(ours)}", f"gives {self._values.readable(theirs)}")

    def uses(self, value: Value, one: Term, another: Term) -> Difference:
        first, second = (self._values.readable(Value.of(value.type, bits)) for bits in (one, another))
        return Difference(
            "gives one value at every use", f"may give {first} at one use and {second} at another"
        )

    def carries(self, ours: Term, theirs: Term | None) -> Difference:
        given = "no carry" if theirs is None else f"a carry of {self._values(theirs)}"
        return Difference(f"gives a carry of {self._values(ours)}", f"gives {given}")

    def contract(self, value: Value, outputs: Iterable[Term], promise: str) -> Difference:
        given = ", ".join(map(self._values.show, outputs))
        return Difference(
            f"gives {self._values.readable(value)}",
            f"has the outputs ({given}), against the contract that {promise}",
        )

    def branches(self) -> Difference:
        ours, theirs = (
            f"branches to {self._values(target):#x}" if self._values(taken) else "doesn't branch"
            for taken, target in (self._source.exit, self._result.exit)
        )
        return Difference(ours, theirs)

    def events(self) -> Difference:
        ours, theirs = (
            " then ".join(event.name for event in side.in_order()) or "no effect"
            for side in (self._source, self._result)
        )
        return Difference(f"has {ours}", f"has {theirs}{', with other operands' * (ours == theirs)}")

    def operand(self, event: Event, name: str, ours: Term | None, theirs: Term | None) -> Difference:
        def shown(term: Term | None) -> str:
            if term is None:
                return "nothing"
            is_resized = ours is not None and theirs is not None and ours.width != theirs.width
            return self._values.show(term) + f" in {counted(term.width, 'bit')}" * is_resized

        return Difference(
            f"passes {shown(ours)} as the {name} of the {event.name}", f"passes {shown(theirs)}"
        )

    def writes(self, final: FinalByte) -> Difference:
        """The first byte that the two sides leave differently."""
        values = self._values
        sides = [[a for a in side.accesses if a.written is not None] for side in (self._source, self._result)]

        def byte(writes: Sequence[Access], place: Place) -> str:
            is_written, value, is_poison = final(writes, place)
            return (
                "nothing" if not values(is_written) else "poison" if values(is_poison) else values.show(value)
            )

        places = (place for writes in sides for access in writes for place in access.bytes)
        left = ((place, byte(sides[0], place), byte(sides[1], place)) for place in places)
        place, a, b = next(
            (place, a, b) for place, a, b in left if a != b and (a != "poison" or b == "nothing")
        )
        return Difference(f"writes {a} to the byte at {self._place(place)}", f"writes {b}")

    def reads(self) -> Difference:
        ours, theirs = (
            " and ".join(self._extent(each) for each in side.accesses if each.read is not None) or "nothing"
            for side in (self._source, self._result)
        )
        return Difference(f"reads {ours}", f"reads {theirs}")

    def atomicity(self) -> Difference:
        return self._accesses(
            lambda ours: " atomically" * ours.atomic,
            lambda theirs: " in pieces that may tear" * theirs.may_tear + _cached(theirs),
        )

    def orderings(self) -> Difference:
        return self._accesses(self._ordering, lambda theirs: self._ordering(theirs) or " with no ordering")

    def staleness(self) -> Difference:
        return self._accesses(lambda ours: " that may change" * (not self._values(ours.invariant)), _cached)

    def volatility(self) -> Difference:
        return self._accesses(lambda ours: " (volatile)" * self._values(ours.volatile), lambda _: "")

    def either_order(self) -> Difference:
        ours = " and ".join(self._access(each) + self._ordering(each) for each in self._source.accesses)
        theirs = ", then ".join(map(self._access, self._result.accesses)) or "makes no access"
        return Difference(f"{ours}, in any order that its operands allow", theirs)

    def repeated_access(self) -> Difference:
        def is_single(access: Access) -> bool:
            return access.atomic or bool(self._values(access.volatile))

        single = " and ".join(map(self._access, filter(is_single, self._source.accesses)))
        return Difference(f"{single} once", "names that access, which is then selected on its own too")

    def accesses_between_events(self) -> Difference:
        def steps(side: Effects) -> str:
            timed = [(number + 0.5, self._access(each)) for number, each in enumerate(side.accesses)]
            timed += [(event.after, f"has {event.name}") for event in side.events]
            return ", then ".join(text for _, text in sorted(timed, key=lambda each: each[0]))

        return Difference(steps(self._source), steps(self._result))

    def _accesses(self, of_source: Callable[[Access], str], of_result: Callable[[Access], str]) -> Difference:
        """Each side's accesses in order, with what the two functions say of each."""
        ours, theirs = (
            ", then ".join(self._access(each) + detail(each) for each in side.accesses) or "makes no access"
            for side, detail in ((self._source, of_source), (self._result, of_result))
        )
        return Difference(ours, theirs)

    def _access(self, access: Access) -> str:
        verb = "writes" if access.read is None else "reads" if access.written is None else "updates"
        return f"{verb} {self._extent(access)}"

    def _extent(self, access: Access) -> str:
        return f"{counted(access.size, 'byte')} at {self._place(access.place)}"

    def _place(self, place: Place) -> str:
        return f"{self._memories[self._values(place.memory)]} {self._values(place.address):#x}"

    def _ordering(self, access: Access) -> str:
        index = self._values(access.ordering)
        return f" with {ORDERINGS[index]} ordering" * bool(index)


def _cached(access: Access) -> str:
    return " through a cache that stores don't update" * access.incoherent


def undefined(what: str, words: str = "") -> Describe:
    """`what` is the instruction or the code that has undefined behaviour, and `words` may say how."""
    why = f": {what} {words}" if words else f" in {what}"
    return stated("is defined on these inputs", f"has undefined behaviour{why}")


def stated(source: str, result: str) -> Describe:
    """For a difference that needs no values."""
    return lambda _: Difference(source, result)
