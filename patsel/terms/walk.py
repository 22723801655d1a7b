"""Traversals of terms. None recurses, since a whole DAG's term is as deep as the DAG."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain

from patsel.terms.ops import FLOAT_OPS, OP_BITS, Op
from patsel.terms.term import Term, make

_FEW_REPLACEMENTS = 24
_FEW_ROOTS = 4  # More are walked together, since they may share most of their subterms.


def postorder(roots: Iterable[Term]) -> list[Term]:
    """Every distinct subterm, each after its operands."""
    done: dict[Term, None] = {}
    stack: list[tuple[Term | None, Iterator[Term]]] = [(None, iter(roots))]
    while stack:
        term, waiting = stack[-1]
        for arg in waiting:
            if arg not in done:
                if arg.args:
                    stack.append((arg, iter(arg.args)))
                    break
                done[arg] = None
        else:
            stack.pop()
            if term is not None:
                done[term] = None
    return list(done)


def variables(*roots: Term) -> list[Term]:
    """In the order of `postorder`."""
    if len(roots) == 1:
        return list(_variables(roots[0]))
    if len(roots) <= _FEW_ROOTS:
        return list(dict.fromkeys(chain.from_iterable(map(_variables, roots))))
    return [term for term in postorder(roots) if not (term.args or term.is_const)]


@lru_cache(maxsize=1 << 15)
def _variables(root: Term) -> tuple[Term, ...]:
    return tuple([term for term in postorder([root]) if not (term.args or term.is_const)])


def contains(term: Term, ops: Iterable[Op]) -> bool:
    return any(term.ops & OP_BITS[op] for op in ops)


def substitute(root: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace subterms all at once, and simplify what that changes."""
    wanted = 0
    for old in replacements:
        wanted |= old.leaves & -2 or 1
    if not root.leaves & wanted:
        return root
    if len(replacements) > _FEW_REPLACEMENTS:
        return _substituted(root, replacements, wanted)
    return _remembered(root, wanted, *replacements.items())


@lru_cache(maxsize=1 << 15)  # Similar rules put the same values in the same guards.
def _remembered(root: Term, wanted: int, *replacements: tuple[Term, Term]) -> Term:
    return _substituted(root, dict(replacements), wanted)


def _substituted(root: Term, replacements: Mapping[Term, Term], wanted: int) -> Term:
    """`wanted` has the `leaves` of all that is replaced."""
    new: dict[Term, Term] = {}
    stack: list[tuple[Term | None, Iterator[Term]]] = [(None, iter([root]))]
    while True:
        term, waiting = stack[-1]
        for arg in waiting:
            if arg.leaves & wanted and arg not in new:
                if arg in replacements:
                    new[arg] = arg.like(replacements[arg])
                elif arg.args:
                    stack.append((arg, iter(arg.args)))
                    break
        else:
            if term is None:
                return new.get(root, root)
            stack.pop()
            args = tuple(map(new.get, term.args, term.args))
            new[term] = term if args == term.args else make(term.op, term.width, args, term.value)


def among(candidates: Sequence[Term], *terms: Term) -> tuple[Term, ...]:
    """The variables of `candidates` that occur in `terms`."""
    present = set(variables(*terms)) if candidates else set()
    return tuple(candidate for candidate in candidates if candidate in present)


@lru_cache(maxsize=1 << 14)
def is_word_arithmetic(term: Term) -> bool:
    """Whether the term has only integer operations of at most 64 bits, which generated code can compute."""
    return not contains(term, FLOAT_OPS) and all(each.width <= 64 for each in postorder([term]))
