"""The conditions under which a result breaks atomicity, ordering or volatility, or may read stale bytes."""

from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from typing import TypeAlias

from patsel.refine.difference import Describer, Failure
from patsel.semantics.effects import Access
from patsel.semantics.orderings import ACQUIRE, RELEASE, SEQ_CST, covers
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const

Accesses: TypeAlias = Sequence[Access]


def failures(source: Accesses, result: Accesses) -> Iterator[Failure]:
    atomic = [access for access in source if access.atomic]
    torn = any_of(_is_torn(ours, source, result) for ours in atomic)
    yield Failure("the result is less atomic", torn, Describer.atomicity)
    weaker = any_of(~_is_ordered(ours, result) for ours in atomic)
    yield Failure("the result's ordering is weaker", weaker, Describer.orderings)
    stale = any_of(_may_be_stale(theirs, source) for theirs in result if theirs.incoherent)
    reason = "the result reads memory that may change, through a cache that stores don't update"
    yield Failure(reason, stale, Describer.staleness)
    if any(access.volatile is not FALSE for access in source):
        # An instruction that reads and then writes may stand for a load and a store.
        steps = groupby(result, lambda access: (access.instruction, access.read is None))
        instructions = [[*group] for _, group in steps]
        broken = ~_keeps_volatile(source, instructions) | _repeats_volatile(source, instructions)
        broken &= ~_is_same_sequence(source, instructions)
        reason = "a volatile access doesn't happen once, at its width and in its turn"
        yield Failure(reason, broken, Describer.volatility)


def order_failures(
    source: Accesses, result: Accesses, unordered: Sequence[tuple[int, int]]
) -> Iterator[Failure]:
    """For a rule, whose accesses are matched by address. `validate/ordering.py` checks a whole selection.

    `unordered` has the pairs of the source's accesses that a DAG may chain either way.
    """
    moved = any_of(_is_fenced(a, b) & _is_swapped(a, b, result) for a, b in combinations(source, 2))
    yield Failure("the result moves an access past an atomic one that orders it", moved, Describer.orderings)
    reordered = any_of(_is_reordered(source[b], source[a], result) for a, b in unordered)
    reason = "the DAG may order two accesses either way, and the result has one order"
    yield Failure(reason, reordered, Describer.either_order)


def _is_reordered(first: Access, second: Access, result: Accesses) -> Term:
    """Whether the result is wrong for a DAG that chains two accesses in this order.

    The values are proved for the opposite order, so the two may not conflict.
    """
    conflict = first.written is not None or second.written is not None or (first.atomic and second.atomic)
    shared = first.overlaps(second) if conflict else FALSE
    both_volatile = first.volatile & second.volatile
    return shared | ((both_volatile | _is_fenced(first, second)) & _is_swapped(first, second, result))


def _is_fenced(first: Access, second: Access) -> Term:
    """Whether the atomic orderings of two accesses keep `second` after `first`."""
    acquires = covers(first.ordering, ACQUIRE) if first.read is not None else FALSE
    releases = covers(second.ordering, RELEASE) if second.written is not None else FALSE
    return acquires | releases | (first.ordering.eq(SEQ_CST) & second.ordering.eq(SEQ_CST))


def _is_swapped(first: Access, second: Access, result: Accesses) -> Term:
    """Whether one instruction touches bytes of `second` alone, and a later one those of `first`."""
    pairs = [(a, b) for a, b in combinations(result, 2) if a.instruction != b.instruction]
    return any_of(a.overlaps(second) & ~a.overlaps(first) & b.overlaps(first) for a, b in pairs)


def _covers_kind(ours: Access, theirs: Access) -> bool:
    return (ours.read is None or theirs.read is not None) and (
        ours.written is None or theirs.written is not None
    )


def _covers_atomically(ours: Access, theirs: Access) -> Term:
    if theirs.may_tear or theirs.incoherent or not _covers_kind(ours, theirs):
        return FALSE
    return theirs.holds(ours.place, ours.size)


def _is_torn(ours: Access, source: Accesses, result: Accesses) -> Term:
    """Whether the result lacks a single atomic access for `ours`. Another thread may write between two."""
    matched = any_of(_covers_atomically(ours, theirs) for theirs in result)
    repeated = any_of(ours.overlaps(a) & ours.overlaps(b) for a, b in combinations(result, 2))
    alone = ~any_of(ours.overlaps(other) for other in source if other is not ours)
    return ~matched | (repeated & alone)


def _is_ordered(ours: Access, result: Accesses) -> Term:
    return any_of(
        _covers_atomically(ours, theirs) & covers(theirs.ordering, ours.ordering) for theirs in result
    )


def _may_be_stale(theirs: Access, source: Accesses) -> Term:
    reads = [ours for ours in source if ours.read is not None]
    if len(reads) == 1:  # Reading any other byte is a failure of its own.
        return ~reads[0].invariant
    return ~all_of(any_of(ours.invariant & ours.holds(byte) for ours in reads) for byte in theirs.bytes)


def _is_exactly(ours: Access, instruction: Accesses) -> Term:
    """Whether an instruction's accesses together cover just the bytes of `ours`, each once."""
    if sum(theirs.size for theirs in instruction) != ours.size:
        return FALSE
    if not all(_covers_kind(ours, theirs) and _covers_kind(theirs, ours) for theirs in instruction):
        return FALSE
    inside = all_of(ours.holds(theirs.place, theirs.size) for theirs in instruction)
    return inside & ~any_of(a.overlaps(b) for a, b in combinations(instruction, 2))


def _is_same_sequence(source: Accesses, instructions: Sequence[Accesses]) -> Term:
    """Whether one node makes several accesses, as a load of a pair does, and one instruction just those."""
    is_one_node = len({access.volatile for access in source}) == 1 and not source[0].volatile.is_const
    if not is_one_node or len(instructions) != 1 or not 1 < len(source) == len(instructions[0]):
        return FALSE
    return all_of(_is_exactly(ours, [theirs]) for ours, theirs in zip(source, instructions[0], strict=True))


def _keeps_volatile(source: Accesses, instructions: Sequence[Accesses]) -> Term:
    """Whether the volatile accesses, in order, each have an instruction of their own."""
    # Works backwards. `rest[n]` is whether the accesses visited so far fit the instructions from n on.
    rest = [TRUE] * (len(instructions) + 1)
    for ours in reversed([access for access in source if access.volatile is not FALSE]):
        later, rest = rest, []
        matched = FALSE
        for index in reversed(range(len(instructions) + 1)):
            if index < len(instructions):
                matched |= _is_exactly(ours, instructions[index]) & later[index + 1]
            rest.insert(0, matched | (~ours.volatile & later[index]))
    return rest[0]


def _repeats_volatile(source: Accesses, instructions: Sequence[Accesses]) -> Term:
    """Whether more instructions than nodes touch the bytes of a volatile access."""
    if len(instructions) < 2:
        return FALSE
    width = max(len(source), len(instructions)).bit_length()

    def count(ours: Access, groups: Sequence[Accesses]) -> Term:
        touching = (any_of(map(ours.overlaps, group)).zext(width) for group in groups)
        return sum(touching, const(0, width))

    nodes = [[access] for access in source]
    volatile = (access for access in source if access.volatile is not FALSE)
    return any_of(ours.volatile & count(ours, instructions).ugt(count(ours, nodes)) for ours in volatile)
