"""Concrete models of uninterpreted operations, which keep counterexamples from being spurious.

Equal operands prove a rule. Different operands refute it only if the results differ in such a model.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from patsel.semantics.context import ProofContext
from patsel.semantics.effects import World
from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.subtargets import wave_size
from patsel.terms import FALSE, TRUE, Term, any_of, ite, substitute, variables

Operands: TypeAlias = Mapping[str, Term]

# From an operation's name and operands, gives the parts that are known to affect its result.
SignificantParts: TypeAlias = Callable[[str, Operands], Sequence[Term]]


def reason(name: str) -> str:
    return f"whether the operands of {name} that differ matter"


class Wave:
    """A wave in which each lane has either the modelled lane's inputs, or one other set of them."""

    def __init__(self, world: World, name: str) -> None:
        self._world, self._name = world, name
        self.context = world.context
        self.own = lanes.index(self.context)

    def only_if(self, condition: Term) -> None:
        """Allow a counterexample only where `condition` holds, since the model is unknown elsewhere."""
        self.context.require(condition | self.context.opaque_bit(reason(self._name)))

    def is_running(self, lane: Term) -> Term:
        return lanes.bit_at(lanes.exec_mask(self.context), lane)

    def value(self, term: Term, lane: Term) -> Term:
        """The value of `term` in the given lane."""
        present = variables(term)
        if self.own in present or not set(self._world.answers.values()).isdisjoint(present):
            self.only_if(lane.eq(self.own))  # `term` depends on the lane other than through its inputs.
            return term
        inputs = (each for each in present if self.context.inputs.get(each.name) is each)
        theirs = substitute(term, {each: self._world.in_other_lanes(each) for each in inputs})
        others = self.context.shared_input("lanes with other inputs", wave_size(self.context))
        return ite(lane.ne(self.own) & lanes.bit_at(others, lane), theirs, term)


def _differ(ours: Sequence[Term], theirs: Sequence[Term]) -> Term:
    if [term.width for term in ours] != [term.width for term in theirs]:
        return TRUE
    return any_of(a.ne(b) for a, b in zip(ours, theirs, strict=True))


def result_against_twin(
    context: ProofContext,
    name: str,
    significant: SignificantParts,
    source: Operands,
    ours: Operands,
    answer: Term,
) -> Term:
    """The result given the source's `answer`: arbitrary if significant parts differ, opaque if others do."""
    differ = _differ([*source.values()], [*ours.values()])
    if differ is FALSE:
        return answer
    other = context.new_input(f"{name} with the result's operands", answer.width)
    unknown = context.new_opaque(name, answer.width, reason(name))
    matters = _differ(significant(name, source), significant(name, ours))
    return ite(differ, ite(matters, other, unknown), answer)
