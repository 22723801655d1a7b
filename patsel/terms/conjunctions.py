"""What can be read off a conjunction without a solver."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping

from patsel.terms.ops import Op
from patsel.terms.term import FALSE, TRUE, Term, all_of, var
from patsel.terms.walk import substitute


def conjuncts(term: Term) -> Iterator[Term]:
    return iter(_conjuncts(term))


@functools.lru_cache(maxsize=1 << 14)
def _conjuncts(term: Term) -> tuple[Term, ...]:
    found, stack, seen = [], [term], set()
    while stack:
        if (part := stack.pop()) in seen:
            continue
        seen.add(part)
        if part.op is Op.AND:
            stack.extend(part.args)
        elif part.op is Op.NOT and part.args[0].op is Op.OR:
            stack.extend(~arg for arg in part.args[0].args)
        else:
            found.append(part)
    return tuple(found)


def forced(allowed: Term, inputs: Mapping[str, Term]) -> dict[Term, Term]:
    """The inputs that `allowed` fixes to one value. Substituting them makes many obligations identical."""
    values: dict[Term, Term] = {}
    while True:
        found: dict[Term, Term] = {}
        for part in conjuncts(allowed):
            if part.op is Op.VAR:
                found[part] = TRUE
            elif part.op is Op.NOT:
                found[part.args[0]] = FALSE
            elif part.op is Op.EQ and part.args[1].is_const:
                found[part.args[0]] = part.args[1]
        found = {term: value for term, value in found.items() if inputs.get(term.name) is term}
        if not found:
            return values
        values |= found
        allowed = substitute(allowed, found)


def narrowed(allowed: Term, inputs: Mapping[str, Term]) -> dict[Term, Term]:
    """The inputs that `allowed` bounds from above, each as a narrower variable of that name, extended."""
    widths: dict[Term, int] = {}
    for part in conjuncts(allowed):
        if part.op is Op.ULT and part.args[1].is_const and inputs.get(part.args[0].name) is part.args[0]:
            widths.setdefault(part.args[0], max((part.args[1].value - 1).bit_length(), 1))
    return {small: var(small.name, width).zext(small.width) for small, width in widths.items()}


def independent(term: Term, unknowns: Callable[[Term], Iterable[Term]]) -> list[Term]:
    """Splits a conjunction into parts that share no `unknowns`, so that each can be solved alone."""
    groups: list[tuple[set[Term], list[Term]]] = []
    for conjunct in conjuncts(term):
        names, members = set(unknowns(conjunct)), [conjunct]
        for group in [group for group in groups if not names.isdisjoint(group[0])]:
            groups.remove(group)
            names |= group[0]
            members += group[1]
        groups.append((names, members))
    return [all_of(members) for _, members in groups]
