"""What an uninterpreted operation yields in a scenario that can occur, so that a refutation is a real one.

A proof needs equal operands. A counterexample needs more: that the values differ in such a scenario.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from patsel.semantics.context import ProofContext
from patsel.semantics.effects import World
from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.subtargets import wave_size
from patsel.terms import FALSE, TRUE, Term, any_of, ite, substitute, variables

Operands: TypeAlias = Mapping[str, Term]

# Of an operation's name and operands: the parts that are known to bear on its result.
Essence: TypeAlias = Callable[[str, Operands], Sequence[Term]]


def reason(name: str) -> str:
    return f"whether the operands of {name} that differ matter"


class Wave:
    """A wave in which each lane has either the modelled lane's inputs, or one other set of them."""

    def __init__(self, world: World, name: str) -> None:
        self._world, self._name = world, name
        self.context = world.context
        self.own = lanes.index(self.context)

    def only_if(self, condition: Term) -> None:
        """Elsewhere the scenario isn't known, and shows nothing."""
        self.context.require(condition | self.context.opaque_bit(reason(self._name)))

    def is_running(self, lane: Term) -> Term:
        return _bit(lanes.running(self.context), lane)

    def value(self, term: Term, lane: Term) -> Term:
        """What that lane computes for `term`."""
        present = variables(term)
        if self.own in present or not set(self._world.answers.values()).isdisjoint(present):
            self.only_if(lane.eq(self.own))  # It depends on the lane by more than its inputs.
            return term
        inputs = (each for each in present if self.context.inputs.get(each.name) is each)
        theirs = substitute(term, {each: self._world.in_other_lanes(each) for each in inputs})
        others = self.context.shared_input("lanes with other inputs", wave_size(self.context))
        return ite(lane.ne(self.own) & _bit(others, lane), theirs, term)


def _bit(mask: Term, lane: Term) -> Term:
    return mask.lshr(lane.zext(mask.width)).bit(0)


def _differ(ours: Sequence[Term], theirs: Sequence[Term]) -> Term:
    if [term.width for term in ours] != [term.width for term in theirs]:
        return TRUE
    return any_of(a.ne(b) for a, b in zip(ours, theirs, strict=True))


def beside_twin(
    context: ProofContext, name: str, essence: Essence, source: Operands, ours: Operands, answer: Term
) -> Term:
    """Where the source's operation yields `answer`, one with another essence may yield anything."""
    differ = _differ([*source.values()], [*ours.values()])
    if differ is FALSE:
        return answer
    other = context.new_input(f"{name} with the result's operands", answer.width)
    unknown = context.new_opaque(name, answer.width, reason(name))
    return ite(differ, ite(_differ(essence(name, source), essence(name, ours)), other, unknown), answer)
