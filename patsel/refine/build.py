"""Builds the obligation that the solver takes from the formula of a refinement check."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from patsel.refine.choices import instantiate_choices
from patsel.refine.obligation import Obligation
from patsel.semantics.context import ProofContext
from patsel.terms import FALSE, TRUE, Term, substitute, var, variables
from patsel.terms.conjunctions import forced, narrowed
from patsel.terms.walk import among


class Formula(NamedTuple):
    """The result is wrong where `allowed & ~undefined & failing` holds for every choice of the source."""

    allowed: Term
    undefined: Term
    failing: Term
    # Source terms, each with the result term that it should equal. They only guide the guesses at choices.
    pairs: Sequence[tuple[Term, Term]]
    all_poison: Term = FALSE  # A rule whose source is always poison is vacuous.
    likely: Sequence[Term] = ()  # One-bit choices that are worth trying as 1, all at once.

    def substitute(self, values: Mapping[Term, Term]) -> "Formula":
        def new(term: Term) -> Term:
            return substitute(term, values)

        pairs = [(new(source), new(result)) for source, result in self.pairs]
        allowed, undefined, failing = map(new, (self.allowed, self.undefined, self.failing))
        return Formula(allowed, undefined, failing, pairs, new(self.all_poison), self.likely)


def build_obligation(
    context: ProofContext, formula: Formula, made: Mapping[Term, Term] | None = None
) -> tuple[Obligation, dict[Term, Term]]:
    """The obligation, and the inputs that the guards fix. `made` gives values to choices that aren't open."""
    allowed, undefined, failing, pairs, all_poison, likely = formula
    fixed = forced(allowed, context.inputs)
    known = narrowed(allowed, context.inputs) | fixed
    known |= {choice: substitute(value, known) for choice, value in (made or {}).items()}
    resolution = context.dependence.resolve([undefined, all_poison, failing, *chain(*pairs)], context.choices)
    (undefined, all_poison, failing, *paired), beyond, operands = resolution
    pairs = [*operands, *zip(paired[::2], paired[1::2], strict=True)]
    terms = (allowed, ~undefined & ~all_poison, allowed & ~undefined & failing | allowed & beyond)
    allowed, defined, wrong = (substitute(term, known) for term in terms)
    choices = among(context.choices, wrong, defined)
    zeros = {choice: choice.like(0) for choice in context.choices}
    settled = zeros | known
    first = instantiate_choices(choices, pairs)
    # Where the result reuses a source's value, that value's choices are inputs too. Guess that they agree.
    # One-bit ones always do, so that both sides share their float circuits.
    reused = context.choice_inputs
    bits = {choice: value for choice, value in reused.items() if choice.width == 1}
    tried = [first | reused, first | bits, zeros | bits]
    tried += [first | dict.fromkeys(likely, TRUE) | bits] if likely else []
    guesses = tuple(dict.fromkeys(tuple(substitute(each[c], settled) for c in choices) for each in tried))
    return Obligation(allowed, defined, wrong, choices, guesses, among(list(context.opaque), wrong)), fixed


def renamed(obligation: Obligation) -> Obligation:
    """Numbers its variables, so that obligations which differ only in names are solved once."""
    o = obligation
    present = variables(o.allowed, o.defined, o.wrong, *(term for each in o.guesses for term in each))
    names = {old: var(f"v{number}", old.width) for number, old in enumerate(present)}

    def new(*terms: Term) -> tuple[Term, ...]:
        return tuple(substitute(term, names) for term in terms)

    allowed, defined, wrong = new(o.allowed, o.defined, o.wrong)
    return Obligation(
        allowed, defined, wrong, new(*o.choices), tuple(new(*g) for g in o.guesses), new(*o.opaque)
    )
