"""What an instruction's operand allows of an immediate."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from patsel.terms import TRUE, Term, any_of, const


class Limit(NamedTuple):
    """One term serves `select`, on a constant, and `lint`, on whatever a rule computes."""

    words: str  # They follow "must be".
    holds: Callable[[Term], Term]  # Of the immediate, sign-extended to 64 bits.

    def allows(self, value: int) -> bool:
        return self.holds(const(value, 64)) is TRUE


def between(low: int, high: int) -> Limit:
    words = str(low) if low == high else f"{low} {'or' if high == low + 1 else 'to'} {high}"
    return Limit(words, lambda value: (value - low).ule(high - low))


def one_of(values: Collection[int], words: str) -> Limit:
    return Limit(words, lambda value: any_of(map(value.eq, values)))
