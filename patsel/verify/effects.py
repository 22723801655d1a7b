"""When a result's effects aren't the source's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from patsel.semantics.effects import Access, Effects, Event, Place
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, ite

Failure = tuple[str, Term]


def failures(source: Effects, result: Effects) -> Iterator[Failure]:
    """Each way in which they can differ, and when they do."""
    yield from _events(source.in_order(), result.in_order())
    read = [access for access in source.accesses if access.read is not None]
    strays = (_strays(access, read) for access in result.accesses if access.read is not None)
    yield "the result reads a byte that the source doesn't", any_of(strays)
    yield "writes differ", _writes_differ(source, result)
    atomic = (access for access in source.accesses if access.atomic)
    yield "the result is less atomic", any_of(_weaker(ours, source, result) for ours in atomic)


def _bytes(access: Access) -> list[Place]:
    return [access.place.after(index) for index in range(access.size)]


def _strays(access: Access, allowed: Sequence[Access]) -> Term:
    if len(allowed) == 1:
        return ~allowed[0].holds(access.place, access.size)
    return ~all_of(any_of(other.holds(byte) for other in allowed) for byte in _bytes(access))


def _weaker(ours: Access, source: Effects, result: Effects) -> Term:
    """One access must do it all: between two of the same bytes, another thread may write."""
    matched = any_of(_as_atomic(ours, theirs) for theirs in result.accesses)
    repeated = any_of(ours.overlaps(a) & ours.overlaps(b) for a, b in combinations(result.accesses, 2))
    alone = ~any_of(ours.overlaps(other) for other in source.accesses if other is not ours)
    return ~matched | (repeated & alone)


def _as_atomic(ours: Access, theirs: Access) -> Term:
    if theirs.may_tear:
        return FALSE
    if (ours.read is not None and theirs.read is None) or (
        ours.written is not None and theirs.written is None
    ):
        return FALSE
    return ours.place.eq(theirs.place) if ours.size == theirs.size else theirs.holds(ours.place, ours.size)


def _final(writes: Sequence[Access], place: Place) -> tuple[Term, Term, Term]:
    """Whether a byte is written, what it holds at the end, and whether that is poison."""
    written, value, poison = FALSE, const(0, 8), FALSE
    for access in writes:
        assert access.written is not None
        here = access.holds(place)
        written |= here
        value = ite(here, access.piece(access.written, place), value)
        poison = ite(here, FALSE if access.poison is None else access.piece(access.poison, place), poison)
    return written, value, poison


def _writes_differ(source: Effects, result: Effects) -> Term:
    ours, theirs = (
        [access for access in side.accesses if access.written is not None] for side in (source, result)
    )
    if len(ours) == len(theirs) == 1 and ours[0].size == theirs[0].size:
        # Nearly every rule: this is the same test with no byte to look up.
        (a,), (b,) = ours, theirs
        elsewhere = ~a.place.eq(b.place)
        if a.written is b.written:
            return elsewhere
        ours, theirs, differs = [a], [replace(b, place=a.place)], elsewhere
    else:
        differs = FALSE
    for place in dict.fromkeys(byte for access in (*ours, *theirs) for byte in _bytes(access)):
        (written, value, poison), (also_written, other, _) = _final(ours, place), _final(theirs, place)
        differs |= written.ne(also_written) | (~poison & value.ne(other))
    return differs


def _events(ours: Sequence[Event], theirs: Sequence[Event]) -> Iterator[Failure]:
    def names(events: Sequence[Event]) -> str:
        return " and ".join(event.name for event in events) or "none"

    if [event.name for event in ours] != [event.name for event in theirs]:
        needed = TRUE if theirs else ~all_of(event.optional for event in ours)
        yield f"effects differ: {names(ours)} in the source, {names(theirs)} in the result", needed
        return
    for event, other in zip(ours, theirs, strict=True):
        for name in dict.fromkeys([*event.operands, *other.operands]):
            a, b = event.operands.get(name), other.operands.get(name)
            differs = TRUE if a is None or b is None or a.width != b.width else a.ne(b)
            yield f"effects differ: the {name} of the {event.name}", ~event.free & differs


def stored(source: Effects, result: Effects) -> Iterator[tuple[Term, Term]]:
    """Pairs of terms that should be equal, for guessing the source's choices."""
    for ours, theirs in zip(source.accesses, result.accesses, strict=False):
        if ours.written is not None and theirs.written is not None:
            yield ours.written, theirs.written.zext(ours.written.width)
    for event, other in zip(source.in_order(), result.in_order(), strict=False):
        for name in filter(other.operands.__contains__, event.operands):
            yield event.operands[name], other.operands[name].zext(event.operands[name].width)


def tie_answers(source: Effects, result: Effects, undefined: Term) -> None:
    """An event's answer is for its twin's operands. The source may not pick others and be undefined by it."""
    context = source.world.context
    twins = {(event.name, event.ordinal): event.operands for event in result.events}
    for event in source.events if undefined is not FALSE else ():
        twin = twins.get((event.name, event.ordinal), {})
        for name, ours in event.operands.items():
            if not context.is_fixed(ours):
                theirs = twin[name].zext(ours.width) if name in twin else context.usual(ours)
                reason = f"what {event.name} makes of the source's free bits"
                context.pending.limit(~undefined | event.free | ours.eq(theirs), reason)
