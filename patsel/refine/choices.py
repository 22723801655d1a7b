"""Guesses at the source's choices, which usually spare the solver a quantifier.

A guess can only fail to help: whatever value it gives a choice, the source may make that choice.
"""

from collections.abc import Collection, Iterable, Iterator

from patsel.terms import Op, Term, mask, postorder


def instantiate_choices(choices: Collection[Term], goals: Iterable[tuple[Term, Term]]) -> dict[Term, Term]:
    """Values for the choices under which each source term may equal the result term paired with it."""
    stack = [(source, wanted, mask(source.width)) for source, wanted in goals][::-1]
    holding: set[Term] = set(choices)
    for term in postorder(source for source, _, _ in stack):
        if not holding.isdisjoint(term.args):
            holding.add(term)
    found = {choice: choice.like(0) for choice in choices}
    asked: dict[Term, int] = {}  # The first wish for each bit wins.
    while stack:
        term, wanted, bits = stack.pop()
        bits &= ~asked.get(term, 0)
        if term not in holding or not bits:
            continue
        asked[term] = asked.get(term, 0) | bits
        if term.op is Op.VAR:
            found[term] |= wanted & bits
        stack += _wishes(term, wanted, bits)
    return found


def _wishes(term: Term, wanted: Term, bits: int) -> Iterator[tuple[Term, Term, int]]:
    """What each operand should be, and in which of its bits, for `term` to be `wanted` in `bits`."""
    if term.op is Op.CONCAT:
        high, low = term.args
        yield high, wanted.extract(low.width, high.width), bits >> low.width
        yield low, wanted.zext(low.width), bits & mask(low.width)
    elif term.op is Op.EXTRACT:
        yield term.args[0], wanted.zext(term.args[0].width) << term.value, bits << term.value
    elif term.op is Op.NOT:
        yield term.args[0], ~wanted, bits
    elif term.op in (Op.ADD, Op.XOR):
        for arg, other in (term.args, term.args[::-1]):
            yield arg, wanted - other if term.op is Op.ADD else wanted ^ other, bits
    elif term.op in (Op.AND, Op.OR, Op.ITE, Op.ZEXT, Op.SEXT):
        for arg in term.args[term.op is Op.ITE :]:
            yield arg, wanted.zext(arg.width), bits & mask(arg.width)
