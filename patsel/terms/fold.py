"""Bottom-up passes that keep their results, for many terms that share most of their subterms."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from patsel.terms.ops import Op
from patsel.terms.term import Term, make

T = TypeVar("T")


def fold(
    root: Term,
    done: dict[Term, T],
    combine: Callable[[Term, list[T]], T],
    operands: Callable[[Term], Sequence[Term]] = lambda term: term.args,
) -> T:
    """`combine` of the root and of its operands' results. A subterm that is in `done` isn't entered."""
    stack = [root]
    while stack:
        term = stack.pop()
        if term not in done:
            args = operands(term)
            if waiting := [arg for arg in args if arg not in done]:
                stack += (term, *waiting)
            else:
                done[term] = combine(term, [done[arg] for arg in args])
    return done[root]


class Substitution:
    """Replaces each variable by a function of it, and simplifies what that changes."""

    def __init__(self, replacement: Callable[[Term], Term]) -> None:
        self._replacement = replacement
        self._done: dict[Term, Term] = {}

    def __call__(self, term: Term) -> Term:
        return fold(term, self._done, self._rebuilt)

    def _rebuilt(self, term: Term, new: list[Term]) -> Term:
        if term.op is Op.VAR:
            return self._replacement(term)
        args = tuple(new)
        return term if args == term.args else make(term.op, term.width, args, term.value)
