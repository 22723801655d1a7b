"""The refinement check. A rule, a form of a ComplexPattern and a whole selection all go through it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from patsel.refine.build import Formula
from patsel.refine.difference import Describe, Describer, Failure
from patsel.refine.effects import EffectComparison
from patsel.refine.obligation import Obligation
from patsel.refine.trace import Valuation
from patsel.refine.verdict import Difference
from patsel.semantics.effects import Effects
from patsel.semantics.values import Value
from patsel.terms import FALSE, Term, any_of, substitute, variables


class RefinementCheck:
    """Collects each way in which a result may do something that its source may not.

    The caller runs both sides, says what to compare, and then takes `formula`. A counterexample gets the
    reason of the first failure that it meets, so the order of the calls decides the message.
    """

    def __init__(self, source: Effects, result: Effects) -> None:
        self._source, self._result = source, result
        self._world = source.world
        self._effects: EffectComparison | None = None
        self._failures: list[Failure] = []
        self._pairs: list[tuple[Term, Term]] = []

    def fail_if(self, reason: str, condition: Term, describe: Describe) -> None:
        self._failures.append(Failure(reason, condition, describe))

    def compare_effects(self) -> None:
        self._effects = EffectComparison(self._source, self._result)
        self._failures += self._effects.failures()

    def compare_value(self, reason: str, value: Value, bits: Term, name: str = "") -> None:
        """The result's `bits` must equal the source's `value`, in each element that isn't poison."""
        self._compare(reason, value, bits, lambda words: words.value(value, bits, name))
        world, context = self._world, self._world.context
        if undefined := [each for each in variables(bits) if each in world.undef] if world.frozen else []:
            # Another use of the result sees new undefined bits, but the source's frozen bits stay the same.
            free = (each for each in variables(value.bits) if each in world.undef - world.frozen)
            anew = {each: context.new_input(f"{each.name} at another use", each.width) for each in undefined}
            anew |= {each: context.new_choice("another use", each.width) for each in free}
            again = replace(value, bits=substitute(value.bits, anew))
            other, reason = substitute(bits, anew), "two uses of the frozen value may differ"
            self._compare(reason, again, other, lambda words: words.uses(value, bits, other))

    def _compare(self, reason: str, value: Value, bits: Term, describe: Describe) -> None:
        size = value.elements[0].bits.width
        differing = (
            ~element.any_poison & element.bits.ne(bits.extract(index * size, size))
            for index, element in enumerate(value.elements)
        )
        self.fail_if(reason, any_of(differing), describe)
        self._pairs.append((value.bits, bits))

    def formula(
        self,
        allowed: Term,
        undefined: Term,
        uniform: Callable[[], Mapping[Term, Term]],
        all_poison: Term = FALSE,
    ) -> Formula:
        """`allowed` is the guards, and `undefined` is when the source has undefined behaviour.

        `uniform` gives, for a variable, the condition under which it is the same in all lanes.
        """
        failing, pairs = any_of(each.condition for each in self._failures), self._pairs
        if effects := self._effects:
            failing &= ~effects.may_be_uniform_read(uniform)
            pairs = [*pairs, *effects.written_pairs()]
            effects.limit_choices(undefined)
        return Formula(allowed, undefined, failing, pairs, all_poison, self._world.likely)

    def replay(self, obligation: Obligation, values: Valuation) -> str | None:
        """Why the result is wrong on these inputs, by the concrete evaluator. None if it is right on them."""
        reason = next((each.reason for each in self._failures if values(each.condition)), None)
        return reason if reason is not None and values(obligation.wrong) else None

    def difference(self, values: Valuation, memories: Sequence[str]) -> Difference:
        """What differs, for the reason that `replay` gave."""
        failure = next(each for each in self._failures if values(each.condition))
        return failure.describe(Describer(values, self._source, self._result, memories))
