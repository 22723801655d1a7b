"""Ackermann's encoding of one uninterpreted function: a variable for each application."""

from collections.abc import Callable, Sequence

from patsel.terms import Term, all_of, any_of, ite


def _equal(args: Sequence[Term], others: Sequence[Term]) -> Term:
    return all_of(a.eq(b) for a, b in zip(args, others, strict=True))


class Applications:
    """No argument may depend on a choice: the variable would keep its value when the choice changed."""

    def __init__(self, fresh: Callable[[], Term]) -> None:
        self._fresh = fresh
        self._values: dict[tuple[Term, ...], Term] = {}

    @property
    def latest(self) -> tuple[Term, ...]:
        return next(reversed(self._values))

    def apply(self, args: tuple[Term, ...]) -> Term:
        if args not in self._values:
            self._values[args] = self._congruent(args, self._fresh())
        return self._values[args]

    def lookup(self, args: Sequence[Term]) -> tuple[Term, Term]:
        """Whether `args` equals an earlier application's arguments, and the function's value at `args`.

        For any other arguments the value is that of the first application, which is one valid interpretation.
        """
        known = any_of(_equal(args, point) for point in self._values)
        return known, self._congruent(args, next(iter(self._values.values())))

    def _congruent(self, args: Sequence[Term], value: Term) -> Term:
        for point, theirs in self._values.items():
            value = ite(_equal(args, point), theirs, value)
        return value
