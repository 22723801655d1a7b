"""Compares the effects of a result with those of its source: memory accesses, and uninterpreted events."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from patsel.refine import guarantees
from patsel.refine.difference import Describer, Failure
from patsel.semantics.effects import EVENT_MEMORY, Access, Effects, Event, Place
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, ite, variables


class EffectComparison:
    """An event's *twin* is the other side's event of the same name and ordinal."""

    def __init__(self, source: Effects, result: Effects) -> None:
        self._source, self._result = source, result
        self._context = source.world.context
        self._ours, self._theirs = _with_twins(source, result), _with_twins(result, source)
        self._lone = [event for event, twin in (*self._ours, *self._theirs) if not twin]

    def failures(self) -> Iterator[Failure]:
        """Each way in which the effects can differ, with the condition under which they do."""
        source, result = self._source.accesses, self._result.accesses
        yield from self._event_failures()
        reads = result
        if all(access.read is None for access in source):
            # An exchange may stand for a store. The check of the writes shows that it has the store's bytes.
            reads = [access for access in reads if access.written is None]
        yield Failure(
            "the result reads a byte that the source doesn't", _reads_more(source, reads), Describer.reads
        )
        yield Failure("writes differ", _writes_differ(source, result), lambda words: words.writes(_final))
        yield from guarantees.failures(source, result)
        (taken, target), (also_taken, other) = self._source.exit, self._result.exit
        yield Failure(
            "branches differ", taken.ne(also_taken) | (taken & target.ne(other)), Describer.branches
        )
        if (moved := self._access_passes_event()) is not FALSE:
            moved &= self._context.opaque_bit(EVENT_MEMORY)
            yield Failure("memory differs at an effect", moved, Describer.accesses_between_events)

    def _event_failures(self) -> Iterator[Failure]:
        def counts(event: Event) -> Term:
            return self._context.opaque_bit(event.opaque_reason) if event.opaque_reason else TRUE

        paired = [(event, twin) for event, twin in self._ours if twin]
        ours, theirs = (
            " and ".join(e.name for e, _ in side) or "none" for side in (self._ours, self._theirs)
        )
        lone = any_of(~event.optional & counts(event) for event in self._lone)
        same_order = [twin for _, twin in paired] == [event for event, twin in self._theirs if twin]
        reason = f"effects differ: {ours} in the source, {theirs} in the result"
        yield Failure(reason, lone if same_order else TRUE, Describer.events)
        for event, twin in paired:
            for name in dict.fromkeys([*event.operands, *twin.operands]):
                a, b = event.operands.get(name), twin.operands.get(name)
                differs = TRUE if a is None or b is None or a.width != b.width else a.ne(b)
                yield Failure(
                    f"effects differ: the {name} of the {event.name}",
                    ~event.free & differs & counts(event),
                    functools.partial(Describer.operand, event=event, name=name, ours=a, theirs=b),
                )

    @functools.cached_property
    def _writes_differ_by_stretch(self) -> list[Term]:
        """For each run of the source's accesses between two events, whether the result writes otherwise."""
        ours = self._source.access_segments()
        theirs = self._result.access_segments()[: len(ours)]
        return [_writes_differ(a, b) for a, b in zip_longest(ours, theirs, fillvalue=())]

    def _access_passes_event(self) -> Term:
        """An event may read or write any byte, so no access may move past one."""
        ours, theirs = self._source.access_segments(), self._result.access_segments()
        if len(ours) == 1 or not self._source.accesses:
            return FALSE
        if len(ours) != len(theirs):
            return TRUE
        stretches = zip(ours, theirs, self._writes_differ_by_stretch, strict=True)
        return any_of(_reads_more(a, b) | writes_differ for a, b, writes_differ in stretches)

    def _operands(self) -> Iterator[tuple[Event, Term, Term | None]]:
        """Each operand of the source's events, and its twin's at the same width."""
        for event, twin in self._ours:
            for name, ours in event.operands.items():
                theirs = twin.operands.get(name) if twin else None
                yield event, ours, None if theirs is None else theirs.zext(ours.width)

    def written_pairs(self) -> Iterator[tuple[Term, Term]]:
        """Stored values and operands that should be equal, for guessing the source's choices."""
        for a, b in zip(self._source.accesses, self._result.accesses, strict=False):
            if a.written is not None and b.written is not None:
                yield a.written, b.written.zext(a.written.width)
        if self._source.branches:
            yield from zip(self._source.exit, self._result.exit, strict=True)
        yield from ((ours, theirs) for _, ours, theirs in self._operands() if theirs is not None)

    def limit_choices(self, undefined: Term) -> None:
        """Twins share one answer, which is right only if their operands and earlier writes are equal.

        Undefined behaviour excuses a difference in those. So a proof may not use choices that make the
        source both differ there and undefined: it could be undefined only through the wrong answer.
        """
        if undefined is FALSE or not self._source.events:
            return
        context = self._context
        for writes_differ in self._writes_differ_by_stretch[:-1]:
            if not context.is_choice_free(writes_differ):
                context.dependence.restrict(~undefined | ~writes_differ, EVENT_MEMORY)
        for event, ours, theirs in self._operands():
            if not context.is_choice_free(ours):
                same = ours.eq(context.at_zero_choices(ours) if theirs is None else theirs)
                reason = f"what {event.name} makes of the source's free bits"
                context.dependence.restrict(~undefined | event.free | same, reason)

    def may_be_uniform_read(self, uniform: Callable[[], Mapping[Term, Term]]) -> Term:
        """When a failure refutes nothing: only one side reads a lane of a value, which may be uniform.

        The term has an opaque bit, so it proves nothing either. A loaded or opaque variable may be uniform.
        """
        if all(event.picked is None for event in self._lone):
            return FALSE
        world, events = self._source.world, (*self._ours, *self._theirs)
        loaded = variables(*(access.read for access in world.first_reads if access.read is not None))
        known = {
            **uniform(),
            **dict.fromkeys([*world.answers.values(), *loaded, *world.context.opaque], TRUE),
        }

        def may_do_nothing(event: Event) -> Term:
            if event.picked is None:
                return FALSE
            present = variables(event.picked)
            return any_of(known.get(variable, FALSE) for variable in present) if present else TRUE

        def may_lack_twin(event: Event) -> Term:
            # Pairing is by ordinal, so a lane read of a uniform value may have taken `event`'s twin.
            rivals = (
                e for e, twin in events if twin and e.name == event.name and e.picked is not twin.picked
            )
            return event.optional | any_of(map(may_do_nothing, (event, *rivals)))

        unsure = ~all_of(event.optional for event in self._lone) & all_of(map(may_lack_twin, self._lone))
        reason = "whether a value is the same in every lane"
        return FALSE if unsure is FALSE else unsure & self._context.opaque_bit(reason)


def _with_twins(side: Effects, other: Effects) -> list[tuple[Event, Event | None]]:
    theirs = {(event.name, event.ordinal): event for event in other.events}
    return [(event, theirs.get((event.name, event.ordinal))) for event in side.in_order()]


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
    if len(ours) == 1 < len(theirs):
        # A shortcut for the solver, which would otherwise find it anew for each byte.
        differs &= ~_is_split_of(ours[0], theirs)
    return differs


def _is_split_of(whole: Access, parts: Sequence[Access]) -> Term:
    """Whether the parts write the bytes of `whole`, lowest first."""
    assert whole.written is not None
    if sum(part.size for part in parts) != whole.size:
        return FALSE
    offset, same = 0, TRUE
    for part in parts:
        assert part.written is not None
        same &= part.place.eq(whole.place.after(offset))
        same &= part.written.eq(whole.written.extract(8 * offset, 8 * part.size))
        offset += part.size
    return same
