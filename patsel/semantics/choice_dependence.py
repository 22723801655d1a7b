"""Values that depend on the source's choices in a way that patsel doesn't know.

Were such a value one fixed variable, the source could pick its choices to suit it. So a proof may use only
choices for which the value is tied down, and a counterexample must hold for all the others too.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from patsel.semantics.applications import Applications
from patsel.terms import FALSE, TRUE, Term, any_of, substitute, var, variables

# While this is 0, as in a trace, each application has its value for the usual choices.
RESOLVED = var("<resolved>", 1)


class Application(NamedTuple):
    function: Applications
    args: tuple[Term, ...]
    reason: str


class Resolution(NamedTuple):
    terms: Sequence[Term]
    excluded: Term = FALSE  # When the choices are ones that a proof may not use.
    pairs: Sequence[tuple[Term, Term]] = ()  # Operands, and what they are likely meant to equal.


class ChoiceDependence:
    def __init__(self, opaque_bit: Callable[[str], Term]) -> None:
        """`opaque_bit` gives an opaque bit for a reason."""
        self._opaque_bit = opaque_bit
        self.applications: dict[Application, Term] = {}  # Each with the variable that stands for its value.
        self.restrictions: list[tuple[Term, str]] = []

    def restrict(self, condition: Term, reason: str) -> None:
        """A proof may use only choices that meet `condition`."""
        if condition is not TRUE:
            self.restrictions.append((condition, reason))

    def resolve(self, terms: Sequence[Term], choices: Collection[Term]) -> Resolution:
        """Fills in the applications' values, once both sides have applied their functions."""
        if not self.applications and not self.restrictions:
            return Resolution(terms)
        limits = self._bearing_on(self._reached(*terms).intersection(choices), choices)
        present = self._reached(*terms, *limits)
        values = {RESOLVED: TRUE}
        excluded: list[Term] = []
        pairs: list[tuple[Term, Term]] = []
        for (function, args, reason), variable in self.applications.items():
            if variable in present:
                operands = [substitute(arg, values) for arg in args]
                known, values[variable] = function.lookup(operands)
                excluded.append(~known & self._opaque_bit(reason))
                pairs += zip(operands, function.latest, strict=True)
        excluded += [
            ~substitute(condition, values) & self._opaque_bit(why) for condition, why in limits.items()
        ]
        return Resolution([substitute(term, values) for term in terms], any_of(excluded), pairs)

    def _bearing_on(self, chosen: set[Term], choices: Collection[Term]) -> dict[Term, str]:
        """The limits on these choices, and on those that such a limit ties to them."""
        reach = {
            limit: self._reached(limit).intersection(choices) for limit, _ in self.restrictions if chosen
        }
        while wider := [each for each in reach.values() if each & chosen and each - chosen]:
            chosen = chosen.union(*wider)
        return {limit: why for limit, why in self.restrictions if chosen and reach[limit] & chosen}

    def _reached(self, *terms: Term) -> set[Term]:
        present = set(variables(*terms))
        for application, variable in reversed(self.applications.items()):
            if variable in present:
                present.update(variables(*application.args))
        return present
