"""When a result's effects aren't the source's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from patsel.semantics.effects import Access, Effects, Event, Place, World
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, ite, substitute, variables
from patsel.verify import guarantees

Failure = tuple[str, Term]

_SHARED = "which bytes an uninterpreted effect reads or writes"


def failures(source: Effects, result: Effects) -> Iterator[Failure]:
    """Each way in which they can differ, and when they do."""
    yield from _events(source, result)
    reads = result.accesses
    if all(access.read is None for access in source.accesses):
        # An exchange may stand for a store. That it has just the store's bytes is checked with the writes.
        reads = [access for access in reads if access.written is None]
    yield "the result reads a byte that the source doesn't", _reads_more(source.accesses, reads)
    yield "writes differ", _writes_differ(source.accesses, result.accesses)
    yield from guarantees.failures(source.accesses, result.accesses)
    if (moved := _differ_at_events(source, result)) is not FALSE:
        yield "memory differs at an effect", moved & source.world.context.doubt(_SHARED)


def _differ_at_events(source: Effects, result: Effects) -> Term:
    """An event may read or write any byte, so no access may move past one."""
    ours, theirs = source.stretches(), result.stretches()
    if len(ours) == 1 or not source.accesses:
        return FALSE
    if len(ours) != len(theirs):
        return TRUE
    return any_of(_reads_more(a, b) | _writes_differ(a, b) for a, b in zip(ours, theirs, strict=True))


def _reads_more(source: Sequence[Access], result: Sequence[Access]) -> Term:
    read = [access for access in source if access.read is not None]
    return any_of(_strays(access, read) for access in result if access.read is not None)


def _strays(access: Access, allowed: Sequence[Access]) -> Term:
    if len(allowed) == 1:
        return ~allowed[0].holds(access.place, access.size)
    return ~all_of(any_of(other.holds(byte) for other in allowed) for byte in access.bytes)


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


def _writes_differ(source: Sequence[Access], result: Sequence[Access]) -> Term:
    ours, theirs = ([access for access in side if access.written is not None] for side in (source, result))
    if len(ours) == len(theirs) == 1 and ours[0].size == theirs[0].size:
        # Nearly every rule: this is the same test with no byte to look up.
        (a,), (b,) = ours, theirs
        elsewhere = ~a.place.eq(b.place)
        if a.written is b.written:
            return elsewhere
        ours, theirs, differs = [a], [replace(b, place=a.place)], elsewhere
    else:
        differs = FALSE
    for place in dict.fromkeys(byte for access in (*ours, *theirs) for byte in access.bytes):
        (written, value, poison), (also_written, other, _) = _final(ours, place), _final(theirs, place)
        differs |= written.ne(also_written) | (~poison & value.ne(other))
    return differs


def _twins(side: Effects, other: Effects) -> list[tuple[Event, Event | None]]:
    """One side's events in order, each with its twin if it has one."""
    theirs = {(event.name, event.ordinal): event for event in other.events}
    return [(event, theirs.get((event.name, event.ordinal))) for event in side.in_order()]


def _events(source: Effects, result: Effects) -> Iterator[Failure]:
    twins = _twins(source, result)
    paired = [(event, other) for event, other in twins if other]
    ours, theirs = (" and ".join(e.name for e in side.in_order()) or "none" for side in (source, result))

    def counts(event: Event) -> Term:
        return source.world.context.doubt(event.doubt) if event.doubt else TRUE

    back = _twins(result, source)
    lone = any_of(~event.optional & counts(event) for event, other in (*twins, *back) if not other)
    in_step = [other for _, other in paired] == [event for event, other in back if other]
    yield f"effects differ: {ours} in the source, {theirs} in the result", lone if in_step else TRUE
    for event, other in paired:
        for name in dict.fromkeys([*event.operands, *other.operands]):
            a, b = event.operands.get(name), other.operands.get(name)
            differs = TRUE if a is None or b is None or a.width != b.width else a.ne(b)
            yield f"effects differ: the {name} of the {event.name}", ~event.free & differs & counts(event)


def stored(source: Effects, result: Effects) -> Iterator[tuple[Term, Term]]:
    """Pairs of terms that should be equal, for guessing the source's choices."""
    for ours, theirs in zip(source.accesses, result.accesses, strict=False):
        if ours.written is not None and theirs.written is not None:
            yield ours.written, theirs.written.zext(ours.written.width)
    for event, other in _twins(source, result):
        for name, operand in event.operands.items():
            if other and name in other.operands:
                yield operand, other.operands[name].zext(operand.width)


def beyond_one_lane(source: Effects, result: Effects, uniform: Callable[[], Mapping[Term, Term]]) -> Term:
    """When no failure is sure: one side alone reads a lane of a value that may be the same in all lanes.

    `uniform` says when a variable is part of a value that is. Any that is loaded or opaque may be.
    """
    twins = [*_twins(source, result), *_twins(result, source)]
    lone = [event for event, other in twins if not other]
    if not any(event.picked is not None for event in lone):
        return FALSE
    world = source.world
    loaded = variables(*(access.read for access in world.first_reads if access.read is not None))
    known = {**uniform(), **dict.fromkeys([*world.answers.values(), *loaded, *world.context.opaque], TRUE)}

    def may_do_nothing(event: Event) -> Term:
        if event.picked is None:
            return FALSE
        present = variables(event.picked)
        return any_of(known.get(variable, FALSE) for variable in present) if present else TRUE

    def is_excused(event: Event) -> Term:
        """It may also have lost its twin to one that does nothing."""
        rivals = (e for e, other in twins if other and e.name == event.name and e.picked is not other.picked)
        return event.optional | any_of(map(may_do_nothing, (event, *rivals)))

    unsure = ~all_of(event.optional for event in lone) & all_of(map(is_excused, lone))
    reason = "whether a value is the same in every lane"
    return FALSE if unsure is FALSE else unsure & world.context.doubt(reason)


def of_other_lanes(world: World, allowed: Term, inputs: Sequence[Term], uniform: Mapping[Term, Term]) -> Term:
    """The guards hold in the other lanes too, and only the source's divergent `inputs` differ there."""
    own = set(variables(*inputs))
    return substitute(allowed, world.other_lanes) & all_of(
        ours.eq(theirs) | (~uniform.get(ours, FALSE) if ours in own else FALSE)
        for ours, theirs in world.other_lanes.items()
    )


def tie_answers(source: Effects, result: Effects, undefined: Term) -> None:
    """An event's answer is for the result's operands and writes.

    The source may not pick others and be undefined by it.
    """
    if undefined is FALSE or not source.events:
        return
    context = source.world.context
    for source_part, result_part in zip_longest(source.stretches()[:-1], result.stretches(), fillvalue=()):
        if not context.is_fixed(written := _writes_differ(source_part, result_part)):
            context.pending.limit(~undefined | ~written, _SHARED)
    for event, other in _twins(source, result):
        twin = other.operands if other else {}
        for name, ours in event.operands.items():
            if not context.is_fixed(ours):
                theirs = twin[name].zext(ours.width) if name in twin else context.usual(ours)
                reason = f"what {event.name} makes of the source's free bits"
                context.pending.limit(~undefined | event.free | ours.eq(theirs), reason)
