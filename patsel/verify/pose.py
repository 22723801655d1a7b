"""Puts a comparison of two sides into the form that the solver takes."""

from collections.abc import Mapping, Sequence
from itertools import chain

from patsel.semantics.context import Context
from patsel.semantics.values import Value
from patsel.terms import FALSE, TRUE, Term, any_of, substitute, var, variables
from patsel.verify.guess import guess
from patsel.verify.obligation import Obligation, among, forced, narrowed


def differs(value: Value, bits: Term) -> Term:
    size = value.lanes[0].bits.width
    return any_of(
        ~lane.any_poison & lane.bits.ne(bits.extract(n * size, size)) for n, lane in enumerate(value.lanes)
    )


def pose(
    context: Context,
    allowed: Term,
    undefined: Term,
    failing: Term,
    pairs: Sequence[tuple[Term, Term]],
    all_poison: Term = FALSE,
    made: Mapping[Term, Term] | None = None,
    likely: Sequence[Term] = (),
) -> tuple[Obligation, dict[Term, Term]]:
    """Also gives the inputs that `allowed` fixes.

    `pairs` has source terms and what they should equal. `made` has the values of choices that aren't open.
    `likely` has one-bit choices that are worth trying as 1, all at once.
    """
    fixed = forced(allowed, context.inputs)
    known = narrowed(allowed, context.inputs) | fixed
    known |= {choice: substitute(value, known) for choice, value in (made or {}).items()}
    resolution = context.pending.resolve([undefined, all_poison, failing, *chain(*pairs)], context.choices)
    (undefined, all_poison, failing, *paired), beyond, operands = resolution
    pairs = [*operands, *zip(paired[::2], paired[1::2], strict=True)]
    terms = (allowed, ~undefined & ~all_poison, allowed & ~undefined & failing | allowed & beyond)
    allowed, defined, wrong = (substitute(term, known) for term in terms)
    choices = among(context.choices, wrong, defined)
    zeros = {choice: choice.like(0) for choice in context.choices}
    settled = zeros | known
    first = guess(choices, pairs)
    tried = (first, zeros, first | dict.fromkeys(likely, TRUE)) if likely else (first, zeros)
    guesses = tuple(tuple(substitute(each[c], settled) for c in choices) for each in tried)
    return Obligation(allowed, defined, wrong, choices, guesses, among(list(context.opaque), wrong)), fixed


def renamed(obligation: Obligation) -> Obligation:
    """With its variables numbered, so that it is equal to any other of its shape."""
    o = obligation
    present = variables(o.allowed, o.defined, o.wrong, *(term for each in o.guesses for term in each))
    names = {old: var(f"v{number}", old.width) for number, old in enumerate(present)}

    def new(*terms: Term) -> tuple[Term, ...]:
        return tuple(substitute(term, names) for term in terms)

    allowed, defined, wrong = new(o.allowed, o.defined, o.wrong)
    return Obligation(
        allowed, defined, wrong, new(*o.choices), tuple(new(*g) for g in o.guesses), new(*o.opaque)
    )
