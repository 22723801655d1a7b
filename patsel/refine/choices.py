"""Guesses at the source's choices, which usually spare the solver a quantifier.

A bad guess can't give a false proof, since the source may give a choice any value.
"""

from collections.abc import Collection, Iterable, Iterator

from patsel.terms import Op, Term, mask, postorder


def instantiate_choices(choices: Collection[Term], goals: Iterable[tuple[Term, Term]]) -> dict[Term, Term]:
    """Guesses values for the choices that make each source term equal the result term paired with it."""
    stack = [(source, wanted, mask(source.width)) for source, wanted in goals][::-1]
    with_choices: set[Term] = set(choices)
    for term in postorder(source for source, _, _ in stack):
        if not with_choices.isdisjoint(term.args):
            with_choices.add(term)
    found = {choice: choice.like(0) for choice in choices}
    targeted: dict[Term, int] = {}  # The bits of each term that have a target already. The first one wins.
    while stack:
        term, wanted, bits = stack.pop()
        bits &= ~targeted.get(term, 0)
        if term not in with_choices or not bits:
            continue
        targeted[term] = targeted.get(term, 0) | bits
        if term.op is Op.VAR:
            found[term] |= wanted & bits
        if term.op in (Op.ADD, Op.SUB, Op.XOR) and all(arg in found for arg in term.args):
            # Both operands are choices, as in `add undef, undef`. The first is enough, with the second as 0.
            stack.append((term.args[0], wanted, bits))
        else:
            stack += _operand_targets(term, wanted, bits)
    return found


def _operand_targets(term: Term, wanted: Term, bits: int) -> Iterator[tuple[Term, Term, int]]:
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
