"""Values that depend on the source's choices in an unknown way, such as an uninterpreted `f(choice)`.

If such a value were one fixed variable, the solver could pick the choices to suit it, which is unsound. So a
proof may use only choices at which the value is known, and a counterexample must hold for all choices.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from patsel.semantics.applications import Applications
from patsel.terms import FALSE, TRUE, Term, any_of, substitute, var, variables

# Selects an application's real value. While it is 0, as in a trace, the value is that at all-zero choices.
RESOLVED = var("<resolved>", 1)


class Application(NamedTuple):
    function: Applications
    args: tuple[Term, ...]
    reason: str


class Resolution(NamedTuple):
    terms: Sequence[Term]
    excluded: Term = FALSE  # True for the choices that a proof may not use.
    pairs: Sequence[tuple[Term, Term]] = ()  # Hints for the solver: each argument, and its likely value.


class ChoiceDependence:
    def __init__(self, opaque_bit: Callable[[str], Term]) -> None:
        self._opaque_bit = opaque_bit
        self.applications: dict[Application, Term] = {}  # Each with the variable that stands for its value.
        self.restrictions: list[tuple[Term, str]] = []

    def restrict(self, condition: Term, reason: str) -> None:
        """Allow a proof to use only the choices that satisfy `condition`."""
        if condition is not TRUE:
            self.restrictions.append((condition, reason))

    def resolve(self, terms: Sequence[Term], choices: Collection[Term]) -> Resolution:
        """Substitute the applications' values into `terms`. Call this after both sides are evaluated."""
        if not self.applications and not self.restrictions:
            return Resolution(terms)
        restrictions = self._restrictions_on(self._dependencies(*terms).intersection(choices), choices)
        present = self._dependencies(*terms, *restrictions)
        values = {RESOLVED: TRUE}
        excluded: list[Term] = []
        pairs: list[tuple[Term, Term]] = []
        for (function, args, reason), variable in self.applications.items():
            if variable in present:
                operands = [substitute(arg, values) for arg in args]
                known, values[variable] = function.lookup(operands)
                excluded.append(~known & self._opaque_bit(reason))
                pairs += zip(operands, function.latest, strict=True)
        for condition, reason in restrictions.items():
            excluded.append(~substitute(condition, values) & self._opaque_bit(reason))
        return Resolution([substitute(term, values) for term in terms], any_of(excluded), pairs)

    def _restrictions_on(self, chosen: set[Term], choices: Collection[Term]) -> dict[Term, str]:
        """The restrictions that mention `chosen`, directly or through other restrictions."""
        reach = {
            restriction: self._dependencies(restriction).intersection(choices)
            for restriction, _ in self.restrictions
            if chosen
        }
        while wider := [each for each in reach.values() if each & chosen and each - chosen]:
            chosen = chosen.union(*wider)
        return {
            restriction: why
            for restriction, why in self.restrictions
            if chosen and reach[restriction] & chosen
        }

    def _dependencies(self, *terms: Term) -> set[Term]:
        """The variables of `terms`, and those of the arguments of each application among them."""
        present = set(variables(*terms))
        for application, variable in reversed(self.applications.items()):
            if variable in present:
                present.update(variables(*application.args))
        return present
