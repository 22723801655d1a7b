"""Guesses at the source's choices, which usually spare the solver a quantifier.

A guess can only fail to help: whatever value it gives a choice, the source may make that choice.
"""

from collections.abc import Collection, Iterable

from patsel.terms import Op, Term, postorder


def guess(choices: Collection[Term], goals: Iterable[tuple[Term, Term]]) -> dict[Term, Term]:
    """Values for the choices under which each source term may equal the result term paired with it."""
    stack = list(goals)[::-1]
    holding: set[Term] = set(choices)
    for term in postorder(source for source, _ in stack):
        if not holding.isdisjoint(term.args):
            holding.add(term)
    found: dict[Term, Term] = {}
    while stack:
        term, wanted = stack.pop()
        if term not in holding:
            continue
        holding.remove(term)
        if term.op is Op.VAR:
            found[term] = wanted
        elif term.op is Op.CONCAT:
            high, low = term.args
            stack += [(high, wanted.extract(low.width, high.width)), (low, wanted.zext(low.width))]
        elif term.op is Op.EXTRACT:
            stack.append((term.args[0], wanted.zext(term.args[0].width) << term.value))
        elif term.op is Op.NOT:
            stack.append((term.args[0], ~wanted))
        elif term.op in (Op.ADD, Op.XOR):
            for arg, other in (term.args, term.args[::-1]):
                stack.append((arg, wanted - other if term.op is Op.ADD else wanted ^ other))
        elif term.op in (Op.AND, Op.OR, Op.ITE, Op.ZEXT, Op.SEXT):
            stack += [(arg, wanted.zext(arg.width)) for arg in term.args[term.op is Op.ITE :]]
    return {choice: found.get(choice, choice.like(0)) for choice in choices}
