"""Constraints on the value of an immediate operand."""

import functools
from collections.abc import Callable, Collection
from typing import NamedTuple

from patsel.terms import FALSE, TRUE, Term, any_of, const


class Limit(NamedTuple):
    """`select` evaluates `holds` on a constant, and `verify` proves it of the term that a rule computes."""

    words: str  # Completes "must be ..." in a message.
    holds: Callable[[Term], Term]  # Takes the immediate, sign-extended to 64 bits.

    def allows(self, value: int) -> bool:
        return self.holds(const(value, 64)) is TRUE


NO_IMMEDIATE = Limit("a register", lambda value: FALSE)


@functools.cache
def between(low: int, high: int) -> Limit:
    words = str(low) if low == high else f"{low} {'or' if high == low + 1 else 'to'} {high}"
    return Limit(words, lambda value: (value - low).ule(high - low))


def of_field(bits: int, signed: bool = False) -> Limit:
    return between(-(1 << bits - 1), (1 << bits - 1) - 1) if signed else between(0, (1 << bits) - 1)


def one_of(values: Collection[int], words: str) -> Limit:
    return Limit(words, lambda value: any_of(map(value.eq, values)))


@functools.cache
def within(bits: int, words: str) -> Limit:
    return Limit(words, lambda value: (value & ~bits).eq(0))
