"""One uninterpreted function, as a variable for each place where it is applied."""

from collections.abc import Callable, Sequence

from patsel.terms import Term, all_of, any_of, ite


def _equal(args: Sequence[Term], others: Sequence[Term]) -> Term:
    return all_of(a.eq(b) for a, b in zip(args, others, strict=True))


class Applications:
    """No place may depend on a choice, since its variable would keep one value while the place moved."""

    def __init__(self, fresh: Callable[[], Term]) -> None:
        self._fresh = fresh
        self._values: dict[tuple[Term, ...], Term] = {}

    @property
    def latest(self) -> tuple[Term, ...]:
        return next(reversed(self._values))

    def apply(self, args: tuple[Term, ...]) -> Term:
        if args not in self._values:
            self._values[args] = self._among_places(args, self._fresh())
        return self._values[args]

    def lookup(self, args: Sequence[Term]) -> tuple[Term, Term]:
        """Whether `args` is one of the places so far, and the value there.

        Everywhere else the function is given its first value, which is one thing that it may do.
        """
        known = any_of(_equal(args, place) for place in self._values)
        return known, self._among_places(args, next(iter(self._values.values())))

    def _among_places(self, args: Sequence[Term], value: Term) -> Term:
        for place, theirs in self._values.items():
            value = ite(_equal(args, place), theirs, value)
        return value
