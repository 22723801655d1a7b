"""Traversals of terms. None recurses, since a whole DAG's term is as deep as the DAG."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from patsel.terms.ops import FLOAT_OPS, Op
from patsel.terms.term import Term, make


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
    return [term for term in postorder(roots) if term.op is Op.VAR]


def substitute(root: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace subterms all at once, and simplify what that changes."""
    new: dict[Term, Term] = {}
    for term in postorder([root]):
        if term in replacements:
            new[term] = term.like(replacements[term])
        elif not new.keys().isdisjoint(term.args):
            args = tuple([new.get(arg, arg) for arg in term.args])
            if args != term.args:
                new[term] = make(term.op, term.width, args, term.value, term.name)
    return new.get(root, root)


def among(candidates: Sequence[Term], *terms: Term) -> tuple[Term, ...]:
    """The variables of `candidates` that occur in `terms`."""
    present = set(variables(*terms)) if candidates else set()
    return tuple(candidate for candidate in candidates if candidate in present)


@lru_cache(maxsize=1 << 14)
def is_word_arithmetic(term: Term) -> bool:
    """Whether the term has only integer operations of at most 64 bits, which generated code can compute."""
    return all(each.width <= 64 and each.op not in FLOAT_OPS for each in postorder([term]))
